/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What stat and compare share. */
#ifndef CLI_STAT_OPTIONS_H
#define CLI_STAT_OPTIONS_H

#include "cli/cli.h"
#include "cli/event_options.h"
#include "runner/results.h"

/* Zero-initialise one to begin. */
struct stat_options {
	struct experiment experiment;
	struct results results;
	struct event_options chosen;
	enum source_kind source;
	struct cpulist cpus;
	bool show_output;
	const char *launch_option; /* one that was given, and that only a command can have */
	struct output output, plot;
};

/* A child whose input is a struct stat_options. */
extern const struct argp stat_argp;

/* Refuses output files that cannot be written, opens the source and admits the chosen events. */
int stat_prepare(struct stat_options *options);
/* Refuses an output that would replace the input @path, which may be NULL. */
int stat_protect(const struct stat_options *options, const char *path);
/*
 * After the runs, which ended with @err: has @report add to the result if any finished, writes it,
 * and returns the exit status. @report returns the status that it wants, or an error.
 */
int stat_conclude(struct stat_options *options, int err, int (*report)(void *context),
		  void *context);

#endif
