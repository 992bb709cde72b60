// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The points behind the answer: to save, and to plot. */
#include <math.h>
#include <stdio.h>

#include "base/error.h"
#include "base/units.h"
#include "tlb/answer.h"

/* Where tlb-latency has a name for a column, it is that one. */
static const struct column point_columns[] = {
	{ .key = "device_codename" }, { .key = "memory_type" },	 { .key = "page_bytes" },
	{ .key = "clock_rate_mhz" },  { .key = "stride_bytes" }, { .key = "range_bytes" },
	{ .key = "cycles" },	      { .key = "cycles_error" },
};

static json_t *point_row(const struct tlb_series *series, const struct tlb_point *point)
{
	return json_pack("{so so so so so so so so}", "device_codename", value_text(series->device),
			 "memory_type", value_text(series->memory), "page_bytes",
			 series->page_bytes ? value_count(series->page_bytes) : json_null(),
			 "clock_rate_mhz", value_real(series->clock_mhz ? series->clock_mhz : NAN),
			 "stride_bytes", value_count(point->stride), "range_bytes",
			 value_count(point->stride * point->count), "cycles",
			 value_real(point->cycles), "cycles_error",
			 value_real(point->error ? point->error : NAN));
}

void tlb_report_points(const struct tlb_answer *answer, struct result *result)
{
	struct table *table = result_table(result, "points", NULL);

	table_columns(table, point_columns, ARRAY_SIZE(point_columns));
	for (size_t i = 0; i < answer->sweep_count; i++) {
		const struct tlb_series *series = &answer->sweeps[i]->series;

		for (size_t j = 0; j < series->count; j++)
			table_row(table, point_row(series, &series->points[j]));
	}
}

static bool is_stride_of(const struct tlb_finding *findings, size_t count, uint64_t stride)
{
	for (size_t i = 0; i < count; i++)
		if (findings[i].stride == stride)
			return true;
	return false;
}

static int add_line(struct plot *plot, const struct tlb_findings *findings,
		    const struct tlb_point *points, size_t count)
{
	struct plot_line *line;
	char name[48];

	snprintf(name, sizeof(name), "stride %s", units_bytes(points->stride).text);
	line = plot_add_line(plot, name, count);
	if (!line)
		return error_nomem();
	line->minor = !is_stride_of(findings->levels, findings->level_count, points->stride) &&
		      !is_stride_of(findings->doubts, findings->doubt_count, points->stride);
	for (size_t i = 0; i < count; i++)
		line->points[i] = (struct plot_point){ (double)(points[i].stride * points[i].count),
						       points[i].cycles };
	return 0;
}

int tlb_report_plot(const struct tlb_sweep *sweep, struct plot *plot)
{
	const struct tlb_findings *findings = &sweep->findings;
	const struct tlb_series *series = &sweep->series;
	bool all_minor = true;

	*plot = (struct plot){ .x_title = "range",
			       .y_title = "cycles a load",
			       .x_unit = UNIT_BYTES };
	tlb_series_name(series, plot->title, sizeof(plot->title));
	for (size_t first = 0, run; first < series->count; first += run) {
		int err;

		run = tlb_series_run(series, first);
		err = add_line(plot, findings, &series->points[first], run);
		if (err)
			return err;
		all_minor &= plot->lines[plot->line_count - 1].minor;
	}
	if (all_minor && plot->line_count)
		plot->lines[plot->line_count - 1].minor = false;

	for (size_t i = 0; i < findings->level_count; i++) {
		struct plot_mark *mark = &plot->marks[plot->mark_count++];

		mark->x = tlb_reach(&findings->levels[i]);
		snprintf(mark->name, sizeof(mark->name), "level %d: %s", (int)i + 1,
			 units_bytes((uint64_t)mark->x).text);
	}
	return 0;
}
