// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* IBS fetch sampling. A fetch happens after a taken branch, and on entering a 32-byte block. */
#include "qemu/osdep.h"
#include "pmu.h"

#define CTL_PERIOD BITS(15, 0)
#define CTL_ENABLE BIT_ULL(48)
#define CTL_VALID BIT_ULL(49)
#define CTL_COMPLETE BIT_ULL(50)
#define CTL_IC_MISS BIT_ULL(51)
#define CTL_PHYSICAL_VALID BIT_ULL(52)
#define CTL_L1_TLB_MISS BIT_ULL(55)
#define CTL_L2_TLB_MISS BIT_ULL(56)
#define CTL_RANDOMISE BIT_ULL(57)
#define CTL_L2_MISS BIT_ULL(58)
#define CTL_L3_MISS_ONLY BIT_ULL(59)
#define CTL_OP_CACHE_MISS BIT_ULL(60)
#define CTL_L3_MISS BIT_ULL(61)

#define CTL_SETTINGS (CTL_PERIOD | CTL_ENABLE | CTL_RANDOMISE | CTL_L3_MISS_ONLY)

#define BLOCK_BYTES 32
#define NO_BLOCK UINT64_MAX
#define HIT_CYCLES 5

static bool has_quirk(const struct pmu *pmu, enum ibs_quirk quirk)
{
	return pmu->config->profile->ibs_quirks & quirk;
}

static bool is_zen4(const struct pmu *pmu)
{
	return pmu->config->ibs_caps & IBS_CAP_ZEN4;
}

static uint64_t fetch_read_ctl(const struct pmu *pmu)
{
	return deposit64(pmu->ibs.regs[IBS_FETCH_CTL], 16, 16,
			 pmu->ibs.samplers[SAMPLER_FETCH].count >> 4);
}

static bool fetch_write_ctl(struct pmu *pmu, uint64_t value)
{
	struct sampler *sampler = &pmu->ibs.samplers[SAMPLER_FETCH];
	bool enables = value & ~pmu->ibs.regs[IBS_FETCH_CTL] & CTL_ENABLE;

	if (value & (is_zen4(pmu) ? BITS(63, 62) : BITS(63, 59)))
		return false;

	sampler->period = (value & CTL_PERIOD) << 4;
	if (enables || !has_quirk(pmu, QUIRK_FETCH_COUNT_STICKS))
		sampler->count = extract64(value, 16, 16) << 4 |
				 (value & CTL_RANDOMISE ? ibs_random(pmu, 4) : 0);
	return true;
}

static unsigned int encode_page_size(const struct pmu *pmu, unsigned int page_shift)
{
	unsigned int code = (page_shift - 12) / 9;

	return code && has_quirk(pmu, QUIRK_FETCH_16K_PAGES) ? code + 1 : code;
}

static uint64_t encode_status(struct pmu *pmu, const struct access *fetch)
{
	uint64_t status =
		deposit64(CTL_COMPLETE, 32, 16, HIT_CYCLES + fetch->latency + fetch->tlb_latency);

	if (fetch->page_shift)
		status |= deposit64(CTL_PHYSICAL_VALID, 53, 2,
				    encode_page_size(pmu, fetch->page_shift));
	if (fetch->tlb != TLB_L1_HIT)
		status |= CTL_L1_TLB_MISS;
	if (fetch->tlb == TLB_WALK)
		status |= CTL_L2_TLB_MISS;
	if (fetch->source > SOURCE_L1)
		status |= CTL_IC_MISS | (is_zen4(pmu) ? CTL_OP_CACHE_MISS : 0);
	if (fetch->source > SOURCE_L2)
		status |= CTL_L2_MISS;
	if (missed_l3(fetch) && is_zen4(pmu))
		status |= CTL_L3_MISS;
	if (has_quirk(pmu, QUIRK_FETCH_IC_MISS_JUNK) && ibs_random(pmu, 1))
		status ^= CTL_IC_MISS;
	return status;
}

static void record(struct pmu *pmu, const struct access *fetch)
{
	uint64_t *regs = pmu->ibs.regs;

	regs[IBS_FETCH_CTL] = (regs[IBS_FETCH_CTL] & CTL_SETTINGS) | encode_status(pmu, fetch);
	regs[IBS_FETCH_LINEAR] = fetch->linear;
	regs[IBS_FETCH_PHYSICAL] = fetch->page_shift ? fetch->physical : ibs_random(pmu, 29);
	regs[IBS_FETCH_EXTENDED] = fetch->tlb_latency;
	if (has_quirk(pmu, QUIRK_FETCH_ZERO_ADDRESS) && !ibs_random(pmu, 8))
		regs[IBS_FETCH_LINEAR] = 0;
}

static struct access fetch_op(struct pmu *pmu, const struct op *op)
{
	struct access fetch = { .linear = op->pc, .size = op->length };

	memory_access(pmu, &fetch, MMU_INST_FETCH);
	return fetch;
}

static bool fetch_count(struct pmu *pmu, const struct op *op)
{
	struct sampler *sampler = &pmu->ibs.samplers[SAMPLER_FETCH];
	bool fetched = op->pc / BLOCK_BYTES == pmu->ibs.fetched_block;
	struct access fetch;

	pmu->ibs.fetched_block = op->taken ? NO_BLOCK : op->pc / BLOCK_BYTES;
	if (fetched)
		return false;

	fetch = fetch_op(pmu, op);
	if (++sampler->count < sampler->period)
		return false;
	if ((pmu->ibs.regs[IBS_FETCH_CTL] & CTL_L3_MISS_ONLY) && !missed_l3(&fetch)) {
		sampler->count = ibs_random(pmu, 4);
		return false;
	}
	sampler->count = sampler->period;
	record(pmu, &fetch);
	return true;
}

static void fetch_record(struct pmu *pmu, const struct op *op)
{
	struct access fetch = fetch_op(pmu, op);

	record(pmu, &fetch);
}

const struct ibs_unit ibs_fetch_unit = {
	.ctl = IBS_FETCH_CTL,
	.ctl2 = IBS_FETCH_CTL2,
	.enable = CTL_ENABLE,
	.valid = CTL_VALID,
	.total = VM_TOTAL_FETCH_SAMPLES,
	.read_ctl = fetch_read_ctl,
	.write_ctl = fetch_write_ctl,
	.count = fetch_count,
	.record = fetch_record,
};
