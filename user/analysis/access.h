/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A sample as the views see it: who touched what, from where. */
#ifndef ANALYSIS_ACCESS_H
#define ANALYSIS_ACCESS_H

#include "analysis/tasks.h"

/* The memory node of an op that neither loads nor stores. */
#define NODE_NO_ACCESS (NODE_UNKNOWN + 1)

enum served_by {
	SERVED_UNKNOWN, /* also a miss in flight, a device, and a store beyond L2 */
	SERVED_CACHE,
	SERVED_LOCAL_DRAM,
	SERVED_REMOTE_DRAM,
	SERVED_KINDS
};

struct access {
	struct sample sample;
	uint64_t time;
	const struct thread *thread;
	unsigned int cpu_node, memory_node;
	enum served_by served_by;
};

/* Fills in all but the thread. False: the record is damaged. */
bool access_decode(const struct preamble *preamble, const struct record *record,
		   struct access *access);

#endif
