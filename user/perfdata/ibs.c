// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The fields are those of AMD's Processor Programming References. An op's data source is encoded
 * as Linux encodes it (arch/x86/events/amd/ibs.c), so that perf reads our samples like its own.
 */
#include "perfdata/ibs.h"
#include "pmubench_uapi.h"

#define OP_VALID BIT(18)

#define DATA2_REMOTE_NODE BIT(4)
#define DATA2_NOT_MODIFIED BIT(5)

#define DATA3_L1_TLB_MISS BIT(2)
#define DATA3_L2_TLB_MISS BIT(3)
#define DATA3_2M_PAGE (BIT(4) | BIT(6)) /* in the L1 or the L2 TLB */
#define DATA3_1G_PAGE (BIT(5) | BIT(19))
#define DATA3_LOCKED BIT(15)
#define DATA3_JOINED_MISS BIT(16)
#define DATA3_L2_MISS BIT(20)
#define DATA3_PREFETCH BIT(21)

#define FETCH_VALID BIT(49)
#define FETCH_COMPLETE BIT(50)
#define FETCH_L1_MISS BIT(51)
#define FETCH_L1_TLB_MISS BIT(55)
#define FETCH_L2_TLB_MISS BIT(56)
#define FETCH_L2_MISS BIT(58)
#define FETCH_L3_MISS BIT(61)

#define SOURCE_IO 7

#define HIT(level) (PERF_MEM_S(LVL, level) | PERF_MEM_S(LVL, HIT))
#define LEVEL(number) ((uint64_t)(number) << PERF_MEM_LVLNUM_SHIFT)
#define NAMED(level) (HIT(level) | PERF_MEM_S(LVLNUM, level))
#define AWAY(hops) (PERF_MEM_S(REMOTE, REMOTE) | PERF_MEM_S(HOPS, hops))
#define NO_LEVEL (PERF_MEM_S(LVL, NA) | PERF_MEM_S(LVLNUM, NA))
#define NO_DETAIL (PERF_MEM_S(SNOOP, NA) | PERF_MEM_S(LOCK, NA))

/* Numbers, because the headers of Linux 6.1 lack these names. */
#define UNCACHED (HIT(UNC) | LEVEL(0x8))
#define CXL LEVEL(0x9)
#define DEVICE (HIT(IO) | LEVEL(0xa))

#define ANY_CACHE PERF_MEM_S(LVLNUM, ANY_CACHE)
#define RAM PERF_MEM_S(LVLNUM, RAM)
#define PMEM PERF_MEM_S(LVLNUM, PMEM)

struct data_source {
	uint64_t level;
	uint64_t remote_level; /* where the remote-node bit applies */
	bool has_hit_state;
};

static const struct data_source zen2_sources[8] = {
	[2] = { HIT(L3) | PERF_MEM_S(LVL, REM_CCE1) | ANY_CACHE | PERF_MEM_S(HOPS, 0), 0, true },
	[3] = { HIT(LOC_RAM) | RAM, HIT(REM_RAM1) | RAM | AWAY(1), false },
	[4] = { HIT(REM_CCE2) | ANY_CACHE | AWAY(1), 0, false },
	[SOURCE_IO] = { DEVICE, 0, false },
};

static const struct data_source zen4_sources[32] = {
	[1] = { NAMED(L3), 0, true },
	[2] = { HIT(REM_CCE1) | ANY_CACHE | AWAY(0), 0, true },
	[3] = { HIT(LOC_RAM) | RAM, HIT(REM_RAM1) | RAM | AWAY(1), false },
	[5] = { HIT(REM_CCE2) | ANY_CACHE | AWAY(1), 0, true },
	[6] = { PMEM, PMEM | AWAY(1), false },
	[SOURCE_IO] = { DEVICE, 0, false },
	[8] = { CXL, CXL | AWAY(1), false },
};

struct ibs_decoder ibs_decoder(const struct cpu_model *cpu, uint32_t caps)
{
	return (struct ibs_decoder){
		.caps = caps,
		.milan_errata = cpu->family == 0x19 && cpu->model <= 0xf,
		.has_hit_state = cpu_model_zen(cpu) != 3,
	};
}

/* Where an access that missed L1, or was uncached, was served, and in what state the line was. */
static uint64_t decode_miss(const struct ibs_decoder *decoder, uint64_t data2, uint64_t data3)
{
	const uint64_t no_snoop = PERF_MEM_S(SNOOP, NA);
	bool erratum_1293 = decoder->milan_errata && data3 & (DATA3_JOINED_MISS | DATA3_PREFETCH);
	bool zen4 = decoder->caps & IBS_CAP_ZEN4;
	const struct data_source *source;
	unsigned int code = 0;

	if (data3 & PMUBENCH_OP_LOAD && !erratum_1293)
		code = bits(data2, 2, 0) | (zen4 ? bits(data2, 7, 6) << 3 : 0);
	source = zen4 ? &zen4_sources[code] : &zen2_sources[code];

	/* The miss bits mean nothing for uncached memory. */
	if (data3 & PMUBENCH_OP_UNCACHED)
		return (code == SOURCE_IO ? DEVICE : UNCACHED) | no_snoop;
	if (!(data3 & DATA3_L2_MISS) && !erratum_1293)
		return NAMED(L2) | no_snoop;
	if (!source->level)
		return (data3 & DATA3_JOINED_MISS ? NAMED(LFB) : NO_LEVEL) | no_snoop;
	if (source->remote_level && data2 & DATA2_REMOTE_NODE)
		return source->remote_level | no_snoop;
	if (source->has_hit_state && decoder->has_hit_state && !(data2 & DATA2_NOT_MODIFIED))
		return source->level | PERF_MEM_S(SNOOP, HITM);
	return source->level | no_snoop;
}

static uint64_t decode_tlb(bool valid, bool l1_miss, bool l2_miss)
{
	if (!valid)
		return PERF_MEM_S(TLB, NA);
	if (!l1_miss)
		return PERF_MEM_S(TLB, L1) | PERF_MEM_S(TLB, HIT);
	return PERF_MEM_S(TLB, L2) | (l2_miss ? PERF_MEM_S(TLB, MISS) : PERF_MEM_S(TLB, HIT));
}

static uint64_t decode_access(const struct ibs_decoder *decoder, uint64_t data2, uint64_t data3)
{
	uint64_t tlb_valid = decoder->caps & IBS_CAP_PAGE_SIZE ? PMUBENCH_OP_PHYSICAL_VALID :
								 PMUBENCH_OP_LINEAR_VALID;
	uint64_t source = data3 & PMUBENCH_OP_LOAD ? PERF_MEM_S(OP, LOAD) : PERF_MEM_S(OP, STORE);

	if (data3 & (PMUBENCH_OP_L1_MISS | PMUBENCH_OP_UNCACHED))
		source |= decode_miss(decoder, data2, data3);
	else
		source |= NAMED(L1) | PERF_MEM_S(SNOOP, NA);
	source |= data3 & DATA3_LOCKED ? PERF_MEM_S(LOCK, LOCKED) : PERF_MEM_S(LOCK, NA);
	return source |
	       decode_tlb(data3 & tlb_valid, data3 & DATA3_L1_TLB_MISS, data3 & DATA3_L2_TLB_MISS);
}

bool ibs_decode_op(const struct ibs_decoder *decoder, const struct ibs_op_registers *op,
		   struct ibs_sample *sample)
{
	const uint64_t timed = PMUBENCH_OP_LOAD | PMUBENCH_OP_L1_MISS;
	bool no_rip = decoder->caps & IBS_CAP_RIP_INVALID && op->data & PMUBENCH_OP_RIP_INVALID;
	uint64_t data3 = op->data3;

	*sample = (struct ibs_sample){
		.ip = no_rip ? 0 : op->rip,
		.period = bits(op->ctl, 15, 0) << 4 | bits(op->ctl, 26, 20) << 20,
		.tag_to_retire = bits(op->data, 31, 16),
		.data_source = PERF_MEM_S(OP, NA) | NO_LEVEL | NO_DETAIL | PERF_MEM_S(TLB, NA),
	};
	if (data3 & (PMUBENCH_OP_LOAD | PMUBENCH_OP_STORE)) {
		sample->data_source = decode_access(decoder, op->data2, data3);
		sample->address = data3 & PMUBENCH_OP_LINEAR_VALID ? op->linear : 0;
		sample->physical = data3 & PMUBENCH_OP_PHYSICAL_VALID ? op->physical : 0;
		sample->width = ibs_op_width(data3);
	}
	if ((data3 & (timed | PMUBENCH_OP_UNCACHED | DATA3_PREFETCH)) == timed)
		sample->latency = PMUBENCH_OP_MISS_LATENCY(data3);
	return op->ctl & OP_VALID;
}

static const uint64_t page_sizes[] = { BIT(12), BIT(21), BIT(30), 0 };

uint64_t ibs_op_page_size(const struct ibs_decoder *decoder, uint64_t data3)
{
	if (!(data3 & PMUBENCH_OP_PHYSICAL_VALID))
		return 0;
	if (decoder->caps & IBS_CAP_PAGE_SIZE)
		return page_sizes[bits(data3, 5, 4)];
	return page_sizes[data3 & DATA3_1G_PAGE ? 2 : !!(data3 & DATA3_2M_PAGE)];
}

uint64_t ibs_fetch_page_size(const struct ibs_decoder *decoder, uint64_t ctl)
{
	static const uint64_t erratum_1347[] = { BIT(12), BIT(14), BIT(21), BIT(30) };

	if (!(ctl & PMUBENCH_FETCH_PHYSICAL_VALID))
		return 0;
	return (decoder->milan_errata ? erratum_1347 : page_sizes)[bits(ctl, 54, 53)];
}

static uint64_t decode_fetch_level(const struct ibs_decoder *decoder, uint64_t ctl)
{
	if (!(ctl & FETCH_COMPLETE))
		return NO_LEVEL;
	/* Erratum 1238: the L1 bit means nothing, which leaves "L1 or L2". */
	if (decoder->milan_errata && !(ctl & FETCH_L2_MISS))
		return HIT(L1) | PERF_MEM_S(LVL, L2) | ANY_CACHE;
	if (!decoder->milan_errata && !(ctl & FETCH_L1_MISS))
		return NAMED(L1);
	if (!(ctl & FETCH_L2_MISS))
		return NAMED(L2);
	if (!(decoder->caps & IBS_CAP_ZEN4))
		return PERF_MEM_S(LVL, L2) | PERF_MEM_S(LVL, MISS) | PERF_MEM_S(LVLNUM, L2);
	if (!(ctl & FETCH_L3_MISS))
		return NAMED(L3);
	return PERF_MEM_S(LVL, L3) | PERF_MEM_S(LVL, MISS) | PERF_MEM_S(LVLNUM, L3);
}

bool ibs_decode_fetch(const struct ibs_decoder *decoder, const struct ibs_fetch_registers *fetch,
		      struct ibs_sample *sample)
{
	uint64_t ctl = fetch->ctl;
	bool translated = ctl & PMUBENCH_FETCH_PHYSICAL_VALID;

	*sample = (struct ibs_sample){
		.ip = fetch->linear,
		.address = fetch->linear,
		.physical = translated ? fetch->physical : 0,
		.period = bits(ctl, 15, 0) << 4,
		.latency = PMUBENCH_FETCH_LATENCY(ctl),
		.data_source =
			PERF_MEM_S(OP, EXEC) | decode_fetch_level(decoder, ctl) | NO_DETAIL |
			decode_tlb(translated, ctl & FETCH_L1_TLB_MISS, ctl & FETCH_L2_TLB_MISS),
	};
	/* Erratum 1197: a sample at address 0 is none. */
	return ctl & FETCH_VALID && (fetch->linear || !decoder->milan_errata);
}
