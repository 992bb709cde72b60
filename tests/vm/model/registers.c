// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The instructions that reach the model: cpuid, rdmsr, wrmsr and rdpmc. */
#include "qemu/osdep.h"
#include "pmu.h"
#include "tcg/helper-tcg.h"

#define RDPMC_METRICS BIT(29)
#define RDPMC_FIXED BIT(30)

/*
 * Where either vendor keeps counters and IBS. Here an MSR that the profile lacks faults; elsewhere
 * QEMU's leniency stays, because Linux expects many MSRs of a real CPU that QEMU lacks.
 */
static const struct {
	uint32_t first, last;
} pmu_msrs[] = {
	{ 0xc1, 0xcc },		    /* Intel: counters */
	{ 0x186, 0x191 },	    /* selects */
	{ 0x1a6, 0x1a7 },	    /* offcore response */
	{ 0x309, 0x30f },	    /* fixed counters */
	{ 0x329, 0x329 },	    /* topdown metrics */
	{ 0x345, 0x345 },	    /* capabilities */
	{ 0x38d, 0x391 },	    /* global registers */
	{ 0x3f6, 0x3f7 },	    /* load latency, front end */
	{ 0x4c1, 0x4cc },	    /* full-width counters */
	{ 0x1900, 0x19ff },	    /* the registers of version 6 */
	{ 0xc0000300, 0xc0000303 }, /* AMD: global registers */
	{ 0xc0010000, 0xc0010007 }, /* legacy counters */
	{ 0xc0010200, 0xc001021f }, /* core counters */
	{ MSR_IBS_FIRST, MSR_IBS_FIRST + IBS_REGISTERS - 1 },
};

static bool is_pmu_msr(uint32_t msr)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(pmu_msrs); i++)
		if (msr >= pmu_msrs[i].first && msr <= pmu_msrs[i].last)
			return true;
	return false;
}

static void set_edx_eax(CPUX86State *env, uint64_t value)
{
	env->regs[R_EAX] = extract64(value, 0, 32);
	env->regs[R_EDX] = extract64(value, 32, 32);
}

bool pmu_cpuid(CPUX86State *env)
{
	const struct vendor *vendor = env->pmu->config->profile->vendor;
	uint32_t leaf = env->regs[R_EAX];
	struct cpuid regs = { 0 };

	if (!host_request(env->pmu, leaf, &regs) &&
	    !(vendor && vendor->cpuid(env->pmu, leaf, &regs)))
		return false;
	env->regs[R_EAX] = regs.eax;
	env->regs[R_EBX] = regs.ebx;
	env->regs[R_ECX] = regs.ecx;
	env->regs[R_EDX] = regs.edx;
	return true;
}

bool pmu_rdmsr(CPUX86State *env, uintptr_t ra)
{
	const struct vendor *vendor = env->pmu->config->profile->vendor;
	uint32_t msr = env->regs[R_ECX];
	uint64_t value;

	total_add(env->pmu, VM_TOTAL_MSR_READS, 1);
	if (!is_pmu_msr(msr))
		return false;
	retire_earlier(env->pmu);
	if (!vendor || !vendor->read(env->pmu, msr, &value))
		raise_exception_ra(env, EXCP0D_GPF, ra);
	set_edx_eax(env, value);
	return true;
}

bool pmu_wrmsr(CPUX86State *env, uintptr_t ra)
{
	const struct vendor *vendor = env->pmu->config->profile->vendor;
	uint32_t msr = env->regs[R_ECX];
	uint64_t value = deposit64(env->regs[R_EAX], 32, 32, env->regs[R_EDX]);

	total_add(env->pmu, VM_TOTAL_MSR_WRITES, 1);
	if (!is_pmu_msr(msr))
		return false;
	retire_earlier(env->pmu);
	if (!vendor || !vendor->write(env->pmu, msr, value))
		raise_exception_ra(env, EXCP0D_GPF, ra);
	return true;
}

/* QEMU has checked CR4.PCE. */
void pmu_rdpmc(CPUX86State *env, uintptr_t ra)
{
	const struct profile *profile = env->pmu->core;
	uint32_t index = env->regs[R_ECX];

	if (index == RDPMC_METRICS && env->pmu->counters.present & CONTROL_METRICS) {
		set_edx_eax(env, 0);
		return;
	}
	if (index - RDPMC_FIXED < profile->fixed_counters)
		index = index - RDPMC_FIXED + FIRST_FIXED;
	else if (index >= profile->general_counters)
		raise_exception_ra(env, EXCP0D_GPF, ra);
	retire_earlier(env->pmu);
	set_edx_eax(env, env->pmu->counters.at[index].value);
}
