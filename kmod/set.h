/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A set of events that follows a thread, or a family of processes. */
#ifndef PMUBENCH_SET_H
#define PMUBENCH_SET_H

#include <linux/list.h>
#include <linux/mm_types.h>

#include "quota.h"

struct set {
	/* Of one thread */
	struct hlist_node thread_link;
	struct task_struct *task;
	struct pmubench_thread *page;
	int cpu;			/* where it ran last, or -1 */

	/* Of a family. Its threads need no state of their own: they add to their CPU's. */
	struct list_head family_link;
	struct processes *processes;
	struct pmubench_thread __percpu *tallies;
	pid_t awaited;			/* the process whose exec starts the count, or 0 */

	bool stale;
	bool privileged;
	atomic_t why;			/* PMUBENCH_WHY_* */
	struct list_head link;		/* among the sets that are not stale */
	struct quota quota;
	unsigned int event_count;
	struct pmubench_event events[];
};

/* Fills in the events' rdpmc_index and width, or with -EBUSY @request->free. */
struct set *set_create(struct pmubench_count *request, bool privileged, struct fault *fault);
/* Accepts NULL. */
void set_destroy(struct set *set);
int set_mmap(struct set *set, struct vm_area_struct *vma);
int set_totals(struct set *set, struct pmubench_set_totals *totals);

/* Under the machine lock, before the configuration changes. */
void sets_mark_stale(void);

#endif
