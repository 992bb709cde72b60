/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One command and what its runs measured. A run is one execution for each pass. */
#ifndef RUNNER_TRIAL_H
#define RUNNER_TRIAL_H

#include "counters/family.h"
#include "runner/measures.h"
#include "stats/summary.h"

/* Texts in which {NAME} stands for a parameter's value. */
enum trial_text {
	TRIAL_SETUP,
	TRIAL_PREPARE,
	TRIAL_CLEANUP,
	TRIAL_INPUT,
	TRIAL_OUTPUT,
	TRIAL_TEXTS
};

#define TRIAL_HOOKS (TRIAL_CLEANUP + 1)

struct series {
	double *values; /* one for each run; NaN if it was not measured */
	size_t count;
	const char *missing;	/* why the last such NaN */
	double over, under;	/* the sums of the natural ratio */
	double next, next_base; /* of the run that is under way */
};

/* Zero-initialise one to begin. It owns what it points to. */
struct trial {
	char *label;
	char **argv;
	char *texts[TRIAL_TEXTS];
	char *hooks[TRIAL_HOOKS][4]; /* the shell's arguments for those texts */
	json_t *parameters;	     /* name -> value; NULL without --param */

	size_t runs;
	size_t failures;   /* executions whose failure was ignored */
	size_t peaks_ours; /* executions too small for their peak memory to show */
	struct series series[MEASURES_MAX];
	double anchors[PASSES_MAX], next_anchors[PASSES_MAX]; /* summed over the runs */
};

/* Takes the values of one execution into the run that is under way. */
void trial_take(struct trial *trial, const struct measures *measures, size_t pass,
		const double usage[USAGE_MEASURES], const struct family_totals *totals);
/* Once every pass has been taken. */
int trial_finish_run(struct trial *trial, const struct measures *measures);
void trial_free(struct trial *trial);

/* Copies the values that were measured to @scratch, which has room for all, and counts them. */
size_t series_measured(const struct series *series, double *scratch);
/* Of those values. It leaves them, sorted, in @scratch. */
struct stats_summary series_summary(const struct series *series, double *scratch);

#endif
