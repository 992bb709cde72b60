// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "record/ibs_record.h"

/* A sample of IBS_SAMPLE_TYPE is a head, the registers and a tail. */
struct head {
	struct perf_event_header header;
	uint64_t ip;
	uint32_t pid, tid;
	uint64_t time, address;
	uint64_t cpu;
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

/* The module's records hold the registers in perf's order, so that one copy moves them. */
_Static_assert(sizeof(struct pmubench_op) - offsetof(struct pmubench_op, ctl) ==
		       sizeof(struct ibs_op_registers),
	       "op");
_Static_assert(sizeof(struct pmubench_fetch) - offsetof(struct pmubench_fetch, ctl) ==
		       sizeof(struct ibs_fetch_registers),
	       "fetch");

/* Inlined, so that each kind is written with constant sizes. */
static inline __attribute__((always_inline)) bool write_sample(struct writer *writer,
							       const struct ibs_decoder *decoder,
							       const struct pmubench_record *record,
							       bool is_op)
{
	size_t size = is_op ? sizeof(struct ibs_op_registers) : sizeof(struct ibs_fetch_registers);
	size_t total = sizeof(struct head) + size + sizeof(struct tail);
	struct head *head = writer_reserve(writer, total);
	void *registers = head + 1;
	struct tail *tail = mempcpy(
		registers, (const char *)record + offsetof(struct pmubench_record, op.ctl), size);
	struct ibs_sample sample;

	if (!(is_op ? ibs_decode_op(decoder, registers, &sample) :
		      ibs_decode_fetch(decoder, registers, &sample))) {
		writer_unreserve(writer, total);
		return false;
	}
	*head = (struct head){
		.header = { PERF_RECORD_SAMPLE, mode_of(sample.ip), total },
		.ip = sample.ip,
		.pid = record->op.task.pid,
		.tid = record->op.task.tid,
		.time = record->time_ns,
		.address = sample.address,
		.cpu = record->cpu,
		.raw_size = sizeof(decoder->caps) + size,
		.caps = decoder->caps,
	};
	*tail = (struct tail){ sample.latency | (uint64_t)sample.tag_to_retire << 32,
			       sample.data_source, sample.physical };
	return true;
}

bool ibs_record_write(struct writer *writer, const struct ibs_decoder *decoder,
		      const struct pmubench_record *record)
{
	if (record->type == PMUBENCH_RECORD_OP)
		return write_sample(writer, decoder, record, true);
	return write_sample(writer, decoder, record, false);
}
