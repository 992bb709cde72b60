// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Each row as a chart: run by run, or against the parameter if there is one and it is a number. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/error.h"
#include "runner/results.h"

/* With more runs, a point is the mean of several. */
#define MOST_POINTS 500

static const struct {
	const char *title;
	double size;
} scales[] = {
	[UNIT_NONE] = { "value", 1 },	   [UNIT_COUNT] = { "count", 1 },
	[UNIT_BYTES] = { "MiB", 1 << 20 }, [UNIT_NS] = { "ms", 1e6 },
	[UNIT_PERCENT] = { "percent", 1 },
};

static double parameter_of(const struct trial *trial)
{
	const char *text =
		json_string_value(json_object_iter_value(json_object_iter(trial->parameters)));
	char *end;
	double value;

	if (json_object_size(trial->parameters) != 1)
		return NAN;
	value = strtod(text, &end);
	return *text && !*end ? value : NAN;
}

/* Commands that take turns at each value; 1 if the values themselves do. */
static size_t lines_in_sweep(const struct experiment *experiment)
{
	size_t values =
		json_array_size(json_object_iter_value(json_object_iter(experiment->parameters)));

	for (size_t i = 0; i < experiment->trial_count; i++)
		if (!isfinite(parameter_of(&experiment->trials[i])))
			return 0;
	return values > 1 ? experiment->trial_count / values : 0;
}

static int by_x(const void *left, const void *right)
{
	const struct plot_point *a = left, *b = right;

	return (a->x > b->x) - (a->x < b->x);
}

static int draw_sweep(const struct results *results, size_t row, size_t lines, struct plot *plot)
{
	const struct experiment *experiment = results->experiment;

	plot->x_title = json_object_iter_key(json_object_iter(experiment->parameters));
	for (size_t first = 0; first < lines; first++) {
		char name[32];
		struct plot_line *line;

		snprintf(name, sizeof(name), lines > 1 ? "command %zu" : "mean", first + 1);
		line = plot_add_line(plot, name, experiment->trial_count / lines);
		if (!line)
			return error_nomem();
		line->count = 0;
		for (size_t i = first; i < experiment->trial_count; i += lines) {
			const struct trial *trial = &experiment->trials[i];
			double mean = series_summary(&trial->series[row], results->scratch).mean;

			if (!isnan(mean))
				line->points[line->count++] =
					(struct plot_point){ parameter_of(trial), mean };
		}
		qsort(line->points, line->count, sizeof(*line->points), by_x);
	}
	return 0;
}

static int draw_runs(const struct results *results, const struct trial *trial, size_t row,
		     struct plot *plot)
{
	const struct series *series = &trial->series[row];
	size_t width = howmany(series->count, MOST_POINTS);
	struct plot_line *line = plot_add_line(plot, "baseline", MOST_POINTS);

	if (!line)
		return error_nomem();
	if (trial != results->experiment->baseline)
		snprintf(line->name, sizeof(line->name), "%d: %.15s",
			 (int)(trial - results->experiment->trials) + 1, trial->label);
	line->count = 0;
	for (size_t i = 0; i < series->count; i += width) {
		struct series part = { .values = series->values + i,
				       .count = MIN(width, series->count - i) };
		double mean = series_summary(&part, results->scratch).mean;

		if (!isnan(mean))
			line->points[line->count++] = (struct plot_point){ (double)i + 1, mean };
	}
	return 0;
}

static int draw(const struct results *results, size_t row, struct plot *plot)
{
	const struct experiment *experiment = results->experiment;
	size_t lines = lines_in_sweep(experiment);
	int err = 0;

	if (lines)
		return draw_sweep(results, row, lines, plot);
	if (experiment->baseline)
		err = draw_runs(results, experiment->baseline, row, plot);
	for (size_t i = 0; !err && i < experiment->trial_count; i++)
		err = draw_runs(results, &experiment->trials[i], row, plot);
	return err;
}

/* Returns the number of points. */
static size_t scale(struct plot *plot, double size)
{
	size_t points = 0;

	for (struct plot_line *line = plot->lines; line < plot->lines + plot->line_count; line++)
		for (size_t i = 0; i < line->count; i++, points++)
			line->points[i].y /= size;
	return points;
}

int results_plot(const struct results *results, struct plot *plots)
{
	const struct measures *measures = &results->experiment->measures;
	int count = 0, err = 0;

	for (size_t i = 0; !err && i < measures->count; i++) {
		const struct measure *row = &measures->rows[i];
		struct plot *plot = &plots[count];

		*plot = (struct plot){ .x_title = "run",
				       .y_title = scales[row->unit].title,
				       .x_linear = true };
		snprintf(plot->title, sizeof(plot->title), "%s", row->title);
		err = draw(results, i, plot);
		if (scale(plot, scales[row->unit].size))
			count++;
		else
			plot_free(plot);
	}
	while (err && count)
		plot_free(&plots[--count]);
	return err ?: count;
}
