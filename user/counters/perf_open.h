/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* perf_event_open(2), and what to tell a user whom it refuses. */
#ifndef COUNTERS_PERF_OPEN_H
#define COUNTERS_PERF_OPEN_H

#include <errno.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <sys/types.h>

#define PERF_PARANOID_FILE "/proc/sys/kernel/perf_event_paranoid"

/*
 * Sets @attr->size and returns a close-on-exec descriptor. @group is -1 for none. The error of a
 * denial holds its fix.
 */
int perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group);

static inline bool perf_is_denial(int err)
{
	return err == -EACCES || err == -EPERM;
}

struct perf_denial {
	char cause[160];
	char fix[160];
};

/* Why @attr was denied for @pid (-1: a whole CPU) while perf_event_paranoid was @paranoid. */
struct perf_denial perf_explain_denial(const struct perf_event_attr *attr, pid_t pid,
				       long paranoid);

#endif
