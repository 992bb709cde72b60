// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>
#include <stdlib.h>

#include "tlb/detect.h"
#include "tlb/plan.h"

#define LEAST_COUNT 4
/* Up to here the grid has four points an octave. Longer walks are dear, and get two. */
#define CHEAP_COUNT 2048
#define MOST_ROUNDS 5
#define GRID_SHARE 0.5

struct plan {
	struct tlb_probe *probe;
	struct tlb_series *series;
	struct tlb_series wanted;
	int err;
};

static void want(struct plan *plan, uint64_t stride, double count)
{
	const struct tlb_probe *probe = plan->probe;
	const struct tlb_series *series = plan->series;
	struct tlb_point point = { .stride = stride, .count = (uint64_t)llround(count) };

	if (plan->err || stride < probe->least_stride || stride > probe->most_stride ||
	    point.count < LEAST_COUNT || point.count > probe->most_count ||
	    point.count * stride < probe->least_range || point.count * stride > probe->most_range)
		return;
	if (!series->count ||
	    !bsearch(&point, series->points, series->count, sizeof(point), tlb_point_compare))
		plan->err = tlb_series_add(&plan->wanted, point);
}

/*
 * Asks for counts from @low to @high on a lattice of @density points an octave. Since the lattice
 * is fixed, a step that moved a little since the last round costs few new points.
 */
static void want_span(struct plan *plan, uint64_t stride, double low, double high, int density)
{
	for (long i = lround(ceil(log2(low) * density)); (double)i <= log2(high) * density; i++)
		want(plan, stride, exp2((double)i / density));
}

static void want_grid(struct plan *plan)
{
	const struct tlb_probe *probe = plan->probe;

	for (uint64_t stride = probe->least_stride; stride <= probe->most_stride; stride *= 2) {
		/* A step is confirmed at half the stride, with twice the addresses. */
		double most = fmin((double)probe->most_count / 2,
				   floor((double)probe->most_range / (double)stride));

		want_span(plan, stride, LEAST_COUNT, CHEAP_COUNT, 4);
		want_span(plan, stride, CHEAP_COUNT, most, 2);
		want(plan, stride, most);
	}
}

static void want_plateaus(struct plan *plan, uint64_t stride, double start, double end)
{
	want_span(plan, stride, start / TLB_PLATEAU, start, 12);
	want_span(plan, stride, end, end * TLB_PLATEAU, 12);
}

/* The step itself, finely near its knee, and what the detector compares it with. */
static void want_finding(struct plan *plan, const struct tlb_finding *finding)
{
	const struct tlb_step *step = &finding->step;
	uint64_t stride = finding->stride;
	double bracket = log2((step->knee_high + 1) / step->knee_low);
	int density = 24;

	while (density * bracket < 4 && density < 768)
		density *= 2;
	want_span(plan, stride, step->knee_low, step->knee_high + 1, density);
	want_span(plan, stride, step->start, step->end, step->end < 1.6 * step->start ? 48 : 12);
	want_plateaus(plan, stride, step->start, step->end);
	want_plateaus(plan, stride / 2, step->start * 2, step->end * 2);
	want_plateaus(plan, stride * 2, step->start / 2, step->end / 2);
	want_plateaus(plan, stride * 2, step->start, step->end);
}

/* One high point at the end of a curve is taken for a blip, but may be the start of a step. */
static void want_ends(struct plan *plan)
{
	const struct tlb_series *series = plan->series;

	for (size_t first = 0, run; first < series->count; first += run) {
		const struct tlb_point *points = &series->points[first];

		run = tlb_series_run(series, first);
		if (tlb_run_ends_rising(points, run))
			want_span(plan, points->stride, (double)points[run - 2].count,
				  (double)points[run - 1].count, 24);
	}
}

static void want_refinement(struct plan *plan)
{
	struct tlb_findings findings;

	plan->err = tlb_detect(plan->series, &findings);
	for (size_t i = 0; i < findings.level_count; i++)
		want_finding(plan, &findings.levels[i]);
	for (size_t i = 0; i < findings.doubt_count; i++)
		want_finding(plan, &findings.doubts[i]);
	/* On a CPU every curve ends rising, as the page tables outgrow the caches. */
	if (!plan->series->page_bytes)
		want_ends(plan);
}

static void measure_wanted(struct plan *plan, const char *stage, double share)
{
	struct tlb_probe *probe = plan->probe;
	struct tlb_series *wanted = &plan->wanted;
	int err;

	if (plan->err || !wanted->count)
		return;
	tlb_series_sort(wanted);
	probe->stage = stage;
	probe->share = share;
	err = probe->measure(probe, wanted->points, wanted->count);
	probe->done += share;

	for (size_t i = 0; i < wanted->count && !plan->err; i++)
		if (wanted->points[i].cycles > 0)
			plan->err = tlb_series_add(plan->series, wanted->points[i]);
	tlb_series_sort(plan->series);
	wanted->count = 0;
	if (err)
		plan->err = err;
}

int tlb_plan_run(struct tlb_probe *probe, struct tlb_series *series)
{
	struct plan plan = { .probe = probe, .series = series };

	probe->done = 0;
	want_grid(&plan);
	measure_wanted(&plan, "looking for steps", GRID_SHARE);
	for (int round = 0; round < MOST_ROUNDS && !plan.err; round++) {
		want_refinement(&plan);
		if (!plan.wanted.count)
			break;
		measure_wanted(&plan, "placing the steps", (1 - GRID_SHARE) / MOST_ROUNDS);
	}
	tlb_series_free(&plan.wanted);
	return plan.err;
}
