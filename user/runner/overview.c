// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* One trial as tables for people. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "runner/results.h"

#define HISTOGRAM_BINS 10

json_t *results_spread(const struct stats_summary *summary)
{
	double percent = summary->stddev ? 100 * summary->stddev / fabs(summary->mean) : 0;

	return isfinite(percent) ? json_sprintf("±%.1f%%", percent) : json_string("");
}

static json_t *relative(const struct measure *row, const struct series *series)
{
	double ratio = row->ratio.scale * series->over / series->under;

	if (row->kind == MEASURE_UNAVAILABLE)
		return json_string("(unavailable)");
	if (!row->has_ratio || !isfinite(ratio))
		return json_string("");
	if (row->ratio.unit == METRIC_PERCENT)
		return json_sprintf("(%5.1f%% %s)", ratio, row->ratio.label);
	return json_sprintf("(%6.2f %s)", ratio, row->ratio.label);
}

void results_add_summary(struct results *results, const struct trial *trial, const char *title)
{
	static const struct column columns[] = {
		{ "name", "", UNIT_NONE },
		{ "mean", "mean", UNIT_COUNT },
		{ "spread", "stddev", UNIT_PERCENT },
		{ "relative", "", UNIT_NONE },
	};
	const struct measures *measures = &results->experiment->measures;
	struct table *table = result_table(&results->result, NULL, title);

	table_columns(table, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < measures->count; i++) {
		const struct measure *row = &measures->rows[i];
		struct stats_summary summary = series_summary(&trial->series[i], results->scratch);

		table_row(table, json_pack("{so ss so so}", "name", value_text(row->title), "mean",
					   results_amount(row, summary.mean).text, "spread",
					   results_spread(&summary), "relative",
					   relative(row, &trial->series[i])));
	}
}

static json_t *event_names(const struct measures *measures, size_t pass)
{
	const struct event_list *events = &measures->passes[pass].events;
	char text[EVENT_LIST_MAX * (PMUBENCH_NAME_SIZE + 1)] = "", *end = text;

	for (size_t i = 0; i < events->count; i++)
		end = stpcpy(stpcpy(end, i ? " " : ""), events->events[i].name);
	return value_text(text);
}

static void add_passes(struct results *results, const struct trial *trial)
{
	const struct measures *measures = &results->experiment->measures;
	struct table *table = result_table(&results->result, NULL, NULL);

	table_column(table, "pass", "pass", UNIT_COUNT);
	table_column(table, "anchor", measures->anchor ? measures->anchor->name : NULL, UNIT_COUNT);
	table_column(table, "off", measures->anchor ? "to pass 1" : NULL, UNIT_PERCENT);
	table_column(table, "events", "counted together", UNIT_NONE);
	for (size_t i = 0; i < measures->pass_count; i++) {
		double off = 100 * (trial->anchors[i] / trial->anchors[0] - 1);

		table_row(table,
			  json_pack("{so so so so}", "pass", value_count(i + 1), "anchor",
				    value_real(trial->anchors[i] / (double)trial->runs), "off",
				    i && isfinite(off) ? json_sprintf("%+.2f%%", off) :
							 json_string(""),
				    "events", event_names(measures, i)));
	}
}

/* From the least value to the greatest. An empty bin is a blank. */
static json_t *histogram(const double *sorted, size_t count)
{
	static const char *const bars[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	char text[HISTOGRAM_BINS * sizeof("█")], *end = text;
	size_t bins[HISTOGRAM_BINS] = {}, most = 1;

	if (!count || sorted[0] == sorted[count - 1])
		return json_string("");
	for (size_t i = 0; i < count; i++) {
		double place = (sorted[i] - sorted[0]) / (sorted[count - 1] - sorted[0]);
		size_t bin = MIN((size_t)(place * HISTOGRAM_BINS), HISTOGRAM_BINS - 1);

		bins[bin]++;
		most = MAX(most, bins[bin]);
	}
	for (size_t i = 0; i < HISTOGRAM_BINS; i++)
		end = stpcpy(end, bars[howmany(bins[i] * (ARRAY_SIZE(bars) - 1), most)]);
	return json_string(text);
}

/* Five counts in full would not fit in a line. */
static struct units_text brief(const struct measure *row, double value)
{
	static const char prefixes[] = "MGTPE";
	struct units_text text;
	size_t power = 0;

	if (row->unit != UNIT_COUNT || !(value >= 1e6))
		return results_amount(row, value);
	for (value /= 1e6; value >= 1000; power++)
		value /= 1000;
	snprintf(text.text, sizeof(text.text), "%.5g %c", value, prefixes[power]);
	return text;
}

static void add_details(struct results *results, const struct trial *trial)
{
	static const struct column columns[] = {
		{ "name", "", UNIT_NONE },	{ "min", "min", UNIT_COUNT },
		{ "p5", "5%", UNIT_COUNT },	{ "median", "median", UNIT_COUNT },
		{ "p95", "95%", UNIT_COUNT },	{ "max", "max", UNIT_COUNT },
		{ "histogram", "", UNIT_NONE },
	};
	const struct measures *measures = &results->experiment->measures;
	struct table *table = result_table(&results->result, NULL, NULL);

	table_columns(table, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < measures->count; i++) {
		const struct measure *row = &measures->rows[i];
		struct stats_summary s = series_summary(&trial->series[i], results->scratch);

		if (s.count)
			table_row(table,
				  json_pack("{so ss ss ss ss ss so}", "name",
					    value_text(row->title), "min", brief(row, s.min).text,
					    "p5", brief(row, s.p5).text, "median",
					    brief(row, s.median).text, "p95",
					    brief(row, s.p95).text, "max", brief(row, s.max).text,
					    "histogram", histogram(results->scratch, s.count)));
	}
}

static json_t *value_list(const struct measure *row, const struct series *series)
{
	char *text = NULL;
	size_t size;
	FILE *file = open_memstream(&text, &size);
	json_t *list;

	if (!file)
		return NULL;
	for (size_t i = 0; i < series->count; i++)
		fprintf(file, "%s%s", i ? "; " : "", results_amount(row, series->values[i]).text);
	list = fclose(file) ? NULL : json_string(text);
	free(text);
	return list;
}

static void add_values(struct results *results, const struct trial *trial)
{
	const struct measures *measures = &results->experiment->measures;
	struct table *table = result_table(&results->result, NULL, NULL);

	table_column(table, "name", "", UNIT_NONE);
	table_column(table, "values", "run by run", UNIT_NONE);
	for (size_t i = 0; i < measures->count; i++)
		if (trial->series[i].count)
			table_row(table,
				  json_pack("{so so}", "name", value_text(measures->rows[i].title),
					    "values",
					    value_list(&measures->rows[i], &trial->series[i])));
}

void results_add_extras(struct results *results, const struct trial *trial)
{
	if (results->show_details)
		add_details(results, trial);
	if (results->show_values)
		add_values(results, trial);
	if (results->experiment->measures.pass_count > 1)
		add_passes(results, trial);
}
