/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Where threads should run and pages should lie, given who used what. It touches nothing. */
#ifndef PLACE_PLAN_H
#define PLACE_PLAN_H

#include "base/idmap.h"
#include "perfdata/format.h"
#include "perfdata/machine.h"

/* Fewer samples than this decide nothing. */
#define PLAN_MIN_SAMPLES 16

struct plan_thread {
	uint32_t pid, tid;
	char name[TASK_NAME_SIZE];
	bool gone;		/* it is left out, with its samples */
	struct cpulist allowed; /* it is never given other CPUs */
	uint64_t samples, remote;
	struct idmap ran_on, used; /* samples by the CPU's node, and by the page's */

	/* From plan_make() */
	unsigned int from, to; /* nodes: where it ran most, and where it should */
	bool pinned;
	struct cpulist cpus;
};

struct plan_move {
	uint32_t pid;
	unsigned int to;
	uint64_t start, end;
	uint64_t samples, misplaced; /* those of them that found their page elsewhere */
};

/* Zero-initialise one to begin. */
struct plan {
	struct plan_thread *threads;
	size_t thread_count;
	struct idmap cells; /* by page and thread: the samples, and the page's last node */

	/* From plan_make() */
	struct plan_move *moves;
	size_t move_count;
	uint64_t samples, remote, remote_after;
};

/* Counts an access of @plan->threads[@thread]. Both nodes are known. */
int plan_count(struct plan *plan, size_t thread, uint64_t address, unsigned int cpu_node,
	       unsigned int memory_node);
/* Plans nothing unless that makes a share of the samples local that is worth the trouble. */
int plan_make(struct plan *plan, const struct machine *machine);
void plan_free(struct plan *plan);

#endif
