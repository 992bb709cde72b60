// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* AMD's core counters, with the global registers of PerfMonV2. */
#include "qemu/osdep.h"
#include "pmu.h"

#define MSR_LEGACY_CTL 0xc0010000
#define MSR_LEGACY_CTR 0xc0010004
#define LEGACY_COUNTERS 4
#define MSR_CORE_CTL 0xc0010200 /* selects and counters alternate */
#define MSR_GLOBAL_STATUS 0xc0000300
#define MSR_GLOBAL_CTL 0xc0000301
#define MSR_GLOBAL_STATUS_CLEAR 0xc0000302
#define MSR_GLOBAL_STATUS_SET 0xc0000303

#define SELECT_RESERVED (BIT_ULL(19) | BIT_ULL(21) | BITS(39, 36) | BITS(63, 42))
#define SELECT_GUEST_ONLY BIT_ULL(40)
#define SELECT_HOST_ONLY BIT_ULL(41)

#define LEAF_IBS 0x8000001b
#define LEAF_PERFMON 0x80000022

static bool has_v2(const struct pmu *pmu)
{
	return pmu->config->profile->version >= 2;
}

static void amd_reset(struct pmu *pmu)
{
	CPUX86State *env = pmu->env;

	pmu->counters.present = MAKE_64BIT_MASK(0, pmu->config->profile->general_counters);
	pmu->counters.global_control = pmu->counters.present;
	env->features[FEAT_8000_0001_ECX] |= CPUID_EXT3_PERFCORE | CPUID_EXT3_EXTAPIC;
	if (pmu->config->ibs_caps)
		env->features[FEAT_8000_0001_ECX] |= CPUID_EXT3_IBS;
	env->cpuid_xlevel = MAX(env->cpuid_xlevel, has_v2(pmu) ? LEAF_PERFMON : LEAF_IBS);
}

static bool amd_cpuid(const struct pmu *pmu, uint32_t leaf, struct cpuid *regs)
{
	if (leaf == LEAF_IBS)
		*regs = (struct cpuid){ .eax = pmu->config->ibs_caps };
	else if (leaf == LEAF_PERFMON && has_v2(pmu))
		*regs = (struct cpuid){ .eax = 1, .ebx = pmu->config->profile->general_counters };
	else
		return false;
	return true;
}

/* A code without a umask takes any; otherwise each umask bit adds its events. */
static uint32_t events_of(const struct pmu *pmu, uint64_t select)
{
	unsigned int code = extract64(select, 0, 8) | extract64(select, 32, 4) << 8;
	unsigned int umask = extract64(select, 8, 8);
	uint64_t only = select & (SELECT_GUEST_ONLY | SELECT_HOST_ONLY);
	uint32_t events = 0;

	/* No guest ever runs, and without SVM there is no host either. */
	if (only == SELECT_GUEST_ONLY ||
	    (only == SELECT_HOST_ONLY && !(pmu->env->efer & MSR_EFER_SVME)))
		return 0;
	for (const struct event_code *c = pmu->config->profile->codes; c->events; c++)
		if (c->code == code && (!c->umask || (c->umask & umask)))
			events |= c->events;
	return events;
}

/* Returns false unless @msr is a select or a counter. */
static bool locate(const struct pmu *pmu, uint32_t msr, unsigned int *index, bool *is_select)
{
	if (msr - MSR_LEGACY_CTL < 2 * LEGACY_COUNTERS) {
		*index = (msr - MSR_LEGACY_CTL) % LEGACY_COUNTERS;
		*is_select = msr < MSR_LEGACY_CTR;
		return true;
	}
	*index = (msr - MSR_CORE_CTL) / 2;
	*is_select = (msr - MSR_CORE_CTL) % 2 == 0;
	return *index < pmu->config->profile->general_counters;
}

static bool amd_read(const struct pmu *pmu, uint32_t msr, uint64_t *value)
{
	const struct counters *counters = &pmu->counters;
	unsigned int index;
	bool is_select;

	if (locate(pmu, msr, &index, &is_select)) {
		*value = is_select ? counters->at[index].select : counters->at[index].value;
		return true;
	}
	switch (msr) {
	case MSR_GLOBAL_STATUS:
		*value = counters->global_status;
		return has_v2(pmu);
	case MSR_GLOBAL_CTL:
		*value = counters->global_control;
		return has_v2(pmu);
	case MSR_GLOBAL_STATUS_CLEAR:
	case MSR_GLOBAL_STATUS_SET:
		*value = 0;
		return has_v2(pmu);
	default:
		return ibs_read(pmu, msr, value);
	}
}

static bool write_global(struct pmu *pmu, uint32_t msr, uint64_t value)
{
	switch (msr) {
	case MSR_GLOBAL_CTL:
		return counters_set_global_control(pmu, value);
	case MSR_GLOBAL_STATUS_CLEAR:
		/* Linux's handler sets the reserved bits here, so they cannot fault. */
		pmu->counters.global_status &= ~value;
		return true;
	case MSR_GLOBAL_STATUS_SET:
		pmu->counters.global_status |= value & pmu->counters.present;
		return true;
	default:
		return false;
	}
}

static bool amd_write(struct pmu *pmu, uint32_t msr, uint64_t value)
{
	unsigned int index;
	bool is_select;

	if (!locate(pmu, msr, &index, &is_select))
		return (has_v2(pmu) && write_global(pmu, msr, value)) || ibs_write(pmu, msr, value);

	if (!is_select)
		pmu->counters.at[index].value = extract64(value, 0, pmu->config->width);
	else if (value & SELECT_RESERVED)
		return false;
	else
		counters_select(pmu, index, value, events_of(pmu, value));
	return true;
}

const struct vendor amd_vendor = {
	.reset = amd_reset,
	.cpuid = amd_cpuid,
	.read = amd_read,
	.write = amd_write,
};
