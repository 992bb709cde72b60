/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The scheduler's tracepoints are not exported, but they can be found by name. */
#ifndef PMUBENCH_TRACEPOINTS_H
#define PMUBENCH_TRACEPOINTS_H

#include <linux/string.h>
#include <linux/tracepoint.h>

struct tracepoint_search {
	const char *name;
	struct tracepoint *found;
};

static inline void tracepoint_match(struct tracepoint *tracepoint, void *argument)
{
	struct tracepoint_search *search = argument;

	if (!strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

static inline struct tracepoint *tracepoint_find(const char *name)
{
	struct tracepoint_search search = { .name = name };

	for_each_kernel_tracepoint(tracepoint_match, &search);
	return search.found;
}

#endif
