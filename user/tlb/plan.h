/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The adaptive sweep: a coarse grid, then more points wherever a step needs them. */
#ifndef TLB_PLAN_H
#define TLB_PLAN_H

#include "tlb/series.h"

/* Hears how far the work has come, from 0 to 1, and stops it by returning an error. */
typedef int tlb_progress_fn(const char *stage, double done);

/* What times the walks: a GPU, or the CPU that we run on. */
struct tlb_probe {
	uint64_t least_stride, most_stride; /* powers of two */
	uint64_t least_range, most_range;
	uint64_t most_count;
	/*
	 * Fills in the times of @count sorted points, and calls tlb_probe_progress() as it goes.
	 * After a failure, those that it did not finish have a time of 0.
	 */
	int (*measure)(struct tlb_probe *probe, struct tlb_point *points, size_t count);
	tlb_progress_fn *progress;

	/* The planner's: what the current call of measure() is, and its part of the whole. */
	const char *stage;
	double done, share;
};

/* Leaves @series sorted, with the points measured so far even if it fails. */
int tlb_plan_run(struct tlb_probe *probe, struct tlb_series *series);

static inline int tlb_probe_progress(const struct tlb_probe *probe, double done)
{
	return probe->progress(probe->stage, probe->done + probe->share * done);
}

#endif
