// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>

#include "base/array.h"
#include "runner/trial.h"

void trial_take(struct trial *trial, const struct measures *measures, size_t pass,
		const double usage[USAGE_MEASURES], const struct family_totals *totals)
{
	const char *missing[EVENT_LIST_MAX] = {};
	double counts[EVENT_LIST_MAX];

	for (size_t i = 0, place = 0; i < EVENT_LIST_MAX; i++) {
		counts[i] = NAN;
		if (!(measures->passes[pass].members & BIT(i)) || i >= measures->events.count)
			continue;
		missing[i] = totals->missing[place];
		if (!missing[i])
			counts[i] = (double)totals->counts[place];
		place++;
	}
	if (measures->anchor)
		trial->next_anchors[pass] = counts[measures->anchor - measures->events.events];

	for (size_t i = 0; i < measures->count; i++) {
		const struct measure *row = &measures->rows[i];
		struct series *series = &trial->series[i];
		const char *why = "the process had ended";

		if (row->pass != pass || row->kind == MEASURE_UNAVAILABLE)
			continue;
		if (row->kind == MEASURE_USAGE) {
			series->next = usage[i];
		} else if (row->kind == MEASURE_EVENT) {
			series->next = counts[row->index];
			series->next_base = counts[row->ratio.base];
			why = missing[row->index];
		} else {
			series->next = metric_value(&measures->metrics.metrics[row->index], counts,
						    usage[MEASURE_WALL] / 1e9);
			why = "a divisor was 0, or a count is missing";
		}
		if (isnan(series->next))
			series->missing = why;
	}
}

int trial_finish_run(struct trial *trial, const struct measures *measures)
{
	for (size_t i = 0; i < measures->count; i++) {
		struct series *series = &trial->series[i];

		if (measures->rows[i].kind == MEASURE_UNAVAILABLE)
			continue;
		if (array_append(series->values, series->count, series->next))
			return -ENOMEM;
		if (measures->rows[i].has_ratio && !isnan(series->next + series->next_base)) {
			series->over += series->next;
			series->under += series->next_base;
		}
	}
	for (size_t pass = 0; pass < measures->pass_count; pass++)
		trial->anchors[pass] += trial->next_anchors[pass];
	trial->runs++;
	return 0;
}

void trial_free(struct trial *trial)
{
	for (char **argument = trial->argv; argument && *argument; argument++)
		free(*argument);
	for (size_t i = 0; i < TRIAL_TEXTS; i++)
		free(trial->texts[i]);
	for (size_t i = 0; i < MEASURES_MAX; i++)
		free(trial->series[i].values);
	free(trial->argv);
	free(trial->label);
	json_decref(trial->parameters);
}

size_t series_measured(const struct series *series, double *scratch)
{
	size_t count = 0;

	for (size_t i = 0; i < series->count; i++)
		if (!isnan(series->values[i]))
			scratch[count++] = series->values[i];
	return count;
}

struct stats_summary series_summary(const struct series *series, double *scratch)
{
	return stats_summarise(scratch, series_measured(series, scratch));
}
