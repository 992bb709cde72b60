// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "record/ibs_record.h"

/* A sample of IBS_SAMPLE_TYPE is a head, the registers and a tail. */
struct head {
	struct perf_event_header header;
	uint64_t ip;
	uint32_t pid, tid;
	uint64_t time, address;
	uint64_t cpu, period;
	uint32_t raw_size, caps;
};

struct tail {
	uint64_t weight, data_source, physical;
};

static uint16_t mode_of(uint64_t ip)
{
	if (!ip)
		return PERF_RECORD_MISC_CPUMODE_UNKNOWN;
	return PERF_RECORD_MISC_EXACT_IP |
	       (ip >> 63 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
}

/* Inlined, so that the registers are copied with a constant size. */
static inline __attribute__((always_inline)) void
write_sample(struct writer *writer, const struct pmubench_record *record, uint32_t caps,
	     const struct ibs_sample *sample, const void *registers, size_t size)
{
	size_t total = sizeof(struct head) + size + sizeof(struct tail);
	struct head *head = writer_reserve(writer, total);
	struct tail *tail = mempcpy(head + 1, registers, size);

	*head = (struct head){
		.header = { PERF_RECORD_SAMPLE, mode_of(sample->ip), total },
		.ip = sample->ip,
		.pid = record->op.task.pid,
		.tid = record->op.task.tid,
		.time = record->time_ns,
		.address = sample->address,
		.cpu = record->cpu,
		.period = sample->period,
		.raw_size = sizeof(caps) + size,
		.caps = caps,
	};
	*tail = (struct tail){ sample->latency | (uint64_t)sample->tag_to_retire << 32,
			       sample->data_source, sample->physical };
}

bool ibs_record_write(struct writer *writer, const struct ibs_decoder *decoder,
		      const struct pmubench_record *record)
{
	const struct pmubench_fetch *fetch = &record->fetch;
	const struct pmubench_op *op = &record->op;
	struct ibs_sample sample;

	if (record->type == PMUBENCH_RECORD_OP) {
		struct ibs_op_registers registers = { op->ctl,	    op->rip,	      op->data,
						      op->data2,    op->data3,	      op->linear,
						      op->physical, op->branch_target };

		if (!ibs_decode_op(decoder, &registers, &sample))
			return false;
		write_sample(writer, record, decoder->caps, &sample, &registers, sizeof(registers));
	} else {
		struct ibs_fetch_registers registers = { fetch->ctl, fetch->linear, fetch->physical,
							 fetch->ctl_extended };

		if (!ibs_decode_fetch(decoder, &registers, &sample))
			return false;
		write_sample(writer, record, decoder->caps, &sample, &registers, sizeof(registers));
	}
	return true;
}
