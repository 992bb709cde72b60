// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/rculist.h>

#include "compat.h"
#include "counters.h"
#include "reader.h"
#include "snapshot.h"

static LIST_HEAD(readers);
/* They run only while there is a reader, to leave idle CPUs asleep. */
static DEFINE_PER_CPU(struct hrtimer, timers);

static void deliver(const struct pmubench_totals *totals, unsigned int first, unsigned int count)
{
	struct pmubench_record record = {
		.type = PMUBENCH_RECORD_SNAPSHOT,
		.cpu = totals->cpu,
		.time_ns = totals->time_ns,
		.snapshot = {
			.first = first,
			.count = count,
			.invalid = (totals->invalid | totals->absent) >> first & (BIT(count) - 1),
		},
	};
	struct reader *reader;

	memcpy(record.snapshot.counts, &totals->counts[first], count * sizeof(totals->counts[0]));
	rcu_read_lock();
	list_for_each_entry_rcu(reader, &readers, snapshot_link) {
		struct ring *ring = this_cpu_ptr(reader->rings);

		if (!ring_write(ring, &record))
			local_inc(&ring->lost_snapshots);
		reader_wake_if_due(reader);
	}
	rcu_read_unlock();
}

static enum hrtimer_restart take_snapshot(struct hrtimer *timer)
{
	const struct config *config = config_current();
	const struct pmubench_totals *totals = counters_fold();
	unsigned int first;

	for (first = 0; first < config->event_count; first += PMUBENCH_SNAPSHOT_COUNTS)
		deliver(totals, first,
			min_t(unsigned int, config->event_count - first, PMUBENCH_SNAPSHOT_COUNTS));
	hrtimer_forward_now(timer, ns_to_ktime(config->interval_ns));
	return HRTIMER_RESTART;
}

/* Whole intervals after enable, so that the CPUs' snapshots line up. */
static void start_here(void *unused)
{
	const struct config *config = config_current();
	u64 intervals = div64_u64(ktime_get_ns() - config->enabled_at, config->interval_ns) + 1;

	hrtimer_start(this_cpu_ptr(&timers),
		      ns_to_ktime(config->enabled_at + intervals * config->interval_ns),
		      HRTIMER_MODE_ABS_PINNED_HARD);
}

void snapshot_cpu_up(unsigned int cpu)
{
	if (!list_empty(&readers) && cpumask_test_cpu(cpu, &counters_cpus))
		smp_call_function_single(cpu, start_here, NULL, true);
}

void snapshot_cpu_down(unsigned int cpu)
{
	hrtimer_cancel(per_cpu_ptr(&timers, cpu));
}

void snapshot_add_reader(struct reader *reader)
{
	list_add_tail_rcu(&reader->snapshot_link, &readers);
	if (list_is_singular(&readers))
		on_each_cpu_mask(&counters_cpus, start_here, NULL, true);
}

void snapshot_remove_reader(struct reader *reader)
{
	unsigned int cpu;

	list_del_rcu(&reader->snapshot_link);
	if (list_empty(&readers))
		for_each_cpu(cpu, &counters_cpus)
			snapshot_cpu_down(cpu);
}

int snapshot_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		hrtimer_setup(per_cpu_ptr(&timers, cpu), take_snapshot, CLOCK_MONOTONIC,
			      HRTIMER_MODE_ABS_PINNED_HARD);
	return 0;
}
