// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Intel's architectural PMU, version 4. */
#include "qemu/osdep.h"
#include "pmu.h"

#define MSR_PMC 0xc1
#define MSR_PERFEVTSEL 0x186
#define MSR_FIXED_CTR 0x309
#define MSR_PERF_CAPABILITIES 0x345
#define MSR_FIXED_CTR_CTRL 0x38d
#define MSR_GLOBAL_STATUS 0x38e
#define MSR_GLOBAL_CTRL 0x38f
#define MSR_GLOBAL_STATUS_RESET 0x390
#define MSR_GLOBAL_STATUS_SET 0x391
#define MSR_FULL_WIDTH_PMC 0x4c1

/* Bits 32 and 33 belong to TSX, which the emulated CPU lacks. */
#define SELECT_RESERVED BITS(63, 32)
#define CAPABILITY_FULL_WIDTH BIT(13)
/* Status bits of features other than the counters. They are never set, but may be cleared. */
#define STATUS_OTHER (BIT_ULL(55) | BITS(63, 58))

#define FIXED_OS BIT(0)
#define FIXED_USR BIT(1)
#define FIXED_PMI BIT(3)
#define FIXED_BITS 4

#define LEAF_PERFMON 0xa
#define ARCHITECTURAL_EVENTS 7

/* The clock never changes, so reference cycles are cycles. */
static const enum event fixed_events[] = { EVENT_INSTRUCTIONS, EVENT_CYCLES, EVENT_CYCLES };

static void intel_reset(struct pmu *pmu)
{
	const struct profile *profile = pmu->config->profile;
	struct counters *counters = &pmu->counters;

	assert(profile->fixed_counters <= ARRAY_SIZE(fixed_events));
	counters->global_control = MAKE_64BIT_MASK(0, profile->general_counters);
	counters->present =
		counters->global_control | MAKE_64BIT_MASK(FIRST_FIXED, profile->fixed_counters);
	for (unsigned int i = 0; i < profile->fixed_counters; i++)
		counters->at[FIRST_FIXED + i].events = BIT(fixed_events[i]);
	pmu->env->features[FEAT_1_ECX] |= CPUID_EXT_PDCM;
	/* Without this QEMU hides PDCM. */
	env_archcpu(pmu->env)->enable_pmu = true;
}

static bool intel_cpuid(const struct pmu *pmu, uint32_t leaf, struct cpuid *regs)
{
	const struct profile *profile = pmu->config->profile;
	uint32_t width = pmu->config->width;

	if (leaf != LEAF_PERFMON)
		return false;
	*regs = (struct cpuid){
		.eax = profile->version | profile->general_counters << 8 | width << 16 |
		       ARCHITECTURAL_EVENTS << 24,
		.edx = profile->fixed_counters | width << 5,
	};
	return true;
}

static uint32_t events_of(const struct pmu *pmu, uint64_t select)
{
	for (const struct event_code *c = pmu->config->profile->codes; c->events; c++)
		if (c->code == extract64(select, 0, 8) && c->umask == extract64(select, 8, 8))
			return c->events;
	return 0;
}

static bool is_general(const struct pmu *pmu, uint32_t msr, uint32_t first)
{
	return msr - first < pmu->config->profile->general_counters;
}

/* Returns the index of the counter whose whole width @msr reaches, or -1. */
static int full_width_counter(const struct pmu *pmu, uint32_t msr)
{
	if (is_general(pmu, msr, MSR_FULL_WIDTH_PMC))
		return msr - MSR_FULL_WIDTH_PMC;
	if (msr - MSR_FIXED_CTR < pmu->config->profile->fixed_counters)
		return FIRST_FIXED + msr - MSR_FIXED_CTR;
	return -1;
}

static int extra_index(const struct pmu *pmu, uint32_t msr)
{
	for (int i = 0; i < MAX_EXTRA_MSRS; i++)
		if (pmu->config->profile->extra_msrs[i].msr == msr)
			return i;
	return -1;
}

static bool read_global(const struct counters *counters, uint32_t msr, uint64_t *value)
{
	switch (msr) {
	case MSR_PERF_CAPABILITIES:
		*value = CAPABILITY_FULL_WIDTH;
		return true;
	case MSR_FIXED_CTR_CTRL:
		*value = counters->fixed_control;
		return true;
	case MSR_GLOBAL_STATUS:
		*value = counters->global_status;
		return true;
	case MSR_GLOBAL_CTRL:
		*value = counters->global_control;
		return true;
	case MSR_GLOBAL_STATUS_RESET:
	case MSR_GLOBAL_STATUS_SET:
		*value = 0;
		return true;
	default:
		return false;
	}
}

static bool intel_read(const struct pmu *pmu, uint32_t msr, uint64_t *value)
{
	const struct counters *counters = &pmu->counters;
	int counter = full_width_counter(pmu, msr);
	int extra = extra_index(pmu, msr);

	if (counter >= 0)
		*value = counters->at[counter].value;
	else if (is_general(pmu, msr, MSR_PMC))
		*value = counters->at[msr - MSR_PMC].value;
	else if (is_general(pmu, msr, MSR_PERFEVTSEL))
		*value = counters->at[msr - MSR_PERFEVTSEL].select;
	else if (extra >= 0)
		*value = counters->extra[extra];
	else
		return read_global(counters, msr, value);
	return true;
}

static bool write_fixed_control(struct pmu *pmu, uint64_t value)
{
	unsigned int count = pmu->config->profile->fixed_counters;

	if (value >> (count * FIXED_BITS))
		return false;
	pmu->counters.fixed_control = value;
	for (unsigned int i = 0; i < count; i++, value >>= FIXED_BITS) {
		struct counter *counter = &pmu->counters.at[FIRST_FIXED + i];

		counter->counts_in[MODE_KERNEL] = value & FIXED_OS;
		counter->counts_in[MODE_USER] = value & FIXED_USR;
		counter->interrupts = value & FIXED_PMI;
	}
	counters_refresh(pmu);
	return true;
}

static bool write_global(struct pmu *pmu, uint32_t msr, uint64_t value)
{
	struct counters *counters = &pmu->counters;

	switch (msr) {
	case MSR_FIXED_CTR_CTRL:
		return write_fixed_control(pmu, value);
	case MSR_GLOBAL_CTRL:
		return counters_set_global_control(pmu, value);
	case MSR_GLOBAL_STATUS_RESET:
	case MSR_GLOBAL_STATUS_SET:
		if (value & ~(counters->present | STATUS_OTHER))
			return false;
		if (msr == MSR_GLOBAL_STATUS_SET)
			counters->global_status |= value & counters->present;
		else
			counters->global_status &= ~value;
		return true;
	default:
		return false;
	}
}

static bool store_checked(uint64_t *reg, uint64_t value, uint64_t valid)
{
	if (value & ~valid)
		return false;
	*reg = value;
	return true;
}

static bool intel_write(struct pmu *pmu, uint32_t msr, uint64_t value)
{
	struct counters *counters = &pmu->counters;
	uint64_t width_mask = MAKE_64BIT_MASK(0, pmu->config->width);
	int counter = full_width_counter(pmu, msr);
	int extra = extra_index(pmu, msr);

	if (counter >= 0)
		return store_checked(&counters->at[counter].value, value, width_mask);
	if (extra >= 0)
		return store_checked(&counters->extra[extra], value,
				     pmu->config->profile->extra_msrs[extra].valid);
	if (is_general(pmu, msr, MSR_PMC)) {
		counters->at[msr - MSR_PMC].value = sextract64(value, 0, 32) & width_mask;
		return true;
	}
	if (is_general(pmu, msr, MSR_PERFEVTSEL)) {
		if (value & SELECT_RESERVED)
			return false;
		counters_select(pmu, msr - MSR_PERFEVTSEL, value, events_of(pmu, value));
		return true;
	}
	return write_global(pmu, msr, value);
}

const struct vendor intel_vendor = {
	.reset = intel_reset,
	.cpuid = intel_cpuid,
	.read = intel_read,
	.write = intel_write,
	.interrupt_masks_lvt = true,
};
