/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A result that stat saved as JSON, for compare. */
#ifndef RUNNER_BASELINE_H
#define RUNNER_BASELINE_H

#include "runner/experiment.h"

/* Zero-initialise one to begin. */
struct baseline {
	const char *path;
	json_t *saved;
	struct trial trial;
};

int baseline_load(struct baseline *baseline, const char *path);
/* Measures the events and metrics that it has. It must outlive @measures. */
int baseline_choose(const struct baseline *baseline, struct measures *measures);
/* Takes its values for the rows of @measures. An event counted in another mode is an error. */
int baseline_match(struct baseline *baseline, const struct measures *measures);
/* Notes how it differs from this machine, and which rows it lacks. */
void baseline_describe(const struct baseline *baseline, const struct experiment *experiment,
		       struct result *result);
void baseline_free(struct baseline *baseline);

#endif
