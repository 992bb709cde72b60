/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef RECORD_OPTIONS_H
#define RECORD_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "pmubench_uapi.h"

struct record_options {
	const char *source; /* NULL: the first that is there */
	struct pmubench_sampling sampling;
	bool all_ops, kernel, allocs, force;
	const char *path; /* NULL: the default */

	/* With one of these two, a command only says how long to record. */
	pid_t pid;
	bool machine;
	char **command;	      /* or NULL */
	uint64_t duration_ns; /* 0: no limit */
};

#endif
