// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A bit for every possible pid costs 512 KiB, and in return following a fork cannot fail. A pid
 * is reused only through a fork, which assigns its bit afresh, so exits need no probe.
 */
#include <linux/pid.h>
#include <linux/rculist.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "processes.h"
#include "tracepoints.h"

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

struct task_struct *processes_find(pid_t pid)
{
	struct task_struct *task;

	rcu_read_lock();
	task = get_pid_task(find_vpid(pid), PIDTYPE_PID);
	rcu_read_unlock();
	return task;
}

struct processes *processes_create(void)
{
	struct processes *set = kvzalloc(sizeof(*set), GFP_KERNEL_ACCOUNT);

	if (!set)
		return NULL;
	spin_lock(&sets_lock);
	list_add_rcu(&set->link, &sets);
	spin_unlock(&sets_lock);
	return set;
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

int processes_init(void)
{
	fork_tracepoint = tracepoint_find("sched_process_fork");
	if (!fork_tracepoint)
		return -ENOENT;
	return tracepoint_probe_register(fork_tracepoint, forked, NULL);
}

void processes_exit(void)
{
	tracepoint_probe_unregister(fork_tracepoint, forked, NULL);
	tracepoint_synchronize_unregister();
}
