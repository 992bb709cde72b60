/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A measured command. It is held before its exec, so that whatever measures it misses nothing. */
#ifndef RUNNER_CHILD_H
#define RUNNER_CHILD_H

#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>

struct child {
	char *const *argv;
	pid_t pid;
	int signals; /* readable when child_update() has something to do */
	bool running;
	bool interrupted; /* we were asked to stop, and have passed that on */
	int status;	  /* as from wait(), once it has ended */
	struct rusage usage;

	int gate;
	sigset_t saved_mask;
	struct sigaction saved_action;
};

/*
 * From here until child_close(), Ctrl-C, SIGTERM and SIGHUP end the command instead of us, and a
 * second one kills it. Nothing is left to close after an error.
 */
int child_hold(struct child *child, char *const *argv);
/* Returns once the program has been executed. */
int child_release(struct child *child);
/* Deals with the signals that are pending, without blocking. */
void child_update(struct child *child);
/* Waits for the end of the command; one that is still held never runs. */
void child_close(struct child *child);
/* After child_close(): an error if the command failed, which is -EINTR if it was interrupted. */
int child_outcome(const struct child *child);

/* The signals that ask us to stop. */
sigset_t child_stop_signals(void);
/* -ECHILD, telling failure from death by a signal, unless wait()'s @status is success. */
int child_judge(const char *name, int status);

#endif
