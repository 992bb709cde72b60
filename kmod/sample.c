// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Reading an MSR is the dearest step of a sample, so each is read only if its valid bit is set,
 * and only once some reader's filter cannot decide without it.
 */
#include <linux/mem_encrypt.h>
#include <linux/pid_namespace.h>
#include <linux/rculist.h>

#include "compat.h"
#include "ibs_registers.h"
#include "processes.h"
#include "reader.h"
#include "sample.h"

/* How far the registers have been read. */
enum stage { STAGE_NONE, STAGE_KIND, STAGE_RIP, STAGE_ALL };

struct sample {
	enum stage stage;
	bool user;	/* holds no kernel address; known at STAGE_ALL */
	u64 physical;	/* kept aside, as a reader may not be shown it */
	struct pmubench_record record;
};

static LIST_HEAD(readers);

void sample_add_reader(struct reader *reader)
{
	list_add_tail_rcu(&reader->sample_link, &readers);
}

void sample_remove_reader(struct reader *reader)
{
	list_del_rcu(&reader->sample_link);
}

unsigned int sample_reader_count(void)
{
	struct reader *reader;
	unsigned int count = 0;

	list_for_each_entry(reader, &readers, sample_link)
		count++;
	return count;
}

pid_t sample_first_owner(void)
{
	struct reader *reader = list_first_entry_or_null(&readers, struct reader, sample_link);

	return reader ? pid_vnr(reader->owner) : 0;
}

static bool is_user(u64 address)
{
	return address < TASK_SIZE_MAX;
}

static bool accesses_memory(const struct pmubench_op *op)
{
	return op->data3 & (PMUBENCH_OP_LOAD | PMUBENCH_OP_STORE);
}

static void read_rest_of_op(struct sample *sample)
{
	struct pmubench_op *op = &sample->record.op;

	op->data = __rdmsr(OP_DATA);
	if (op->data & PMUBENCH_OP_RIP_INVALID)
		op->rip = 0;
	if (op->data & PMUBENCH_OP_BRANCH)
		op->branch_target = __rdmsr(OP_BRANCH_TARGET);

	if (accesses_memory(op)) {
		if (op->data3 & PMUBENCH_OP_LINEAR_VALID)
			op->linear = __rdmsr(OP_LINEAR);
		if (op->data3 & PMUBENCH_OP_PHYSICAL_VALID)
			sample->physical = __sme_clr(__rdmsr(OP_PHYSICAL));
	}
	if ((op->data3 & PMUBENCH_OP_LOAD) &&
	    (op->data3 & (PMUBENCH_OP_L1_MISS | PMUBENCH_OP_UNCACHED)))
		op->data2 = __rdmsr(OP_DATA2);

	/* A user instruction can lead to a kernel address: a system call, a descriptor table. */
	sample->user = !(op->data & PMUBENCH_OP_RIP_INVALID) &&
		       is_user(max3(op->rip, op->linear, op->branch_target));
}

/* The NMI comes late, so the mode is judged by the sample's addresses, not by pt_regs. */
static bool wants_op(struct sample *sample, u32 filter, unsigned int min_latency)
{
	struct pmubench_op *op = &sample->record.op;

	if (sample->stage < STAGE_KIND) {
		op->data3 = __rdmsr(OP_DATA3);
		sample->stage = STAGE_KIND;
	}
	if ((filter & PMUBENCH_MEMORY_ONLY) && !accesses_memory(op))
		return false;
	/* The hardware's filter lets some others through. */
	if (min_latency && !((op->data3 & PMUBENCH_OP_LOAD) && (op->data3 & PMUBENCH_OP_L1_MISS) &&
			     PMUBENCH_OP_MISS_LATENCY(op->data3) >= min_latency))
		return false;

	if (sample->stage < STAGE_RIP) {
		op->rip = __rdmsr(OP_RIP);
		sample->stage = STAGE_RIP;
	}
	if ((filter & PMUBENCH_USER_ONLY) && !is_user(op->rip))
		return false;

	if (sample->stage < STAGE_ALL) {
		read_rest_of_op(sample);
		sample->stage = STAGE_ALL;
	}
	op->physical = filter & PMUBENCH_NO_PHYSICAL ? 0 : sample->physical;
	return sample->user || !(filter & PMUBENCH_USER_ONLY);
}

static bool wants_fetch(struct sample *sample, u32 filter)
{
	struct pmubench_fetch *fetch = &sample->record.fetch;

	if (sample->stage < STAGE_RIP) {
		fetch->linear = __rdmsr(FETCH_LINEAR);
		sample->stage = STAGE_RIP;
	}
	if ((filter & PMUBENCH_USER_ONLY) && !is_user(fetch->linear))
		return false;

	if (sample->stage < STAGE_ALL) {
		if (fetch->ctl & PMUBENCH_FETCH_PHYSICAL_VALID)
			sample->physical = __sme_clr(__rdmsr(FETCH_PHYSICAL));
		fetch->ctl_extended = __rdmsr(FETCH_CTL_EXTENDED);
		sample->stage = STAGE_ALL;
	}
	fetch->physical = filter & PMUBENCH_NO_PHYSICAL ? 0 : sample->physical;
	return true;
}

static __always_inline void describe_task(struct pmubench_task *task, struct pid_namespace *ns)
{
	if (likely(ns == &init_pid_ns)) {
		task->pid = current->tgid;
		task->tid = current->pid;
	} else {
		task->pid = task_tgid_nr_ns(current, ns);
		task->tid = task_pid_nr_ns(current, ns);
	}
	/* Without task_lock, which an NMI cannot take: a rename may tear the name. */
	memcpy(task->name, current->comm, sizeof(task->name));
	task->name[sizeof(task->name) - 1] = '\0';
}

static void lose(struct ring *ring)
{
	ring->stats.lost++;
	local_inc(&ring->lost_samples);
}

static __always_inline void keep(struct reader *reader, struct ring *ring,
				 struct pmubench_record *record)
{
	if (!record->time_ns) {
		record->cpu = smp_processor_id();
		record->time_ns = ktime_get_mono_fast_ns();
	}
	/* Fetch records begin in the same way. */
	describe_task(&record->op.task, reader->pid_ns);

	if (ring_write_nmi(ring, record)) {
		ring->stats.kept++;
		ring->stats.last_sample_ns = record->time_ns;
	} else {
		lose(ring);
	}
}

static __always_inline void take(enum pmubench_record_type type, u64 ctl, unsigned int min_latency)
{
	struct reader *reader;
	struct sample sample;

	memset(&sample, 0, sizeof(sample));
	sample.record.type = type;
	sample.record.op.ctl = ctl;

	list_for_each_entry_rcu(reader, &readers, sample_link) {
		struct ring *ring = this_cpu_ptr(reader->rings);

		ring->stats.taken++;
		/* A guest's addresses would be taken for those of the thread that runs it. */
		if (!(current->flags & PF_VCPU) &&
		    (!reader->processes || processes_contain(reader->processes, current)) &&
		    (type == PMUBENCH_RECORD_OP ? wants_op(&sample, reader->filter, min_latency) :
						  wants_fetch(&sample, reader->filter)))
			keep(reader, ring, &sample.record);
		else
			ring->stats.filtered++;
	}
}

void sample_take_op(u64 ctl, unsigned int min_latency)
{
	take(PMUBENCH_RECORD_OP, ctl, min_latency);
}

void sample_take_fetch(u64 ctl)
{
	static_assert(offsetof(struct pmubench_fetch, ctl) == offsetof(struct pmubench_op, ctl));
	take(PMUBENCH_RECORD_FETCH, ctl, 0);
}

void sample_count(enum sample_incident incident)
{
	struct reader *reader;

	rcu_read_lock();
	list_for_each_entry_rcu(reader, &readers, sample_link) {
		struct ring *ring = this_cpu_ptr(reader->rings);

		switch (incident) {
		case SAMPLE_FILTERED:
			ring->stats.taken++;
			ring->stats.filtered++;
			break;
		case SAMPLE_LOST:
			ring->stats.taken++;
			lose(ring);
			break;
		case SAMPLE_RESTART:
			ring->stats.restarts++;
			break;
		case SAMPLE_THROTTLE:
			ring->stats.throttles++;
			break;
		}
	}
	rcu_read_unlock();
}

void sample_flush(void)
{
	struct reader *reader;

	rcu_read_lock();
	list_for_each_entry_rcu(reader, &readers, sample_link) {
		ring_report_losses(this_cpu_ptr(reader->rings));
		reader_wake_if_due(reader);
	}
	rcu_read_unlock();
}
