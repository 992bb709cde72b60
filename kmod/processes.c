// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A bit for every possible pid costs 512 KiB, and in return following a fork cannot fail. A pid
 * is reused only through a fork, which assigns its bit afresh, so exits need no probe.
 */
#include <linux/pid.h>
#include <linux/rculist.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "processes.h"

static LIST_HEAD(sets);
static DEFINE_SPINLOCK(sets_lock);
static struct tracepoint *fork_tracepoint;

/* Runs before the child does. */
static void forked(void *unused, struct task_struct *parent, struct task_struct *child)
{
	struct processes *set;

	if (!thread_group_leader(child))
		return;
	rcu_read_lock();
	list_for_each_entry_rcu(set, &sets, link)
		assign_bit(child->tgid, set->tgids, processes_contain(set, parent));
	rcu_read_unlock();
}

struct processes *processes_create(pid_t pid)
{
	struct processes *set = kvzalloc(sizeof(*set), GFP_KERNEL_ACCOUNT);
	struct task_struct *task;

	if (!set)
		return ERR_PTR(-ENOMEM);
	spin_lock(&sets_lock);
	list_add_rcu(&set->link, &sets);
	spin_unlock(&sets_lock);

	rcu_read_lock();
	task = pid_task(find_vpid(pid), PIDTYPE_PID);
	if (task)
		set_bit(task->tgid, set->tgids);
	rcu_read_unlock();

	if (task)
		return set;
	processes_destroy(set);
	return ERR_PTR(-ESRCH);
}

void processes_destroy(struct processes *set)
{
	if (!set)
		return;
	spin_lock(&sets_lock);
	list_del_rcu(&set->link);
	spin_unlock(&sets_lock);
	kvfree_rcu(set, rcu);
}

static void find_fork(struct tracepoint *tracepoint, void *unused)
{
	if (!strcmp(tracepoint->name, "sched_process_fork"))
		fork_tracepoint = tracepoint;
}

int processes_init(void)
{
	for_each_kernel_tracepoint(find_fork, NULL);
	if (!fork_tracepoint)
		return -ENOENT;
	return tracepoint_probe_register(fork_tracepoint, forked, NULL);
}

void processes_exit(void)
{
	tracepoint_probe_unregister(fork_tracepoint, forked, NULL);
	tracepoint_synchronize_unregister();
}
