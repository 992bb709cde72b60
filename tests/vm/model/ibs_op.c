// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* IBS op sampling: the count, the filters, and a retired op in each generation's encoding. */
#include "qemu/osdep.h"
#include "pmu.h"

#define CTL_PERIOD_LOW BITS(15, 0)
#define CTL_L3_MISS_ONLY BIT_ULL(16)
#define CTL_ENABLE BIT_ULL(17)
#define CTL_VALID BIT_ULL(18)
#define CTL_COUNT_OPS BIT_ULL(19)
#define CTL_PERIOD_HIGH BITS(26, 20)
#define CTL_COUNT_LOW BITS(51, 32)
#define CTL_COUNT_HIGH BITS(58, 52)
#define CTL_LATENCY BITS(62, 59)
#define CTL_LATENCY_FILTER BIT_ULL(63)

#define DATA_RETURN BIT_ULL(34)
#define DATA_TAKEN BIT_ULL(35)
#define DATA_MISPREDICTED BIT_ULL(36)
#define DATA_BRANCH BIT_ULL(37)
#define DATA_RIP_INVALID BIT_ULL(38)
#define DATA_MICROCODE BIT_ULL(40)

#define DATA2_REMOTE BIT(4)
#define DATA2_NOT_MODIFIED BIT(5)

#define DATA3_LOAD BIT_ULL(0)
#define DATA3_STORE BIT_ULL(1)
#define DATA3_L1_TLB_MISS BIT_ULL(2)
#define DATA3_L2_TLB_MISS BIT_ULL(3)
#define DATA3_L1_TLB_2M BIT_ULL(4)
#define DATA3_L1_TLB_1G BIT_ULL(5)
#define DATA3_L2_TLB_2M BIT_ULL(6)
#define DATA3_DC_MISS BIT_ULL(7)
#define DATA3_MISALIGNED BIT_ULL(8)
#define DATA3_UNCACHED BIT_ULL(14)
#define DATA3_LOCKED BIT_ULL(15)
#define DATA3_LINEAR_VALID BIT_ULL(17)
#define DATA3_PHYSICAL_VALID BIT_ULL(18)
#define DATA3_L2_TLB_1G BIT_ULL(19)
#define DATA3_L2_MISS BIT_ULL(20)

#define LATENCY_STEP 128
#define PIPELINE_CYCLES 8
#define RETIRE_CYCLES 2

/* DATA2 of a load that missed L2. Real DRAM samples have the hit state set, to no purpose. */
static const struct {
	uint8_t before_zen4, zen4;
} data_sources[SOURCES] = {
	[SOURCE_L3] = { 2 | DATA2_NOT_MODIFIED, 1 | DATA2_NOT_MODIFIED },
	[SOURCE_PEER_CACHE] = { 2, 1 },
	[SOURCE_DRAM] = { 3 | DATA2_NOT_MODIFIED, 3 | DATA2_NOT_MODIFIED },
	[SOURCE_REMOTE_CACHE] = { 4 | DATA2_REMOTE, 5 | DATA2_REMOTE },
	[SOURCE_REMOTE_DRAM] = { 3 | DATA2_REMOTE, 3 | DATA2_REMOTE },
	[SOURCE_IO] = { 7, 7 },
};

static bool has(const struct pmu *pmu, enum ibs_cap cap)
{
	return pmu->config->ibs_caps & cap;
}

static uint64_t count_field(const struct pmu *pmu)
{
	if (!has(pmu, IBS_CAP_CURRENT_COUNT))
		return 0;
	return CTL_COUNT_LOW | (has(pmu, IBS_CAP_LONG_COUNT) ? CTL_COUNT_HIGH : 0);
}

static uint64_t op_read_ctl(const struct pmu *pmu)
{
	uint64_t count = pmu->ibs.samplers[SAMPLER_OP].count;

	return (pmu->ibs.regs[IBS_OP_CTL] & ~count_field(pmu)) | (count << 32 & count_field(pmu));
}

static bool op_write_ctl(struct pmu *pmu, uint64_t value)
{
	struct sampler *sampler = &pmu->ibs.samplers[SAMPLER_OP];
	uint64_t valid = CTL_PERIOD_LOW | CTL_ENABLE | CTL_VALID | count_field(pmu);

	if (has(pmu, IBS_CAP_COUNT_OPS))
		valid |= CTL_COUNT_OPS;
	if (has(pmu, IBS_CAP_LONG_COUNT))
		valid |= CTL_PERIOD_HIGH;
	if (has(pmu, IBS_CAP_ZEN4))
		valid |= CTL_L3_MISS_ONLY;
	if (has(pmu, IBS_CAP_LOAD_LATENCY))
		valid |= CTL_LATENCY | CTL_LATENCY_FILTER;
	if (value & ~valid)
		return false;

	sampler->period = (value & CTL_PERIOD_LOW) << 4 | (value & CTL_PERIOD_HIGH);
	sampler->count = (value & count_field(pmu)) >> 32;
	return true;
}

/* Junk looks like a mapped address, so that a decoder that trusts it gets a wrong answer. */
static uint64_t junk_linear(struct pmu *pmu)
{
	return (ibs_random(pmu, 1) ? 0xffff888000000000 : 0x7f0000000000) | ibs_random(pmu, 29);
}

static uint64_t encode_data(const struct op *op)
{
	uint64_t data = deposit64(RETIRE_CYCLES, 16, 16, op->cycles + PIPELINE_CYCLES);

	if (op->kind >= INSN_CONDITIONAL)
		data |= DATA_BRANCH;
	if (op->kind == INSN_RETURN)
		data |= DATA_RETURN;
	if (op->kind == INSN_REPEATED || op->kind == INSN_FAR)
		data |= DATA_MICROCODE;
	if (op->taken)
		data |= DATA_TAKEN;
	if (op->mispredicted)
		data |= DATA_MISPREDICTED;
	return data;
}

static uint64_t encode_tlb(const struct pmu *pmu, const struct access *access)
{
	uint64_t data3 = deposit64(0, 48, 16, access->tlb_latency);
	/* The newer format's page size is the L1 bits, wherever the entry was found. */
	bool l2_bits = access->tlb == TLB_L2_HIT && !has(pmu, IBS_CAP_PAGE_SIZE);

	if (access->tlb != TLB_L1_HIT)
		data3 |= DATA3_L1_TLB_MISS;
	if (access->tlb == TLB_WALK)
		data3 |= DATA3_L2_TLB_MISS;
	if (access->page_shift == 21)
		data3 |= l2_bits ? DATA3_L2_TLB_2M : DATA3_L1_TLB_2M;
	if (access->page_shift == 30)
		data3 |= l2_bits ? DATA3_L2_TLB_1G : DATA3_L1_TLB_1G;
	return data3;
}

static uint64_t encode_data3(const struct pmu *pmu, const struct op *op,
			     const struct access *access)
{
	uint64_t data3 = deposit64(DATA3_LINEAR_VALID, 22, 4, ctz32(access->size) + 1);

	if (access == &op->load)
		data3 |= deposit64(DATA3_LOAD, 32, 16, access->latency);
	if (op->store.size && op->store.linear == access->linear)
		data3 |= DATA3_STORE;
	if (op->kind == INSN_LOCKED)
		data3 |= DATA3_LOCKED;
	if (access->linear % 64 + access->size > 64)
		data3 |= DATA3_MISALIGNED;
	if (access->page_shift)
		data3 |= DATA3_PHYSICAL_VALID | encode_tlb(pmu, access);
	if (access->source > SOURCE_L1)
		data3 |= DATA3_DC_MISS;
	if (access->source > SOURCE_L2)
		data3 |= DATA3_L2_MISS;
	if (access->source == SOURCE_IO)
		data3 |= DATA3_UNCACHED;
	return data3;
}

/* An instruction that copies from one address to another is two ops, and either may be tagged. */
static const struct access *tagged_access(struct pmu *pmu, const struct op *op)
{
	if (!op->load.size)
		return op->store.size ? &op->store : NULL;
	if (op->store.size && op->store.linear != op->load.linear && ibs_random(pmu, 1))
		return &op->store;
	return &op->load;
}

static void record_access(struct pmu *pmu, const struct op *op, const struct access *access)
{
	uint64_t *regs = pmu->ibs.regs;

	regs[IBS_OP_DATA2] = ibs_random(pmu, 6) & ~BIT(3);
	regs[IBS_OP_DATA3] = 0;
	regs[IBS_OP_LINEAR] = junk_linear(pmu);
	regs[IBS_OP_PHYSICAL] = ibs_random(pmu, 29);
	if (!access)
		return;

	regs[IBS_OP_DATA3] = encode_data3(pmu, op, access);
	regs[IBS_OP_LINEAR] = access->linear;
	if (access->page_shift)
		regs[IBS_OP_PHYSICAL] = access->physical;
	if (access == &op->load && access->source > SOURCE_L2)
		regs[IBS_OP_DATA2] = has(pmu, IBS_CAP_ZEN4) ?
					     data_sources[access->source].zen4 :
					     data_sources[access->source].before_zen4;
}

static void record(struct pmu *pmu, const struct op *op, const struct access *access)
{
	uint64_t *regs = pmu->ibs.regs;

	regs[IBS_OP_RIP] = op->pc;
	regs[IBS_OP_DATA] = encode_data(op);
	regs[IBS_BRANCH_TARGET] = op->kind >= INSN_CONDITIONAL ? op->next_pc : junk_linear(pmu);
	if (has(pmu, IBS_CAP_RIP_INVALID) && !ibs_random(pmu, 8)) {
		regs[IBS_OP_RIP] = junk_linear(pmu);
		regs[IBS_OP_DATA] |= DATA_RIP_INVALID;
	}
	record_access(pmu, op, access);
}

static bool passes_filters(uint64_t ctl, const struct op *op, const struct access *access)
{
	unsigned int threshold = (extract64(ctl, 59, 4) + 1) * LATENCY_STEP;

	if ((ctl & CTL_L3_MISS_ONLY) && !(access && missed_l3(access)))
		return false;
	return !(ctl & CTL_LATENCY_FILTER) || (access == &op->load && access->latency > threshold);
}

static bool op_count(struct pmu *pmu, const struct op *op)
{
	struct sampler *sampler = &pmu->ibs.samplers[SAMPLER_OP];
	uint64_t ctl = pmu->ibs.regs[IBS_OP_CTL];
	const struct access *access;

	sampler->count += ctl & CTL_COUNT_OPS ? 1 : op->cycles;
	if (sampler->count < sampler->period)
		return false;

	sampler->count = ibs_random(pmu, 7);
	access = tagged_access(pmu, op);
	if (!passes_filters(ctl, op, access))
		return false;
	record(pmu, op, access);
	return true;
}

static void op_record(struct pmu *pmu, const struct op *op)
{
	record(pmu, op, tagged_access(pmu, op));
}

const struct ibs_unit ibs_op_unit = {
	.ctl = IBS_OP_CTL,
	.ctl2 = IBS_OP_CTL2,
	.enable = CTL_ENABLE,
	.valid = CTL_VALID,
	.total = VM_TOTAL_OP_SAMPLES,
	.read_ctl = op_read_ctl,
	.write_ctl = op_write_ctl,
	.count = op_count,
	.record = op_record,
};
