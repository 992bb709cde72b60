/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One type of core of a processor: what every spelling is resolved against. */
#ifndef EVENTS_CORE_H
#define EVENTS_CORE_H

#include "events/event.h"

/* Cores whose generic events and rules are the same. Bits, so that a table can name several. */
enum core_family {
	HASWELL = 1 << 0,
	BROADWELL = 1 << 1,
	SKYLAKE = 1 << 2,
	ICE_LAKE = 1 << 3,
	GOLDEN_COVE = 1 << 4,
	LION_COVE = 1 << 5,
	KNIGHTS_LANDING = 1 << 6,
	GOLDMONT = 1 << 7,
	GOLDMONT_PLUS = 1 << 8,
	TREMONT = 1 << 9,
	GRACEMONT = 1 << 10,
	CRESTMONT = 1 << 11, /* and Skymont */
	OTHER_INTEL = 1 << 12,
	ZEN1 = 1 << 13,
	ZEN2 = 1 << 14,
	ZEN3 = 1 << 15,
	ZEN4 = 1 << 16,
	ZEN5 = 1 << 17,
	LATER_ZEN = 1 << 18,
	OTHER_AMD = 1 << 19,
	OTHER_VENDOR = 1 << 20,

	TO_SKYLAKE = HASWELL | BROADWELL | SKYLAKE,
	TO_ICE_LAKE = TO_SKYLAKE | ICE_LAKE,
	COVES = GOLDEN_COVE | LION_COVE,
	BIG_CORES = TO_ICE_LAKE | COVES,
	FROM_TREMONT = TREMONT | GRACEMONT | CRESTMONT,
	ATOMS = GOLDMONT | GOLDMONT_PLUS | FROM_TREMONT,
	INTEL = BIG_CORES | KNIGHTS_LANDING | ATOMS | OTHER_INTEL,
	FROM_ZEN4 = ZEN4 | ZEN5 | LATER_ZEN,
	ZEN = ZEN1 | ZEN2 | ZEN3 | FROM_ZEN4,
	AMD = ZEN | OTHER_AMD,
};

struct core {
	const struct event_cpu *cpu;
	unsigned int type;
	enum core_family family;
	uint64_t counters;
	const char *table;  /* its name among the vendors' events, or NULL */
	const char *libpfm; /* libpfm4's name for it, or NULL */
};

struct core core_of(const struct event_cpu *cpu, unsigned int type);

/* The fields of an event select. */
#define SELECT_CODE UINT64_C(0xff)
#define SELECT_UMASK UINT64_C(0xff00)
#define SELECT_USER BIT(16)
#define SELECT_KERNEL BIT(17)
#define SELECT_EDGE BIT(18)
#define SELECT_INTERRUPT BIT(20)
#define SELECT_ANY BIT(21)
#define SELECT_ENABLE BIT(22)
#define SELECT_INVERT BIT(23)
#define SELECT_CMASK UINT64_C(0xff000000)
#define SELECT_AMD_CODE (SELECT_CODE | UINT64_C(0xf) << 32)
#define SELECT_EQUAL BIT(36)
#define SELECT_UMASK2 (UINT64_C(0xff) << 40)

/* Holds a threshold for sampling, which counting cannot use. */
#define MSR_LOAD_LATENCY 0x3f6

/* The bits of a select that mean something to this core. */
uint64_t encoding_valid_bits(const struct core *core);
/*
 * Checks an encoding, and adds what its spelling left out: the counters that it may use, the
 * extra MSR that its value is for, its other offcore code, and whether it needs a pair.
 */
int encoding_complete(const struct core *core, struct event_encoding *encoding);
/* Spreads @value over the bits of @field. Returns false if it does not fit. */
bool encoding_set(uint64_t *config, uint64_t field, uint64_t value);

#endif
