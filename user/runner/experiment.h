/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Commands, how often and how they are to run, and the running. */
#ifndef RUNNER_EXPERIMENT_H
#define RUNNER_EXPERIMENT_H

#include "base/cpulist.h"
#include "runner/trial.h"
#include "stats/change.h"

#define EXPERIMENT_MAX_RUNS 10000000
#define EXPERIMENT_MAX_TRIALS 1000

/* Zero-initialise one to begin. */
struct experiment {
	struct measures measures;

	/* The runs end at the first of these limits that is set and reached. */
	uint64_t runs, duration_ns;
	double precision; /* in percent */

	uint64_t warmups, timeout_ns, seed;
	const char *texts[TRIAL_TEXTS];
	json_t *parameters; /* name -> array of values */
	const struct cpulist *cpus;
	int shown_on; /* our descriptor for the commands' output; 0 discards it */
	bool ignore_failure;
	void (*progress)(const char *label, double done); /* may be NULL */

	/*
	 * Each @group_size trials in turn share a setup, run in shuffled blocks, and are compared
	 * with the first of them, or else with @baseline.
	 */
	struct trial *trials;
	size_t trial_count, group_size;
	const struct trial *baseline;
	bool imprecise; /* another limit came before the precision */
};

/* ---- commands.c ---- */

/* "NAME=1,2,4" or "NAME=1..8" */
int experiment_add_parameter(struct experiment *experiment, const char *text);
/* These make the trials, for every combination of the parameters. */
int experiment_of_command(struct experiment *experiment, char *const *argv);
/* Each of @lines is split into words as a shell would. */
int experiment_of_lines(struct experiment *experiment, char *const *lines, size_t count);

/* ---- experiment.c ---- */

/* Whatever it returns, the trials hold the runs that finished. */
int experiment_run(struct experiment *experiment);
void experiment_free(struct experiment *experiment);

/* ---- attach.c ---- */

/* Instead of the above: counts a running process for @duration_ns, @runs times. */
int experiment_attach(struct experiment *experiment, pid_t pid);

/* ---- difference.c ---- */

/* What @trial is compared with, or NULL. */
const struct trial *experiment_reference(const struct experiment *experiment,
					 const struct trial *trial);
/* Every row of every comparison. */
struct stats_family experiment_family(const struct experiment *experiment);
struct stats_change experiment_change(const struct experiment *experiment,
				      struct stats_family *family, const struct trial *trial,
				      size_t row);

#endif
