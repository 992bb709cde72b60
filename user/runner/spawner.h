/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A small process that is the parent of every run, for launcher.c.
 *
 * Linux starts a program's peak memory from that of the process that executes it, and fork() takes
 * longer the larger the caller is. So runs do not come from us, who grow with the results. They
 * share the spawner's memory until their exec, which copies nothing.
 */
#ifndef RUNNER_SPAWNER_H
#define RUNNER_SPAWNER_H

#include <limits.h>

#include "runner/launcher.h"

enum spawn_step {
	SPAWN_INPUT,
	SPAWN_OUTPUT,
	SPAWN_PIN,
	SPAWN_EXEC
};

/* In shared memory. The launcher and the held process take turns. */
struct spawn_slot {
	struct launch launch;
	uint64_t start_ns;
	struct rusage before; /* what the process used before its exec */
	enum spawn_step step;
	int error; /* of that step */
	char program[PATH_MAX];
};

/* Sent at the start, and whenever a run has ended. */
struct spawn_report {
	pid_t held; /* the next process, which waits for a byte on the socket; or -errno */
	int status;
	uint64_t end_ns;
	struct rusage usage;
};

/* It takes @ends[1], and runs until @ends[0] is closed. Commands get the signal mask @mask. */
pid_t spawner_start(const int ends[2], struct spawn_slot *slot, const sigset_t *mask);

#endif
