/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The two experiments, and what they share. */
#ifndef GPUBENCH_EXPERIMENT_H
#define GPUBENCH_EXPERIMENT_H

#include "base/plot.h"
#include "gpubench/race.h"
#include "stats/summary.h"

#define MOST_NAMES 16

struct names {
	const char *items[MOST_NAMES];
	unsigned int count;
};

struct experiment {
	struct pmubench_gpu_options options;
	uint64_t size; /* that a workload's pass touches; 0: several times L2 */
	struct names workloads, beside;
	bool forever;
	/* Returns false to stop. */
	bool (*progress)(const char *stage, double done);
};

struct outcome {
	struct result result;
	bool stopped;
	struct pmubench_gpu_stats overall, kernel; /* gpu-bench's */
	struct bar_chart chart;			   /* gpu-isolate's */
};

/* @outcome starts as zeros. Being stopped is no error: it then has what was measured. */
int gpu_bench(const struct experiment *experiment, struct outcome *outcome);
int gpu_isolate(const struct experiment *experiment, struct outcome *outcome);
void outcome_free(struct outcome *outcome);

/* The card and the tasks, of which those with the same name are one. */
struct session {
	const struct experiment *experiment;
	struct pmubench_gpu *card;
	struct conditions conditions;
	uint64_t size;
	struct task tasks[2 * MOST_NAMES];
	unsigned int task_count;
	struct task *workloads[MOST_NAMES], *beside[MOST_NAMES];
};

/* Close it after a failure too. */
int session_open(struct session *session, const struct experiment *experiment);
int session_close(struct session *session, int err);
/* A colour of the size that -m gave, or else just large enough, with a job for each task. */
int session_place(struct session *session, unsigned int index,
		  enum pmubench_gpu_colouring colouring, struct task *const *tasks,
		  unsigned int count, struct job *jobs);

/* Adds @summary's fields to @row, and returns it. */
json_t *summary_fields(json_t *row, const struct stats_summary *summary);

#endif
