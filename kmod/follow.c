// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The counters run free. When a thread comes on, each of its sets notes where they stand, and
 * when it goes off, adds how far they went. A register is written only if the set before wanted
 * it otherwise. The switch probe runs under the run queue's lock, so it allocates nothing.
 */
#include <linux/binfmts.h>
#include <linux/hash.h>
#include <linux/rculist.h>
#include <linux/sched/coredump.h>
#include <linux/workqueue.h>

#include "compat.h"
#include "follow.h"
#include "hw.h"
#include "processes.h"
#include "set.h"
#include "tracepoints.h"

#define BUCKET_BITS	10
/* Patching the kernel's text is slow, and a benchmark makes one set after another. */
#define PROBE_LINGER	HZ

struct bucket {
	raw_spinlock_t lock;
	struct hlist_head sets;
};

/* The sets of the thread that is on a CPU. */
struct running {
	unsigned int count;
	struct set *sets[PMUBENCH_MAX_THREAD_SETS + PMUBENCH_MAX_FAMILIES];
};

static struct bucket buckets[1 << BUCKET_BITS];
static LIST_HEAD(families);
static unsigned int family_count;
static DEFINE_PER_CPU(struct running, running_sets);

static struct tracepoint *switch_tracepoint, *exec_tracepoint;
static DEFINE_MUTEX(probe_lock);
static unsigned long probe_users;
static bool probing;

static struct bucket *bucket_of(const struct task_struct *task)
{
	return &buckets[hash_ptr(task, BUCKET_BITS)];
}

static struct pmubench_thread *tally_of(const struct set *set)
{
	return set->page ?: this_cpu_ptr(set->tallies);
}

static void note_gap(struct set *set, struct pmubench_thread *tally, u32 events, int why)
{
	tally->gaps++;
	tally->ever_missing |= events;
	atomic_or(why, &set->why);
}

static void stop_counting(struct set *set, bool switched)
{
	struct pmubench_thread *tally = tally_of(set);
	unsigned int i;

	for (i = 0; i < set->event_count; i++) {
		struct pmubench_thread_event *event = &tally->events[i];
		u64 delta = (native_read_pmc(event->rdpmc_index) - event->start) & event->mask;

		event->total += delta;
		if (unlikely(!hw_is_plausible(delta, event->mask)))
			note_gap(set, tally, BIT(i), PMUBENCH_WHY_DISTURBED);
	}
	tally->switches += switched;
}

static int why_missing(const struct hw_cpu *cpu, const struct pmubench_event *event)
{
	if (unlikely(!cpu->held))
		return PMUBENCH_WHY_CPU;
	if (unlikely(hw_is_absent(cpu, event)))
		return PMUBENCH_WHY_CORE_TYPE;
	return cpu->disturbed & BIT(event->counter) ? PMUBENCH_WHY_DISTURBED : 0;
}

static void start_counting(struct set *set, struct running *running)
{
	struct pmubench_thread *tally = tally_of(set);
	struct hw_cpu *cpu = this_cpu_ptr(hw_cpus);
	unsigned int i;
	int why = 0;

	tally->sequence++;
	if (unlikely(READ_ONCE(set->stale))) {
		tally->missing = PMUBENCH_STALE | (BIT(set->event_count) - 1);
		return;
	}

	tally->missing = 0;
	for (i = 0; i < set->event_count; i++) {
		const struct pmubench_event *event = &set->events[i];
		int obstacle = why_missing(cpu, event);

		if (unlikely(obstacle)) {
			why |= obstacle;
			tally->missing |= BIT(i);
		} else {
			hw_load(cpu, event);
		}
		tally->events[i].rdpmc_index = event->rdpmc_index;
		tally->events[i].mask = obstacle ? 0 : hw_mask(event);
		tally->events[i].start = native_read_pmc(event->rdpmc_index);
	}
	if (unlikely(why))
		note_gap(set, tally, tally->missing, why);
	running->sets[running->count++] = set;
}

static void stop_all(bool switched)
{
	struct running *running = this_cpu_ptr(&running_sets);

	while (running->count)
		stop_counting(running->sets[--running->count], switched);
}

void follow_out(void)
{
	stop_all(false);
}

static void start_thread_sets(struct task_struct *task, struct running *running)
{
	struct bucket *bucket = bucket_of(task);
	int cpu = smp_processor_id();
	struct set *set;

	/* Only the thread itself adds to its sets, so none can be missed here. */
	if (hlist_empty(&bucket->sets))
		return;
	raw_spin_lock(&bucket->lock);
	hlist_for_each_entry(set, &bucket->sets, thread_link) {
		if (set->task != task)
			continue;
		set->page->migrations += set->cpu >= 0 && set->cpu != cpu;
		set->cpu = cpu;
		start_counting(set, running);
	}
	raw_spin_unlock(&bucket->lock);
}

void follow_in(struct task_struct *task)
{
	struct running *running = this_cpu_ptr(&running_sets);
	struct set *set;

	start_thread_sets(task, running);
	list_for_each_entry_rcu(set, &families, family_link, irqs_disabled())
		if (processes_contain(set->processes, task) && !READ_ONCE(set->awaited))
			start_counting(set, running);
}

void follow_fold(void *unused)
{
	follow_out();
	follow_in(current);
}

static void switched(void *unused, bool preempt, struct task_struct *previous,
		     struct task_struct *next, unsigned int previous_state)
{
	stop_all(true);
	follow_in(next);
}

static void execed(void *unused, struct task_struct *task, pid_t old_pid,
		   struct linux_binprm *binary)
{
	struct bucket *bucket = bucket_of(task);
	unsigned long flags;
	struct set *set;

	local_irq_save(flags);
	follow_out();

	raw_spin_lock(&bucket->lock);
	hlist_for_each_entry(set, &bucket->sets, thread_link)
		if (set->task == task)
			WRITE_ONCE(set->stale, true);
	raw_spin_unlock(&bucket->lock);

	list_for_each_entry_rcu(set, &families, family_link, irqs_disabled()) {
		if (!processes_contain(set->processes, task))
			continue;
		if (set->awaited == task->tgid)
			WRITE_ONCE(set->awaited, 0);
		if (!set->privileged && get_dumpable(task->mm) != SUID_DUMP_USER) {
			processes_remove(set->processes, task);
			atomic_or(PMUBENCH_WHY_PRIVILEGED, &set->why);
		}
	}

	follow_in(task);
	local_irq_restore(flags);
}

static bool add_thread_set(struct set *set)
{
	struct bucket *bucket = bucket_of(set->task);
	unsigned int count = 0;
	struct set *other;

	raw_spin_lock_irq(&bucket->lock);
	hlist_for_each_entry(other, &bucket->sets, thread_link)
		count += other->task == set->task;
	if (count < PMUBENCH_MAX_THREAD_SETS)
		hlist_add_head(&set->thread_link, &bucket->sets);
	raw_spin_unlock(&bucket->lock);
	hw_verify(this_cpu_ptr(hw_cpus));
	follow_fold(NULL);
	local_irq_enable();
	return count < PMUBENCH_MAX_THREAD_SETS;
}

bool follow_add(struct set *set, const struct task_struct *task)
{
	if (set->task)
		return add_thread_set(set);
	if (family_count == PMUBENCH_MAX_FAMILIES)
		return false;
	family_count++;
	list_add_tail_rcu(&set->family_link, &families);
	/* Not before, or a child could be a member without having passed the exec probe. */
	processes_add(set->processes, task);
	if (!set->awaited)
		on_each_cpu(follow_fold, NULL, true);
	return true;
}

/* The probes run with interrupts off, so a CPU that has answered the IPI has let go of @set. */
void follow_remove(struct set *set)
{
	if (set->task) {
		struct bucket *bucket = bucket_of(set->task);

		raw_spin_lock_irq(&bucket->lock);
		hlist_del(&set->thread_link);
		raw_spin_unlock_irq(&bucket->lock);
		/* A CPU that is offline by now has switched away from the thread. */
		smp_call_function_single(set->cpu, follow_fold, NULL, true);
	} else {
		list_del_rcu(&set->family_link);
		on_each_cpu(follow_fold, NULL, true);
		family_count--;
	}
}

static void remove_probes(struct work_struct *work)
{
	mutex_lock(&probe_lock);
	if (probing && !probe_users) {
		tracepoint_probe_unregister(switch_tracepoint, switched, NULL);
		tracepoint_probe_unregister(exec_tracepoint, execed, NULL);
		probing = false;
	}
	mutex_unlock(&probe_lock);
}

static DECLARE_DELAYED_WORK(probe_removal, remove_probes);

static int add_probes(void)
{
	int err = tracepoint_probe_register(switch_tracepoint, switched, NULL);

	if (err)
		return err;
	err = tracepoint_probe_register(exec_tracepoint, execed, NULL);
	if (err)
		tracepoint_probe_unregister(switch_tracepoint, switched, NULL);
	probing = !err;
	return err;
}

int follow_hold_probes(void)
{
	int err;

	mutex_lock(&probe_lock);
	err = probing ? 0 : add_probes();
	probe_users += !err;
	mutex_unlock(&probe_lock);
	return err;
}

void follow_release_probes(void)
{
	mutex_lock(&probe_lock);
	if (!--probe_users)
		mod_delayed_work(system_long_wq, &probe_removal, PROBE_LINGER);
	mutex_unlock(&probe_lock);
}

int follow_init(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(buckets); i++)
		raw_spin_lock_init(&buckets[i].lock);
	switch_tracepoint = tracepoint_find("sched_switch");
	exec_tracepoint = tracepoint_find("sched_process_exec");
	return switch_tracepoint && exec_tracepoint ? 0 : -ENOENT;
}

void follow_exit(void)
{
	cancel_delayed_work_sync(&probe_removal);
	remove_probes(NULL);
	tracepoint_synchronize_unregister();
}
