// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "config.h"
#include "ibs.h"
#include "machine.h"
#include "processes.h"
#include "reader.h"
#include "sample.h"
#include "set.h"
#include "snapshot.h"

/* 40 ms at the highest rate, 270 ms at the default one. */
#define SAMPLE_RING_RECORDS	4096
#define SNAPSHOT_RING_RECORDS	128

static LIST_HEAD(followers);

static void wake(struct irq_work *work)
{
	wake_up_interruptible_all(&container_of(work, struct reader, wake)->wait);
}

struct reader *reader_create(bool privileged)
{
	struct reader *reader = kzalloc(sizeof(*reader), GFP_KERNEL_ACCOUNT);

	if (!reader)
		return NULL;
	reader->privileged = privileged;
	INIT_LIST_HEAD(&reader->follower_link);
	mutex_init(&reader->lock);
	init_irq_work(&reader->wake, wake);
	init_waitqueue_head(&reader->wait);
	return reader;
}

/* Settles which streams, with which settings; says whether they depend on the configuration. */
static int choose_streams(const struct reader *reader, struct pmubench_attach *request,
			  bool *follows, struct fault *fault)
{
	const struct config *config = config_current();
	bool own_settings = request->sampling.unit;
	u32 offered = 0;

	if (own_settings || (config && config->sampling.unit))
		offered |= PMUBENCH_STREAM_SAMPLES;
	if (config && config->event_count)
		offered |= PMUBENCH_STREAM_SNAPSHOTS;

	if (!request->streams && offered == PMUBENCH_STREAM_ALL && !reader->privileged &&
	    !own_settings)
		request->streams = PMUBENCH_STREAM_SNAPSHOTS;
	if (!request->streams)
		request->streams = offered;
	if ((request->streams & PMUBENCH_STREAM_SAMPLES) && !reader->privileged)
		return refuse(fault, -EACCES, "sampling needs root or CAP_PERFMON");
	if (!request->streams || (request->streams & ~offered))
		return refuse(fault, -ENODATA,
			      "not enabled: run 'pmubench-ctl enable' with --events or --ibs");

	*follows = !own_settings || (request->streams & PMUBENCH_STREAM_SNAPSHOTS);
	if (!(request->streams & PMUBENCH_STREAM_SAMPLES)) {
		if (own_settings || request->filter || request->pid)
			return refuse(fault, -EINVAL, "sampling settings without samples");
		return 0;
	}
	if (!own_settings)
		request->sampling = config->sampling;
	if (request->sampling.unit == PMUBENCH_UNIT_FETCH &&
	    (request->filter & PMUBENCH_MEMORY_ONLY))
		return refuse(fault, -EINVAL, "fetch samples are not memory operations");
	if (security_locked_down(LOCKDOWN_PERF))
		request->filter |= PMUBENCH_USER_ONLY | PMUBENCH_NO_PHYSICAL;
	return ibs_check(&request->sampling, fault);
}

static unsigned long ring_pages(unsigned long records)
{
	return (PMUBENCH_RING_BYTES(records) >> PAGE_SHIFT) * num_present_cpus();
}

static int choose_sizes(struct pmubench_attach *request, struct fault *fault)
{
	unsigned long most_pages = PMUBENCH_MAX_RING_BYTES >> PAGE_SHIFT;

	if (!request->ring_records) {
		request->ring_records = request->streams & PMUBENCH_STREAM_SAMPLES ?
					SAMPLE_RING_RECORDS : SNAPSHOT_RING_RECORDS;
		while (ring_pages(request->ring_records) > most_pages)
			request->ring_records /= 2;
	}
	if (!is_power_of_2(request->ring_records) ||
	    request->ring_records < PMUBENCH_MIN_RING_RECORDS)
		return refuse(fault, -EINVAL, "the ring size must be a power of two, from 32");
	if (ring_pages(request->ring_records) > most_pages)
		return refuse(fault, -ENOMEM, "the rings would take more than 1 GiB");
	if (request->watermark > request->ring_records / 2)
		return refuse(fault, -EINVAL, "the watermark is over half of the ring");
	request->watermark = request->watermark ?: 1;
	return 0;
}

/* Also undoes a failed acquire(). */
static void release(struct reader *reader)
{
	unsigned int cpu;

	if (reader->rings)
		for_each_possible_cpu(cpu)
			ring_free(per_cpu_ptr(reader->rings, cpu));
	free_percpu(reader->rings);
	reader->rings = NULL;
	quota_release(&reader->quota);
	processes_destroy(reader->processes);
	reader->processes = NULL;
	put_pid(reader->owner);
	reader->owner = NULL;
}

static int acquire(struct reader *reader, const struct pmubench_attach *request,
		   struct fault *fault)
{
	unsigned int cpu;
	int err = quota_charge(&reader->quota, ring_pages(request->ring_records),
			       reader->privileged, fault);

	if (err)
		return err;
	reader->streams = request->streams;
	reader->filter = request->filter;
	reader->watermark = request->watermark;
	/* A struct pid keeps its namespace alive. */
	reader->owner = get_task_pid(current, PIDTYPE_TGID);
	reader->pid_ns = ns_of_pid(reader->owner);

	if (request->pid) {
		struct task_struct *task = processes_find(request->pid);

		if (!task)
			return -ESRCH;
		reader->processes = processes_create();
		if (reader->processes)
			processes_add(reader->processes, task);
		put_task_struct(task);
		if (!reader->processes)
			return -ENOMEM;
	}

	reader->rings = alloc_percpu_gfp(struct ring, GFP_KERNEL_ACCOUNT);
	if (!reader->rings)
		return -ENOMEM;
	for_each_present_cpu(cpu) {
		err = ring_alloc(per_cpu_ptr(reader->rings, cpu), cpu, request->ring_records,
				 &reader->wake);
		if (err)
			return err;
	}
	return 0;
}

static void nothing(void *unused)
{
}

/* Writers run in NMIs and timers, so a CPU that answers an IPI has finished with its ring. */
static void wait_for_writers(struct reader *reader)
{
	on_each_cpu(nothing, NULL, true);
	irq_work_sync(&reader->wake);
}

static int join(struct reader *reader, struct pmubench_attach *request, struct fault *fault)
{
	if (reader->streams & PMUBENCH_STREAM_SAMPLES) {
		int err = ibs_add_reader(reader, &request->sampling, fault);

		if (err) {
			request->holder = sample_first_owner();
			wait_for_writers(reader);
			return err;
		}
	}
	if (reader->streams & PMUBENCH_STREAM_SNAPSHOTS)
		snapshot_add_reader(reader);
	return 0;
}

static int attach(struct reader *reader, struct pmubench_attach *request, struct fault *fault)
{
	bool follows;
	int err = choose_streams(reader, request, &follows, fault);

	if (!err)
		err = choose_sizes(request, fault);
	if (!err)
		err = acquire(reader, request, fault);
	if (!err)
		err = join(reader, request, fault);
	if (err) {
		release(reader);
		return err;
	}
	if (follows)
		list_add(&reader->follower_link, &followers);
	request->cpu_limit = nr_cpu_ids;
	request->ibs_caps = ibs_capabilities();
	/* Pairs with reader_is_attached(). */
	smp_store_release(&reader->attached, true);
	return 0;
}

int reader_attach(struct reader *reader, struct pmubench_attach *request, struct fault *fault)
{
	int err;

	if ((request->streams & ~PMUBENCH_STREAM_ALL) || (request->filter & ~PMUBENCH_FILTER_ALL) ||
	    memchr_inv(request->reserved, 0, sizeof(request->reserved)) ||
	    (!request->sampling.unit &&
	     memchr_inv(&request->sampling, 0, sizeof(request->sampling))))
		return refuse(fault, -EINVAL, "an unknown flag, or a field that must be zero");

	machine_lock();
	err = reader->attached ? -EISCONN : attach(reader, request, fault);
	machine_unlock();
	return err;
}

static void end(struct reader *reader)
{
	unsigned int cpu;

	if (!reader->attached || reader->ended)
		return;
	list_del_init(&reader->follower_link);
	if (reader->streams & PMUBENCH_STREAM_SAMPLES)
		ibs_remove_reader(reader);
	if (reader->streams & PMUBENCH_STREAM_SNAPSHOTS)
		snapshot_remove_reader(reader);
	wait_for_writers(reader);
	for_each_possible_cpu(cpu)
		ring_finish(per_cpu_ptr(reader->rings, cpu));

	/* Pairs with reader_has_ended(). */
	smp_store_release(&reader->ended, true);
	wake_up_interruptible_all(&reader->wait);
}

void reader_stop(struct reader *reader)
{
	machine_lock();
	end(reader);
	machine_unlock();
}

void readers_end_followers(void)
{
	while (!list_empty(&followers))
		end(list_first_entry(&followers, struct reader, follower_link));
}

void reader_destroy(struct reader *reader)
{
	set_destroy(reader->set);
	if (reader->attached)
		reader_stop(reader);
	/* ring_finish() may have queued it again. */
	irq_work_sync(&reader->wake);
	release(reader);
	kfree(reader);
}

long reader_copy_out(struct reader *reader, struct pmubench_record __user *to, unsigned long most)
{
	unsigned int turns = num_possible_cpus();
	long copied = 0, done = 0;

	if (mutex_lock_interruptible(&reader->lock))
		return -ERESTARTSYS;
	/* The next call goes on with the next CPU, so that a small buffer starves none. */
	while (turns-- && done < most) {
		unsigned int cpu = cpumask_next(reader->last_cpu, cpu_possible_mask);

		reader->last_cpu = cpu < nr_cpu_ids ? cpu : cpumask_first(cpu_possible_mask);
		copied = ring_copy_out(per_cpu_ptr(reader->rings, reader->last_cpu), to + done,
				       most - done);
		if (copied < 0)
			break;
		done += copied;
	}
	mutex_unlock(&reader->lock);
	return done ?: copied;
}

bool reader_is_ready(const struct reader *reader)
{
	unsigned long least = reader_has_ended(reader) ? 1 : reader->watermark;
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (ring_fill(per_cpu_ptr(reader->rings, cpu)) >= least)
			return true;
	return false;
}

int reader_stats(const struct reader *reader, struct pmubench_stats *stats)
{
	struct pmubench_stats sum = { .cpu = stats->cpu };
	unsigned int cpu;

	if (stats->reserved || stats->cpu < PMUBENCH_ALL_CPUS || stats->cpu >= (int)nr_cpu_ids)
		return -EINVAL;
	for_each_possible_cpu(cpu) {
		const struct pmubench_stats *part = &per_cpu_ptr(reader->rings, cpu)->stats;

		if (sum.cpu != PMUBENCH_ALL_CPUS && sum.cpu != cpu)
			continue;
		sum.taken += READ_ONCE(part->taken);
		sum.kept += READ_ONCE(part->kept);
		sum.filtered += READ_ONCE(part->filtered);
		sum.lost += READ_ONCE(part->lost);
		sum.restarts += READ_ONCE(part->restarts);
		sum.throttles += READ_ONCE(part->throttles);
		sum.last_sample_ns = max(sum.last_sample_ns, READ_ONCE(part->last_sample_ns));
	}
	*stats = sum;
	return 0;
}
