/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Runs many commands, one after another. The next process is always there, held before its exec. */
#ifndef RUNNER_LAUNCHER_H
#define RUNNER_LAUNCHER_H

#include <signal.h>
#include <sys/resource.h>

#include "base/cpulist.h"

/* Linux adds up a process's pages in batches of 32. */
#define LAUNCH_MEMORY_STEP (32 * 4096)

/* Whatever this points to must have been there, as it is, at launcher_open(). */
struct launch {
	char *const *argv;
	const char *input;  /* NULL: none */
	const char *output; /* a file for standard output, or NULL */
	int shown_on;	    /* or else our descriptor for it; 0 discards it */
	bool shows_errors;
	const struct cpulist *cpus;
	uint64_t timeout_ns; /* 0: none */
};

/* From the exec to the exit. */
struct launch_outcome {
	int status; /* as from wait() */
	uint64_t wall_ns;
	struct rusage usage;
	bool peak_is_ours; /* ru_maxrss may be the launcher's, and the command's own lower */
};

struct launcher {
	pid_t held; /* the process that launcher_run() will use */
	pid_t spawner;
	int socket, signals;
	struct spawn_slot *slot;
};

/*
 * From here on Ctrl-C, SIGTERM and SIGHUP do not end us: they fail a run with -EINTR. They stay
 * blocked after launcher_close(), so that the results get written.
 */
int launcher_open(struct launcher *launcher);
/* After -EINTR or -ETIMEDOUT, no process that any run started is left. */
int launcher_run(struct launcher *launcher, const struct launch *launch,
		 struct launch_outcome *outcome);
void launcher_close(struct launcher *launcher);

/* Blocks the signals that ask us to stop, and returns a signalfd for them. @old may be NULL. */
int launcher_watch_signals(sigset_t *old);
/* Waits for @fd to be readable: 0, -EINTR or -ETIMEDOUT. A timeout of 0 is none. */
int launcher_await(int fd, int signals, uint64_t timeout_ns);

#endif
