/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Times one job while others run beside it. */
#ifndef GPUBENCH_RACE_H
#define GPUBENCH_RACE_H

#include "gpubench/conditions.h"
#include "gpubench/job.h"

/* Below this, a time says little about interference. */
#define LEAST_OVERLAP_PERCENT 90

/* Called often; returns false to stop. @done is from 0 to 1. */
typedef bool race_progress(void *context, double done);

struct race {
	const struct job *jobs[PMUBENCH_GPU_MAX_COLOURS]; /* the first is timed */
	unsigned int job_count;
	uint64_t iterations; /* 0: until stopped */
	bool with_copies;
	race_progress *progress;
	void *context;
	struct conditions *conditions;

	/* The results, which start as zeros. */
	struct pmubench_gpu_stats overall, kernel;
	/* Of the kernels' time, that in which the least busy other job was running too; or NaN. */
	double overlap_percent;
	bool stopped;
};

/* Also checks the timed job's answer. Whatever happens, nothing is left running. */
int race_run(struct race *race);
void race_free(struct race *race);

#endif
