// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "analysis/access.h"
#include "perfdata/ibs.h"

#define LEVEL_CXL 0x9

/* The registers say more than the fields that perf was asked for, or that its kernel decoded. */
static void decode_registers(const struct machine *machine, const struct file_event *event,
			     struct access *access)
{
	struct sample *sample = &access->sample;
	struct cursor raw = sample->raw;
	struct ibs_decoder decoder = ibs_decoder(&machine->model, cursor_u32(&raw));
	struct ibs_fetch_registers fetch = {};
	struct ibs_op_registers op = {};
	struct ibs_sample ibs;

	if (!strcmp(event->pmu, IBS_OP_PMU)) {
		cursor_copy(&raw, &op, offsetof(struct ibs_op_registers, branch_target));
		if (!ibs_decode_op(&decoder, &op, &ibs))
			return;
	} else if (!strcmp(event->pmu, IBS_FETCH_PMU)) {
		cursor_copy(&raw, &fetch, offsetof(struct ibs_fetch_registers, ctl_extended));
		if (!ibs_decode_fetch(&decoder, &fetch, &ibs))
			return;
	} else {
		return;
	}
	sample->ip = ibs.ip;
	sample->address = ibs.address;
	sample->physical = ibs.physical;
	sample->data_source = ibs.data_source;
	sample->latency = ibs.latency;
}

/* Kernels and CPUs differ in which of the two encodings of the level they fill in. */
static enum served_by served_by(const struct access *access)
{
	const uint64_t caches = PERF_MEM_LVL_L1 | PERF_MEM_LVL_L2 | PERF_MEM_LVL_L3 |
				PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2;
	const uint64_t remote_ram = PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2;
	union perf_mem_data_src source = { .val = access->sample.data_source };
	unsigned int number = source.mem_lvl_num;
	bool remote = source.mem_remote || source.mem_lvl & remote_ram;

	if (source.mem_lvl & (PERF_MEM_LVL_LOC_RAM | remote_ram) || number == PERF_MEM_LVLNUM_RAM ||
	    number == PERF_MEM_LVLNUM_PMEM || number == LEVEL_CXL) {
		/* The hardware's idea of a node need not be the kernel's. */
		if (access->memory_node < NODE_LIMIT && access->cpu_node < NODE_LIMIT)
			remote = access->memory_node != access->cpu_node;
		return remote ? SERVED_REMOTE_DRAM : SERVED_LOCAL_DRAM;
	}
	if (source.mem_lvl & PERF_MEM_LVL_MISS)
		return SERVED_UNKNOWN;
	if (source.mem_lvl & caches || number == PERF_MEM_LVLNUM_ANY_CACHE ||
	    (number >= PERF_MEM_LVLNUM_L1 && number <= PERF_MEM_LVLNUM_L4))
		return SERVED_CACHE;
	return SERVED_UNKNOWN;
}

static bool is_no_access(const struct file_event *event, const struct sample *sample)
{
	return sample->data_source & PERF_MEM_S(OP, NA) && !sample->address &&
	       !strcmp(event->pmu, IBS_OP_PMU) &&
	       /* Before 6.1 the kernel said that of every op. */
	       sample->raw.left;
}

bool access_decode(const struct preamble *preamble, const struct record *record,
		   struct access *access)
{
	const struct machine *machine = &preamble->machine;
	const struct sample *sample = &access->sample;

	if (!sample_parse(record, &access->sample))
		return false;
	if (sample->raw.left)
		decode_registers(machine, record->event, access);
	access->time = record->time;
	access->cpu_node = machine_cpu_node(machine, sample->cpu);
	access->memory_node = is_no_access(record->event, sample) ?
				      NODE_NO_ACCESS :
				      machine_memory_node(machine, sample->physical);
	access->served_by = served_by(access);
	return true;
}
