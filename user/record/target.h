/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What ends a recording: its command, its process, its duration or a signal. */
#ifndef RECORD_TARGET_H
#define RECORD_TARGET_H

#include "record/options.h"
#include "runner/child.h"

/* Zero-initialise one to begin. */
struct target {
	struct child child; /* its pid is 0 without a command */
	int fds[3];
	size_t fd_count;
	int signals, process, timer; /* among @fds, or -1 */
	bool ended, expired, interrupted;
};

/* Holds the command. Events of @epoll whose pointer is @target call for target_update(). */
int target_open(struct target *target, const struct record_options *options, int epoll);
int target_start(struct target *target, const struct record_options *options);
void target_update(struct target *target);
/* Waits for the command, which is asked to end if the time is up. */
void target_close(struct target *target);
/* After target_close(): as child_outcome(). */
int target_outcome(const struct target *target);

#endif
