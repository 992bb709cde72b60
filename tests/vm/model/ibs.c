// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What IBS's two halves share: the register file, starting and stopping, and the NMI. */
#include "qemu/osdep.h"
#include "pmu.h"

#define CONTROL_LVT_VALID BIT(8)
#define CTL2_DISABLE BIT_ULL(0)
#define LATE_NMI_OPS 100

static const struct ibs_unit *const units[SAMPLERS] = {
	[SAMPLER_FETCH] = &ibs_fetch_unit,
	[SAMPLER_OP] = &ibs_op_unit,
};

/* A register exists if the CPU has one of these capabilities. */
static const uint32_t register_caps[IBS_REGISTERS] = {
	[IBS_FETCH_CTL... IBS_FETCH_PHYSICAL] = IBS_CAP_FETCH,
	[IBS_OP_CTL... IBS_OP_PHYSICAL] = IBS_CAP_OP,
	[IBS_CONTROL] = IBS_CAP_FETCH | IBS_CAP_OP,
	[IBS_BRANCH_TARGET] = IBS_CAP_BRANCH_TARGET,
	[IBS_FETCH_EXTENDED] = IBS_CAP_FETCH_EXTENDED,
	[IBS_OP_DATA4] = IBS_CAP_DATA4,
	[IBS_OP_CTL2] = IBS_CAP_CTL2,
	[IBS_FETCH_CTL2] = IBS_CAP_CTL2,
};

void ibs_reset(struct pmu *pmu)
{
	pmu->ibs.regs[IBS_CONTROL] = CONTROL_LVT_VALID | IBS_LVT;
	pmu->ibs.random = env_cpu(pmu->env)->cpu_index;
}

/* Knuth's linear congruential generator. The seed is fixed, so that -icount runs repeat. */
uint64_t ibs_random(struct pmu *pmu, unsigned int bits)
{
	pmu->ibs.random = pmu->ibs.random * 6364136223846793005 + 1442695040888963407;
	return pmu->ibs.random >> (64 - bits);
}

static void refresh_active(struct ibs *ibs)
{
	ibs->active = false;
	for (unsigned int i = 0; i < SAMPLERS; i++)
		ibs->active |= ibs->samplers[i].running || ibs->samplers[i].ops_until_late_nmi;
}

static void start_or_stop(struct pmu *pmu, unsigned int which)
{
	const struct ibs_unit *unit = units[which];
	struct sampler *sampler = &pmu->ibs.samplers[which];
	uint64_t ctl = pmu->ibs.regs[unit->ctl];
	bool was_running = sampler->running;

	sampler->running = (ctl & unit->enable) && !(ctl & unit->valid) && sampler->period &&
			   !(pmu->ibs.regs[unit->ctl2] & CTL2_DISABLE);
	if (sampler->running)
		sampler->ops_until_late_nmi = 0;
	else if (was_running && pmu->config->late_nmi)
		sampler->ops_until_late_nmi = LATE_NMI_OPS;
	refresh_active(&pmu->ibs);
}

static bool exists(const struct pmu *pmu, uint32_t reg)
{
	return reg < IBS_REGISTERS && (pmu->config->ibs_caps & register_caps[reg]);
}

bool ibs_read(const struct pmu *pmu, uint32_t msr, uint64_t *value)
{
	uint32_t reg = msr - MSR_IBS_FIRST;

	if (!exists(pmu, reg))
		return false;
	*value = pmu->ibs.regs[reg];
	for (unsigned int i = 0; i < SAMPLERS; i++)
		if (reg == units[i]->ctl)
			*value = units[i]->read_ctl(pmu);
	return true;
}

bool ibs_write(struct pmu *pmu, uint32_t msr, uint64_t value)
{
	uint32_t reg = msr - MSR_IBS_FIRST;

	if (!exists(pmu, reg) || reg == IBS_CONTROL)
		return false;
	for (unsigned int i = 0; i < SAMPLERS; i++) {
		if (reg == units[i]->ctl && !units[i]->write_ctl(pmu, value))
			return false;
		if (reg == units[i]->ctl2 && (value & ~CTL2_DISABLE))
			return false;
	}
	pmu->ibs.regs[reg] = value;
	for (unsigned int i = 0; i < SAMPLERS; i++)
		start_or_stop(pmu, i);
	return true;
}

static void complete_sample(struct pmu *pmu, unsigned int which)
{
	const struct ibs_unit *unit = units[which];
	uint32_t lost_nmi = pmu->config->lost_nmi;

	pmu->ibs.regs[unit->ctl] |= unit->valid;
	pmu->ibs.samplers[which].running = false;
	refresh_active(&pmu->ibs);
	total_add(pmu, unit->total, 1);
	if (!lost_nmi || pmu->totals[unit->total] % lost_nmi)
		apic_raise_ibs(pmu);
}

/* By turns, the stop has wiped out a sample whose NMI was under way, or an op was still tagged. */
static void raise_late_nmi(struct pmu *pmu, unsigned int which, const struct op *op)
{
	struct sampler *sampler = &pmu->ibs.samplers[which];

	if (sampler->late_nmi_has_sample) {
		units[which]->record(pmu, op);
		complete_sample(pmu, which);
	} else {
		refresh_active(&pmu->ibs);
		apic_raise_ibs(pmu);
	}
	sampler->late_nmi_has_sample = !sampler->late_nmi_has_sample;
}

void ibs_retire(struct pmu *pmu, const struct op *op)
{
	for (unsigned int i = 0; i < SAMPLERS; i++) {
		struct sampler *sampler = &pmu->ibs.samplers[i];

		if (sampler->running && units[i]->count(pmu, op))
			complete_sample(pmu, i);
		else if (sampler->ops_until_late_nmi && !--sampler->ops_until_late_nmi)
			raise_late_nmi(pmu, i, op);
	}
}
