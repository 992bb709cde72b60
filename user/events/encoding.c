// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The rules that an encoding obeys, however it was spelled. */
#include <inttypes.h>

#include "base/error.h"
#include "events/table.h"

/* libpfm4 prints these as part of a code, and perf ignores them. */
#define CONTROL_BITS (SELECT_USER | SELECT_KERNEL | SELECT_INTERRUPT | SELECT_ENABLE)
#define SELECT_COMMON (SELECT_CODE | SELECT_UMASK | SELECT_EDGE | SELECT_INVERT | SELECT_CMASK)
#define SELECT_EVENT (SELECT_CODE | SELECT_UMASK | SELECT_UMASK2)

#define FIXED(n) BIT(PMUBENCH_FIXED + (n))
#define LOW_FOUR 0xf
#define SLOTS_COUNTER 3
#define GENERAL_SLOTS 0x1a4
#define FRONT_END_CODE 0xc6
#define AMD_RETIRED_FLOPS 0x003
#define EVEN_COUNTERS 0x55555555

/* What perf takes for each fixed counter. Where the code is not 0, general counters have it too. */
static const uint64_t fixed_configs[] = { 0xc0, 0x3c, 0x300, 0x400, 0x73, 0x19c, 0x2c2 };

/* Linux's constraints for events that Intel's table for this core does not have yet. */
static const struct {
	uint64_t config, allowed;
} lion_cove_limits[] = {
	{ 0x0148, 0x4 }, { 0x0175, 0x4 }, { 0x08a3, 0x4 }, { 0x0ca3, 0x4 },
	{ 0x04a4, 0x1 }, { 0x08a4, 0x1 }, { 0x10a4, 0x8 }, { 0x01b1, 0x8 },
};

uint64_t event_config_of_fixed(unsigned int counter)
{
	counter -= PMUBENCH_FIXED;
	return counter < ARRAY_SIZE(fixed_configs) ? fixed_configs[counter] : 0;
}

bool encoding_set(uint64_t *config, uint64_t field, uint64_t value)
{
	*config &= ~field;
	for (; field; field &= field - 1, value >>= 1)
		if (value & 1)
			*config |= field & -field;
	return !value;
}

uint64_t encoding_valid_bits(const struct core *core)
{
	uint64_t valid = SELECT_COMMON;

	if (core->family & AMD)
		valid |= SELECT_AMD_CODE;
	if (core->family & (TO_SKYLAKE | KNIGHTS_LANDING | OTHER_INTEL))
		valid |= SELECT_ANY;
	if (core->family & (LION_COVE | CRESTMONT | OTHER_INTEL))
		valid |= SELECT_EQUAL | SELECT_UMASK2;
	return valid;
}

/* Intel writes fixed counter n as event 0 with the unit mask n + 1. */
static int complete_fixed(const struct core *core, struct event_encoding *encoding)
{
	uint64_t counter = bits(encoding->config, 15, 8) - 1;
	uint64_t qualifiers = encoding->config & ~SELECT_UMASK;

	if (counter >= ARRAY_SIZE(fixed_configs))
		return error_input("no counter has the code 0x%" PRIx64
				   "; for topdown, use -g topdown",
				   encoding->config);
	encoding->config = fixed_configs[counter];
	encoding->allowed = FIXED(counter);
	if (!qualifiers &&
	    (counter < SLOTS_COUNTER || (counter == SLOTS_COUNTER && core->cpu->core_types == 1)))
		return 0;

	/* Only a general counter takes qualifiers, or has this event on every core. */
	if (counter == SLOTS_COUNTER)
		encoding->config = GENERAL_SLOTS;
	if (!(encoding->config & SELECT_CODE))
		return error_input("only a fixed counter has it, and that takes no qualifiers");
	encoding->config |= qualifiers;
	encoding->allowed = EVENT_GENERAL_COUNTERS;
	return 0;
}

static bool is_architectural(uint64_t config)
{
	return config == 0x3c || config == 0x13c || config == 0xc0 || config == 0xc4 ||
	       config == 0xc5 || config == 0x412e || config == 0x4f2e;
}

/* What the vendor's table says about the events nearest to a code. */
struct kin {
	uint64_t allowed;
	unsigned int extra_msr; /* that every event with this code and unit mask needs */
};

static struct kin find_kin(const struct core *core, uint64_t config)
{
	static const uint64_t likeness[] = { SELECT_CODE, SELECT_EVENT, UINT64_MAX };
	struct table_cursor cursor = event_table_begin(core);
	struct table_event event;
	struct kin kin = {};
	size_t best = 0;

	while (event_table_next(&cursor, &event)) {
		const struct event_encoding *other = &event.encoding;
		size_t rank = 0;

		while (rank < ARRAY_SIZE(likeness) && !((other->config ^ config) & likeness[rank]))
			rank++;
		if (!rank || rank < best)
			continue;
		if (rank > best)
			kin = (struct kin){ other->allowed, rank > 1 ? other->extra_msr : 0 };
		best = rank;
		kin.allowed &= other->allowed;
		if (!other->extra_msr)
			kin.extra_msr = 0;
	}
	return kin;
}

/* Intel keeps many events off a big core's upper counters, where they would miscount. */
static uint64_t allowed_counters(const struct core *core, uint64_t config, const struct kin *kin)
{
	if (core->family == LION_COVE)
		for (size_t i = 0; i < ARRAY_SIZE(lion_cove_limits); i++)
			if (lion_cove_limits[i].config == (config & SELECT_EVENT))
				return lion_cove_limits[i].allowed;
	return kin->allowed ?: core->family & ATOMS ? EVENT_GENERAL_COUNTERS : LOW_FOUR;
}

/* Which offcore MSR the code reads, or 0, and in @other the code that reads the other one. */
static unsigned int offcore_msr(const struct core *core, uint64_t config, uint64_t *other)
{
	static const struct {
		enum core_family families;
		uint64_t codes[2];
	} pairs[] = {
		{ COVES | OTHER_INTEL, { 0x12a, 0x12b } },
		{ ATOMS | KNIGHTS_LANDING | OTHER_INTEL, { 0x1b7, 0x2b7 } },
		{ TO_ICE_LAKE | OTHER_INTEL, { 0x1b7, 0x1bb } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		for (unsigned int n = 0; n < 2 && pairs[i].families & core->family; n++) {
			if (pairs[i].codes[n] != (config & SELECT_EVENT))
				continue;
			*other = (config & ~SELECT_EVENT) | pairs[i].codes[!n];
			return PMUBENCH_MSR_OFFCORE_0 + n;
		}
	}
	return 0;
}

static bool is_offcore(unsigned int msr)
{
	return msr == PMUBENCH_MSR_OFFCORE_0 || msr == PMUBENCH_MSR_OFFCORE_1;
}

static int complete_offcore(const struct core *core, unsigned int msr, uint64_t other,
			    struct event_encoding *encoding)
{
	if (encoding->extra_msr && !is_offcore(encoding->extra_msr))
		return error_input("an offcore event takes offcore_rsp=, and no other value");
	if (!encoding->extra_value)
		return error_input("it counts nothing without a response: add offcore_rsp=VALUE");
	/* A table gives the first code even for an event that only the second MSR has. */
	if (encoding->pinned && encoding->extra_msr != msr) {
		encoding->config = other;
		return 0;
	}
	encoding->extra_msr = msr;
	/* The second code of an unknown core is a guess. */
	if (!encoding->pinned && core->family != OTHER_INTEL)
		encoding->other_config = other;
	return 0;
}

static int complete_extra(const struct core *core, unsigned int needed,
			  struct event_encoding *encoding)
{
	uint64_t other;
	unsigned int offcore = offcore_msr(core, encoding->config, &other);
	unsigned int given = encoding->extra_msr;

	if (offcore && (encoding->extra_value || core->family != OTHER_INTEL))
		return complete_offcore(core, offcore, other, encoding);
	if (!needed && encoding->extra_value && (encoding->config & SELECT_CODE) == FRONT_END_CODE)
		needed = PMUBENCH_MSR_FRONT_END;

	if (needed == MSR_LOAD_LATENCY || given == MSR_LOAD_LATENCY)
		return error_input(
			"load latency events can only be sampled: see 'pmubench-ctl record'");
	if (needed && needed != PMUBENCH_MSR_FRONT_END)
		return error_input("it needs MSR 0x%x, which pmubench does not program for it",
				   needed);
	if (needed && (!encoding->extra_value || is_offcore(given)))
		return error_input("it needs a value for the front-end MSR: add frontend=VALUE");
	if (!needed && encoding->extra_value)
		return error_input(
			"its code reads no extra MSR on this CPU, so the value 0x%" PRIx64
			" would be lost",
			encoding->extra_value);
	encoding->extra_msr = needed;
	return 0;
}

static int complete_intel(const struct core *core, struct event_encoding *encoding)
{
	struct kin kin = { .extra_msr = encoding->extra_msr };
	uint64_t config = encoding->config;

	if (!(config & SELECT_CODE))
		return complete_fixed(core, encoding) ?: complete_extra(core, 0, encoding);
	if (is_architectural(config))
		kin = (struct kin){ .allowed = EVENT_GENERAL_COUNTERS };
	else if (!encoding->allowed)
		kin = find_kin(core, config);
	if (!encoding->allowed)
		encoding->allowed = allowed_counters(core, config, &kin);
	for (unsigned int n = 0; n < 2; n++)
		if (config == fixed_configs[n])
			encoding->allowed |= FIXED(n);
	return complete_extra(core, kin.extra_msr, encoding);
}

int encoding_complete(const struct core *core, struct event_encoding *encoding)
{
	uint64_t invalid = encoding->config & ~CONTROL_BITS & ~encoding_valid_bits(core);

	encoding->config &= ~CONTROL_BITS;
	if (invalid)
		return error_input(
			"it sets bits 0x%" PRIx64 ", which this CPU's events cannot have", invalid);
	if (!encoding->config)
		return error_input("its code is 0");
	if (core->family & INTEL)
		return complete_intel(core, encoding);

	if (encoding->extra_value)
		return error_input("only Intel's events take a value for an extra MSR");
	encoding->paired =
		core->family & ZEN && (encoding->config & SELECT_AMD_CODE) == AMD_RETIRED_FLOPS;
	encoding->allowed = (encoding->allowed ?: EVENT_GENERAL_COUNTERS) &
			    (encoding->paired ? EVEN_COUNTERS : EVENT_GENERAL_COUNTERS);
	return 0;
}
