/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * perf_event as a source: a list of events on one thread. Each group counts whole or not at all,
 * so nothing is multiplexed unnoticed.
 */
#ifndef COUNTERS_PERF_GROUPS_H
#define COUNTERS_PERF_GROUPS_H

#include <sys/types.h>

#include "counters/source.h"

/* A group for each type of core, and then the one of software events. */
#define PERF_SOFTWARE_GROUP EVENT_CORE_TYPES
#define PERF_GROUPS (EVENT_CORE_TYPES + 1)

struct perf_group {
	unsigned int count;
	int fds[PMUBENCH_MAX_EVENTS];	     /* the leader first */
	uint8_t events[PMUBENCH_MAX_EVENTS]; /* each one's place in the list */
};

struct perf_groups {
	struct perf_group groups[PERF_GROUPS];
};

/* What read(2) of a leader gives. */
struct perf_values {
	uint64_t count, enabled_ns, running_ns;
	uint64_t values[PMUBENCH_MAX_EVENTS];
};

enum perf_groups_flags {
	PERF_GROUPS_INHERIT = 1,
	PERF_GROUPS_ON_EXEC = 2,
	PERF_GROUPS_PINNED =
		4, /* ahead of others' events; without counters, a read gives 0 bytes */
};

/* Opens and starts those of @events that perf_event counts. Nothing is left after an error. */
int perf_groups_open(struct perf_groups *groups, const struct source *source,
		     const struct event_list *events, pid_t tid, unsigned int flags);
void perf_groups_close(struct perf_groups *groups);

/* Whether groups that ran for @running_ns in all missed part of @enabled_ns. */
bool perf_groups_missed(uint64_t enabled_ns, uint64_t running_ns, bool hybrid);

#endif
