// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/cred.h>
#include <linux/sched/coredump.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "compat.h"
#include "counters.h"
#include "follow.h"
#include "hw.h"
#include "machine.h"
#include "processes.h"
#include "rdpmc.h"
#include "set.h"

static LIST_HEAD(sets);

static int check_request(struct pmubench_count *request, bool privileged, struct fault *fault)
{
	bool family = request->scope == PMUBENCH_SCOPE_FAMILY;
	unsigned int i;
	int err;

	if (!family && request->scope != PMUBENCH_SCOPE_THREAD)
		return refuse(fault, -EINVAL, "an unknown scope");
	if ((!family && (request->flags || request->pid)) || (request->flags & ~PMUBENCH_ON_EXEC) ||
	    memchr_inv(request->reserved, 0, sizeof(request->reserved)))
		return refuse(fault, -EINVAL, "an unknown flag, or a field that must be zero");
	if (!request->event_count || request->event_count > PMUBENCH_MAX_EVENTS)
		return refuse(fault, -EINVAL, "a set has 1 to 16 events");
	if (hw.missing)
		return refuse(fault, -ENODATA, hw.missing);

	err = hw_check_events(request->events, request->event_count, fault);
	for (i = 0; !err && !privileged && i < request->event_count; i++) {
		if (hw_event_is_privileged(&request->events[i])) {
			fault->culprit.event = i;
			err = refuse(fault, -EACCES, "kernel-mode events need root or CAP_PERFMON");
		}
	}
	return err;
}

/* What ptrace_may_access(), which is not exported, asks of a reader. */
static bool may_observe(struct task_struct *task)
{
	const struct cred *mine = current_cred(), *theirs = get_task_cred(task);
	struct mm_struct *mm = get_task_mm(task);
	bool may = mm && get_dumpable(mm) == SUID_DUMP_USER && theirs->user_ns == mine->user_ns &&
		   uid_eq(theirs->uid, mine->uid) && uid_eq(theirs->euid, mine->uid) &&
		   uid_eq(theirs->suid, mine->uid) && gid_eq(theirs->gid, mine->gid) &&
		   gid_eq(theirs->egid, mine->gid) && gid_eq(theirs->sgid, mine->gid) &&
		   cap_issubset(theirs->cap_permitted, mine->cap_permitted);

	if (mm)
		mmput(mm);
	put_cred(theirs);
	return may || same_thread_group(task, current);
}

static int equip(struct set *set, struct task_struct *task, bool family, struct fault *fault)
{
	int err = quota_charge(&set->quota, family ? sizeof(struct processes) >> PAGE_SHIFT : 1,
			       set->privileged, fault);

	if (err)
		return err;
	if (family) {
		set->tallies = alloc_percpu_gfp(struct pmubench_thread, GFP_KERNEL_ACCOUNT);
		set->processes = processes_create();
		return set->tallies && set->processes ? 0 : -ENOMEM;
	}
	set->task = get_task_struct(task);
	set->page = (struct pmubench_thread *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
	return set->page ? 0 : -ENOMEM;
}

/* Also undoes a failed equip(). */
static void free_set(struct set *set)
{
	if (set->task)
		put_task_struct(set->task);
	free_page((unsigned long)set->page);
	free_percpu(set->tallies);
	processes_destroy(set->processes);
	quota_release(&set->quota);
	kfree(set);
}

/* Whether @other counts on a thread of @set, which is new and starts with @task. */
static bool overlaps(const struct set *set, struct task_struct *task, const struct set *other)
{
	if (other->processes)
		return processes_contain(other->processes, task);
	return set->task ? other->task == task : other->task->tgid == task->tgid;
}

static int check_against(const struct set *set, const struct pmubench_event *others,
			 unsigned int count, struct pmubench_count *request, struct fault *fault)
{
	unsigned int i;

	request->free &= ~hw_counters_of(others, count);
	for (i = 0; i < set->event_count; i++) {
		if (hw_event_clashes(&set->events[i], others, count)) {
			fault->culprit.event = i;
			return refuse(fault, -EBUSY, "its counter or extra register is in use");
		}
	}
	return 0;
}

/* Sets that can be on a CPU together must agree about every register. */
static int check_neighbours(const struct set *set, struct task_struct *task,
			    struct pmubench_count *request, struct fault *fault)
{
	const struct config *config = config_current();
	const struct set *other;
	int err;

	if (!config || !config->hold_counters)
		return refuse(fault, -ENODATA, "the module does not hold the counters");
	request->free = hw.counters;
	err = check_against(set, config->events, config->event_count, request, fault);
	list_for_each_entry(other, &sets, link)
		if (!READ_ONCE(other->stale) && overlaps(set, task, other))
			err = check_against(set, other->events, other->event_count, request,
					    fault) ?: err;
	return err ?: hw_try_extras(set->events, set->event_count, &counters_cpus, fault);
}

static int join(struct set *set, struct task_struct *task, struct pmubench_count *request,
		struct fault *fault)
{
	int err = check_neighbours(set, task, request, fault);
	unsigned int i;

	if (err)
		return err;
	for (i = 0; i < set->event_count; i++) {
		hw_describe_event(&set->events[i]);
		request->events[i] = set->events[i];
	}
	if (request->flags & PMUBENCH_ON_EXEC)
		set->awaited = task->tgid;
	if (!follow_add(set, task))
		return refuse(fault, -ENOSPC, "there are too many sets");

	/* Only now, when the exec probe would notice a change of identity. */
	if (!set->privileged && !may_observe(task)) {
		follow_remove(set);
		return refuse(fault, -EACCES, "another user's process needs root or CAP_PERFMON");
	}
	list_add(&set->link, &sets);
	return 0;
}

static int start(struct set *set, struct pmubench_count *request, struct fault *fault)
{
	struct task_struct *task =
		request->pid ? processes_find(request->pid) : get_task_struct(current);
	int err;

	if (!task)
		return -ESRCH;
	err = equip(set, task, request->scope == PMUBENCH_SCOPE_FAMILY, fault) ?:
	      follow_hold_probes();
	if (!err) {
		machine_lock();
		err = join(set, task, request, fault);
		machine_unlock();
		if (err)
			follow_release_probes();
	}
	put_task_struct(task);
	return err;
}

struct set *set_create(struct pmubench_count *request, bool privileged, struct fault *fault)
{
	int err = check_request(request, privileged, fault);
	struct set *set;

	if (err)
		return ERR_PTR(err);
	set = kzalloc(struct_size(set, events, request->event_count), GFP_KERNEL_ACCOUNT);
	if (!set)
		return ERR_PTR(-ENOMEM);
	set->cpu = -1;
	set->privileged = privileged;
	set->event_count = request->event_count;
	memcpy(set->events, request->events, flex_array_size(set, events, set->event_count));

	err = start(set, request, fault);
	if (!err)
		return set;
	free_set(set);
	return ERR_PTR(err);
}

void set_destroy(struct set *set)
{
	if (!set)
		return;
	machine_lock();
	list_del(&set->link);
	follow_remove(set);
	machine_unlock();
	follow_release_probes();
	free_set(set);
}

void sets_mark_stale(void)
{
	struct set *set, *next;

	if (list_empty(&sets))
		return;
	list_for_each_entry_safe(set, next, &sets, link) {
		WRITE_ONCE(set->stale, true);
		list_del_init(&set->link);
	}
	on_each_cpu(follow_fold, NULL, true);
}

int set_mmap(struct set *set, struct vm_area_struct *vma)
{
	if (!set->page)
		return -EINVAL;
	/* In a child it would describe a thread of the parent. */
	vm_flags_mod(vma, VM_DONTCOPY, 0);
	return rdpmc_map(vma, set->page);
}

static void add_tally(const struct pmubench_thread *tally, struct pmubench_set_totals *totals)
{
	unsigned int i;

	totals->invalid |= READ_ONCE(tally->ever_missing);
	totals->switches += READ_ONCE(tally->switches);
	for (i = 0; i < PMUBENCH_MAX_EVENTS; i++)
		totals->counts[i] += READ_ONCE(tally->events[i].total);
}

static void verify_and_fold(void *unused)
{
	hw_verify(this_cpu_ptr(hw_cpus));
	follow_fold(NULL);
}

/* It may have been running there before anyone noticed, so distrust it on every CPU. */
static void distrust(const struct set *set, unsigned long disturbed,
		     struct pmubench_set_totals *totals)
{
	unsigned int i;

	for (i = 0; i < set->event_count; i++) {
		if (test_bit(set->events[i].counter, &disturbed)) {
			totals->invalid |= BIT(i);
			totals->why |= PMUBENCH_WHY_DISTURBED;
		}
	}
}

int set_totals(struct set *set, struct pmubench_set_totals *totals)
{
	unsigned int cpu;

	memset(totals, 0, sizeof(*totals));
	machine_lock();
	on_each_cpu(verify_and_fold, NULL, true);
	for_each_cpu(cpu, &counters_cpus)
		distrust(set, READ_ONCE(per_cpu_ptr(hw_cpus, cpu)->disturbed), totals);
	machine_unlock();

	if (set->page)
		add_tally(set->page, totals);
	else
		for_each_possible_cpu(cpu)
			add_tally(per_cpu_ptr(set->tallies, cpu), totals);
	totals->why |= atomic_read(&set->why);
	if (totals->why & PMUBENCH_WHY_PRIVILEGED)
		totals->invalid = BIT(set->event_count) - 1;
	return READ_ONCE(set->stale) ? -ESTALE : 0;
}
