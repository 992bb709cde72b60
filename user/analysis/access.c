// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "analysis/access.h"
#include "perfdata/ibs.h"
#include "pmubench_uapi.h"

/* The headers of Linux 6.1 lack some of these names. */
#define NUMBER_L2_BUFFER 0x5
#define NUMBER_UNCACHED 0x8
#define NUMBER_CXL 0x9
#define NUMBER_IO 0xa

static const char *const levels[LEVELS][2] = {
	[LEVEL_L1] = { "l1", "L1" },
	[LEVEL_L2] = { "l2", "L2" },
	[LEVEL_L3] = { "l3", "L3, or a core that shares it" },
	[LEVEL_SOME_CACHE] = { "some-cache", "Some cache" },
	[LEVEL_NEAR_CACHE] = { "near-cache", "Cache of a near CCX" },
	[LEVEL_FAR_CACHE] = { "far-cache", "Cache of a far CCX or socket" },
	[LEVEL_LOCAL_DRAM] = { "local-dram", "Local DRAM" },
	[LEVEL_REMOTE_DRAM] = { "remote-dram", "Remote DRAM" },
	[LEVEL_SLOW_MEMORY] = { "cxl", "CXL or persistent memory" },
	[LEVEL_FILL_BUFFER] = { "in-flight", "A miss already in flight" },
	[LEVEL_DEVICE] = { "device", "Device or uncached" },
	[LEVEL_MISS] = { "miss", "Missed, source not told" },
	[LEVEL_UNKNOWN] = { "unknown", "Not told" },
	[LEVEL_NO_ACCESS] = { "none", "No access" },
};

const char *level_key(enum level level)
{
	return levels[level][0];
}

const char *level_name(enum level level)
{
	return levels[level][1];
}

/* Kernels and CPUs differ in which of the two encodings of the level they fill in. */
static enum level level_of(union perf_mem_data_src source)
{
	const uint64_t remote_ram = PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2;
	const uint64_t remote_cache = PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2;
	unsigned int number = source.mem_lvl_num, flags = source.mem_lvl;

	if (flags & (PERF_MEM_LVL_LOC_RAM | remote_ram) || number == PERF_MEM_LVLNUM_RAM)
		return source.mem_remote || flags & remote_ram ? LEVEL_REMOTE_DRAM :
								 LEVEL_LOCAL_DRAM;
	if (number == PERF_MEM_LVLNUM_PMEM || number == NUMBER_CXL)
		return LEVEL_SLOW_MEMORY;
	if (flags & PERF_MEM_LVL_MISS && !(flags & PERF_MEM_LVL_HIT))
		return LEVEL_MISS;
	if (flags & PERF_MEM_LVL_LFB || number == PERF_MEM_LVLNUM_LFB || number == NUMBER_L2_BUFFER)
		return LEVEL_FILL_BUFFER;
	if (flags & (PERF_MEM_LVL_IO | PERF_MEM_LVL_UNC) || number == NUMBER_IO ||
	    number == NUMBER_UNCACHED)
		return LEVEL_DEVICE;
	/* Before Zen 4, one code stands for the L3 and for the other cores of the CCX. */
	if (flags & PERF_MEM_LVL_L3 && !source.mem_remote)
		return LEVEL_L3;
	if (flags & remote_cache || source.mem_remote)
		return source.mem_hops == PERF_MEM_HOPS_0 ? LEVEL_NEAR_CACHE : LEVEL_FAR_CACHE;
	if (number == PERF_MEM_LVLNUM_ANY_CACHE || number == PERF_MEM_LVLNUM_L4)
		return LEVEL_SOME_CACHE;
	if (flags & PERF_MEM_LVL_L1 || number == PERF_MEM_LVLNUM_L1)
		return LEVEL_L1;
	if (flags & PERF_MEM_LVL_L2 || number == PERF_MEM_LVLNUM_L2)
		return LEVEL_L2;
	return number == PERF_MEM_LVLNUM_L3 ? LEVEL_L3 : LEVEL_UNKNOWN;
}

static enum tlb_outcome tlb_of(unsigned int flags)
{
	const unsigned int both = PERF_MEM_TLB_L1 | PERF_MEM_TLB_L2;

	if (flags & PERF_MEM_TLB_MISS)
		return TLB_WALK;
	if (!(flags & PERF_MEM_TLB_HIT))
		return TLB_UNKNOWN;
	if ((flags & both) == PERF_MEM_TLB_L1)
		return TLB_L1_HIT;
	return (flags & both) == PERF_MEM_TLB_L2 ? TLB_L2_HIT : TLB_HIT;
}

static __attribute__((noinline)) struct access_kind classify(uint64_t data_source)
{
	union perf_mem_data_src source = { .val = data_source };
	enum level level = level_of(source);

	return (struct access_kind){
		.level = level,
		.tlb = tlb_of(source.mem_dtlb),
		.loads = source.mem_op & PERF_MEM_OP_LOAD,
		/* A locked load is half of an atomic change. */
		.stores =
			source.mem_op & PERF_MEM_OP_STORE || source.mem_lock & PERF_MEM_LOCK_LOCKED,
		.contended = source.mem_snoop & PERF_MEM_SNOOP_HITM,
	};
}

/* A recording has a few dozen data sources, in an order that no branch predictor learns. */
static inline struct access_kind kind_of(struct access_decoder *decoder, uint64_t data_source)
{
	size_t i = data_source * 0x9e3779b97f4a7c15 >> (64 - DECODER_MEMO_BITS);

	if (!data_source)
		return (struct access_kind){ .level = LEVEL_UNKNOWN };
	if (decoder->memo[i].data_source != data_source) {
		decoder->memo[i].data_source = data_source;
		decoder->memo[i].kind = classify(data_source);
	}
	return decoder->memo[i].kind;
}

static void take_decoded(struct sample *sample, const struct ibs_sample *ibs)
{
	sample->ip = ibs->ip;
	sample->address = ibs->address;
	sample->physical = ibs->physical;
	sample->data_source = ibs->data_source;
	sample->latency = ibs->latency;
}

/*
 * The registers say more than the fields that perf was asked for, or that its kernel decoded.
 * Our own recorder has decoded them already.
 */
static void decode_op(struct access_decoder *decoder, struct access *access)
{
	struct sample *sample = &access->sample;
	struct cursor raw = sample->raw;
	struct ibs_op_registers op;
	struct ibs_sample ibs;

	decoder->ibs.caps = cursor_u32(&raw);
	op.branch_target = 0;
	cursor_copy(&raw, &op, offsetof(struct ibs_op_registers, branch_target));
	if (!decoder->preamble->settings && ibs_decode_op(&decoder->ibs, &op, &ibs))
		take_decoded(sample, &ibs);
	access->kind = kind_of(decoder, sample->data_source);
	if (raw.overrun)
		return;
	if (!(op.data3 & (PMUBENCH_OP_LOAD | PMUBENCH_OP_STORE))) {
		access->kind.level = LEVEL_NO_ACCESS;
		return;
	}
	access->kind.stores = op.data3 & PMUBENCH_OP_STORE;
	/* A store that is not told as a hit has missed L2. */
	if (access->kind.level == LEVEL_UNKNOWN && !decoder->ibs.milan_errata)
		access->kind.level = LEVEL_MISS;
	/* Zen 3 does not tell the line's state, so any line from another node's cache may be. */
	access->kind.contended |=
		!decoder->ibs.has_hit_state && access->kind.level == LEVEL_FAR_CACHE;
	access->width = ibs_op_width(op.data3);
	access->tlb_cycles = access->kind.tlb >= TLB_L2_HIT ? ibs_op_refill_cycles(op.data3) : 0;
	sample->page_size = ibs_op_page_size(&decoder->ibs, op.data3);
}

static void decode_fetch(struct access_decoder *decoder, struct access *access)
{
	struct sample *sample = &access->sample;
	struct ibs_fetch_registers fetch = {};
	struct cursor raw = sample->raw;
	struct ibs_sample ibs;

	decoder->ibs.caps = cursor_u32(&raw);
	cursor_copy(&raw, &fetch, offsetof(struct ibs_fetch_registers, ctl_extended));
	if (ibs_decode_fetch(&decoder->ibs, &fetch, &ibs)) {
		take_decoded(sample, &ibs);
		sample->page_size = ibs_fetch_page_size(&decoder->ibs, fetch.ctl);
	}
	access->kind = kind_of(decoder, sample->data_source);
}

void access_decoder_begin(struct access_decoder *decoder, const struct preamble *preamble)
{
	*decoder = (struct access_decoder){ preamble,
					    .ibs = ibs_decoder(&preamble->machine.model, 0) };
}

static void locate(const struct machine *machine, struct access *access)
{
	uint8_t *level = &access->kind.level;
	bool known, is_dram = *level == LEVEL_LOCAL_DRAM || *level == LEVEL_REMOTE_DRAM;

	access->cpu_node = machine_cpu_node(machine, access->sample.cpu);
	access->memory_node = *level == LEVEL_NO_ACCESS ?
				      NODE_NO_ACCESS :
				      machine_memory_node(machine, access->sample.physical);
	known = access->memory_node < NODE_LIMIT && access->cpu_node < NODE_LIMIT;
	access->locality = known * (LOCALITY_LOCAL + (access->memory_node != access->cpu_node));
	/* The hardware's idea of a node need not be the kernel's. A branch here would be a guess.
	 */
	*level += (known & is_dram) *
		  (LEVEL_LOCAL_DRAM + (access->locality == LOCALITY_REMOTE) - *level);
}

bool access_decode(struct access_decoder *decoder, const struct record *record,
		   struct access *access)
{
	const struct sample *sample = &access->sample;
	const char *pmu = record->event->pmu;

	if (!sample_parse(record, &access->sample))
		return false;
	access->width = access->tlb_cycles = 0;
	if (sample->raw.left && !memcmp(pmu, IBS_OP_PMU, sizeof(IBS_OP_PMU)))
		decode_op(decoder, access);
	else if (sample->raw.left && !memcmp(pmu, IBS_FETCH_PMU, sizeof(IBS_FETCH_PMU)))
		decode_fetch(decoder, access);
	else
		access->kind = kind_of(decoder, sample->data_source);
	access->in_kernel = sample->ip ? sample->ip >> 63 :
					 (record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) ==
						 PERF_RECORD_MISC_KERNEL;
	locate(&decoder->preamble->machine, access);
	return true;
}
