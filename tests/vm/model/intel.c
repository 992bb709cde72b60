// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Intel's architectural PMU, versions 4 to 6. */
#include "qemu/osdep.h"
#include "pmu.h"

#define MSR_PMC 0xc1
#define MSR_PERFEVTSEL 0x186
#define MSR_FIXED_CTR 0x309
#define MSR_PERF_METRICS 0x329
#define MSR_PERF_CAPABILITIES 0x345
#define MSR_FIXED_CTR_CTRL 0x38d
#define MSR_GLOBAL_STATUS 0x38e
#define MSR_GLOBAL_CTRL 0x38f
#define MSR_GLOBAL_STATUS_RESET 0x390
#define MSR_GLOBAL_STATUS_SET 0x391
#define MSR_FULL_WIDTH_PMC 0x4c1
#define OLD_GENERAL_COUNTERS 8 /* that the addresses above have room for */
#define MSR_V6_PMC 0x1900
#define MSR_V6_PERFEVTSEL 0x1901
#define MSR_V6_FIXED_CTR 0x1980
#define V6_STRIDE 4

/* Bits 32 and 33 belong to TSX, which the emulated CPU lacks. */
#define SELECT_RESERVED BITS(63, 32)
#define SELECT_V6 (BIT_ULL(36) | BITS(47, 40)) /* equal, and the second umask */
#define CAPABILITY_FULL_WIDTH BIT(13)
/* Status bits of features other than the counters. They are never set, but may be cleared. */
#define STATUS_OTHER (BIT_ULL(55) | BITS(63, 58))

#define FIXED_OS BIT(0)
#define FIXED_USR BIT(1)
#define FIXED_PMI BIT(3)
#define FIXED_BITS 4

#define LEAF_PERFMON 0xa
#define LEAF_HYBRID 0x1a
#define LEAF_PERFMON_EXTENDED 0x23
#define ARCHITECTURAL_EVENTS 7
#define ANY_THREAD_DEPRECATED BIT(15)
#define FEATURE_HYBRID BIT(15)
#define FEATURE_PERFMON_EXTENDED BIT(8)
#define TYPE_PERFORMANCE 0x40000001
#define TYPE_EFFICIENT 0x20000001

/* The clock never changes, so reference cycles are cycles. */
static const enum event fixed_events[] = { EVENT_INSTRUCTIONS, EVENT_CYCLES, EVENT_CYCLES,
					   EVENT_SLOTS };

static void announce_features(struct pmu *pmu)
{
	CPUX86State *env = pmu->env;

	env->features[FEAT_1_ECX] |= CPUID_EXT_PDCM;
	/* Without this QEMU hides PDCM. */
	env_archcpu(env)->enable_pmu = true;
	if (pmu->config->profile->efficient) {
		env->features[FEAT_7_0_EDX] |= FEATURE_HYBRID;
		env->cpuid_level = LEAF_HYBRID;
	}
	if (pmu->core->version >= 6) {
		env->features[FEAT_7_1_EAX] |= FEATURE_PERFMON_EXTENDED;
		env->cpuid_level_func7 = 1;
		env->cpuid_level = LEAF_PERFMON_EXTENDED;
	}
}

static void intel_reset(struct pmu *pmu)
{
	const struct profile *profile = pmu->core;
	struct counters *counters = &pmu->counters;

	assert(profile->fixed_counters <= ARRAY_SIZE(fixed_events));
	counters->global_control = MAKE_64BIT_MASK(0, profile->general_counters);
	counters->present =
		counters->global_control | MAKE_64BIT_MASK(FIRST_FIXED, profile->fixed_counters);
	for (unsigned int i = 0; i < profile->fixed_counters; i++)
		counters->at[FIRST_FIXED + i].events = BIT(fixed_events[i]);
	if (profile->efficient)
		counters->present |= CONTROL_METRICS;
	announce_features(pmu);
}

/* A hybrid lists here only what both of its types have. */
static struct cpuid perfmon_leaf(const struct pmu *pmu)
{
	const struct profile *common = pmu->core->efficient ?: pmu->core;
	uint32_t width = pmu->config->width;
	struct cpuid regs = {
		.eax = common->version | common->general_counters << 8 | width << 16 |
		       ARCHITECTURAL_EVENTS << 24,
		.edx = common->fixed_counters | width << 5,
	};

	if (common->version >= 5) {
		regs.ecx = MAKE_64BIT_MASK(0, common->fixed_counters);
		regs.edx |= ANY_THREAD_DEPRECATED;
	}
	return regs;
}

static struct cpuid extended_leaf(const struct profile *core, uint32_t subleaf)
{
	if (subleaf == 1)
		return (struct cpuid){ .eax = MAKE_64BIT_MASK(0, core->general_counters),
				       .ebx = MAKE_64BIT_MASK(0, core->fixed_counters) };
	/* Subleaves 0 and 1 exist, and so do both fields of SELECT_V6. */
	return subleaf ? (struct cpuid){ 0 } : (struct cpuid){ .eax = 3, .ebx = 3 };
}

static bool intel_cpuid(const struct pmu *pmu, uint32_t leaf, struct cpuid *regs)
{
	if (leaf == LEAF_PERFMON)
		*regs = perfmon_leaf(pmu);
	else if (leaf == LEAF_HYBRID && pmu->config->profile->efficient)
		regs->eax = pmu->core->efficient ? TYPE_PERFORMANCE : TYPE_EFFICIENT;
	else if (leaf == LEAF_PERFMON_EXTENDED && pmu->core->version >= 6)
		*regs = extended_leaf(pmu->core, pmu->env->regs[R_ECX]);
	else
		return false;
	return true;
}

static bool is_general(const struct pmu *pmu, uint32_t msr, uint32_t first)
{
	return msr - first < MIN(pmu->core->general_counters, OLD_GENERAL_COUNTERS);
}

static bool is_v6(const struct pmu *pmu, uint32_t msr, uint32_t first, unsigned int count)
{
	return pmu->core->version >= 6 && (msr - first) % V6_STRIDE == 0 &&
	       (msr - first) / V6_STRIDE < count;
}

/* Returns the index of the counter whose whole width @msr reaches, or -1. */
static int full_width_counter(const struct pmu *pmu, uint32_t msr)
{
	if (is_general(pmu, msr, MSR_FULL_WIDTH_PMC))
		return msr - MSR_FULL_WIDTH_PMC;
	if (msr - MSR_FIXED_CTR < pmu->core->fixed_counters)
		return FIRST_FIXED + msr - MSR_FIXED_CTR;
	if (is_v6(pmu, msr, MSR_V6_PMC, pmu->core->general_counters))
		return (msr - MSR_V6_PMC) / V6_STRIDE;
	if (is_v6(pmu, msr, MSR_V6_FIXED_CTR, pmu->core->fixed_counters))
		return FIRST_FIXED + (msr - MSR_V6_FIXED_CTR) / V6_STRIDE;
	return -1;
}

/* Returns the index of the counter whose select @msr is, or -1. */
static int selected_counter(const struct pmu *pmu, uint32_t msr)
{
	if (is_general(pmu, msr, MSR_PERFEVTSEL))
		return msr - MSR_PERFEVTSEL;
	if (is_v6(pmu, msr, MSR_V6_PERFEVTSEL, pmu->core->general_counters))
		return (msr - MSR_V6_PERFEVTSEL) / V6_STRIDE;
	return -1;
}

static int extra_index(const struct pmu *pmu, uint32_t msr)
{
	for (int i = 0; i < MAX_EXTRA_MSRS; i++)
		if (pmu->core->extra_msrs[i].msr == msr)
			return i;
	return -1;
}

static uint32_t events_of(const struct pmu *pmu, unsigned int index, uint64_t select)
{
	for (const struct event_code *c = pmu->core->codes; c->events; c++)
		if (c->code == extract64(select, 0, 8) && c->umask == extract64(select, 8, 8) &&
		    !(select & SELECT_V6) && (!c->counters || c->counters & BIT(index)) &&
		    (!c->msr || pmu->counters.extra[extra_index(pmu, c->msr)] == c->value))
			return c->events;
	return 0;
}

static bool read_global(const struct counters *counters, uint32_t msr, uint64_t *value)
{
	switch (msr) {
	case MSR_PERF_CAPABILITIES:
		*value = CAPABILITY_FULL_WIDTH;
		return true;
	case MSR_PERF_METRICS:
		*value = 0;
		return counters->present & CONTROL_METRICS;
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
	int selected = selected_counter(pmu, msr);
	int extra = extra_index(pmu, msr);

	if (counter >= 0)
		*value = counters->at[counter].value;
	else if (is_general(pmu, msr, MSR_PMC))
		*value = counters->at[msr - MSR_PMC].value;
	else if (selected >= 0)
		*value = counters->at[selected].select;
	else if (extra >= 0)
		*value = counters->extra[extra];
	else
		return read_global(counters, msr, value);
	return true;
}

static bool write_fixed_control(struct pmu *pmu, uint64_t value)
{
	unsigned int count = pmu->core->fixed_counters;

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
	case MSR_PERF_METRICS:
		return counters->present & CONTROL_METRICS;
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

static bool write_select(struct pmu *pmu, unsigned int index, uint64_t value)
{
	if (value & SELECT_RESERVED & ~(pmu->core->version >= 6 ? SELECT_V6 : 0))
		return false;
	counters_select(pmu, index, value, events_of(pmu, index, value));
	return true;
}

static bool write_extra(struct pmu *pmu, int extra, uint64_t value)
{
	if (!store_checked(&pmu->counters.extra[extra], value, pmu->core->extra_msrs[extra].valid))
		return false;
	for (unsigned int i = 0; i < pmu->core->general_counters; i++)
		write_select(pmu, i, pmu->counters.at[i].select);
	return true;
}

static bool intel_write(struct pmu *pmu, uint32_t msr, uint64_t value)
{
	struct counters *counters = &pmu->counters;
	uint64_t width_mask = MAKE_64BIT_MASK(0, pmu->config->width);
	int counter = full_width_counter(pmu, msr);
	int selected = selected_counter(pmu, msr);
	int extra = extra_index(pmu, msr);

	if (counter >= 0)
		return store_checked(&counters->at[counter].value, value, width_mask);
	if (extra >= 0)
		return write_extra(pmu, extra, value);
	if (selected >= 0)
		return write_select(pmu, selected, value);
	if (is_general(pmu, msr, MSR_PMC)) {
		counters->at[msr - MSR_PMC].value = sextract64(value, 0, 32) & width_mask;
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
