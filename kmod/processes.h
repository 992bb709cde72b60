/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A process and its future descendants, as a set that an NMI can consult. */
#ifndef PMUBENCH_PROCESSES_H
#define PMUBENCH_PROCESSES_H

#include <linux/sched.h>
#include <linux/threads.h>

struct processes {
	struct list_head link;
	struct rcu_head rcu;
	DECLARE_BITMAP(tgids, PID_MAX_LIMIT);
};

int processes_init(void);
void processes_exit(void);

/* The task with @pid in the caller's namespace, with a reference; or NULL. */
struct task_struct *processes_find(pid_t pid);
/* Empty, or NULL without memory. */
struct processes *processes_create(void);
/* Accepts NULL. */
void processes_destroy(struct processes *set);

static inline bool processes_contain(const struct processes *set, const struct task_struct *task)
{
	return test_bit(task->tgid, set->tgids);
}

static inline void processes_add(struct processes *set, const struct task_struct *task)
{
	set_bit(task->tgid, set->tgids);
}

static inline void processes_remove(struct processes *set, const struct task_struct *task)
{
	clear_bit(task->tgid, set->tgids);
}

#endif
