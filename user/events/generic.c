// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Perf's generic hardware, cache and software events, with the encodings that Linux gives them. */
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "events/spelling.h"

#define NEWER_ATOMS (GOLDMONT_PLUS | FROM_TREMONT)

/* Rows of one name are neighbours. */
static const struct generic {
	const char *name;
	enum core_family families;
	uint64_t config, offcore;
} generics[] = {
	{ "cycles", INTEL, 0x3c, 0 },
	{ "cycles", AMD, 0x76, 0 },
	{ "instructions", INTEL | AMD, 0xc0, 0 },
	{ "cache-references", INTEL, 0x4f2e, 0 },
	{ "cache-references", ZEN, 0xff60, 0 },
	{ "cache-references", OTHER_AMD, 0x77d, 0 },
	{ "cache-misses", INTEL, 0x412e, 0 },
	{ "cache-misses", ZEN, 0x964, 0 },
	{ "cache-misses", OTHER_AMD, 0x77e, 0 },
	{ "branches", INTEL, 0xc4, 0 },
	{ "branches", AMD, 0xc2, 0 },
	{ "branch-misses", INTEL, 0xc5, 0 },
	{ "branch-misses", AMD, 0xc3, 0 },
	{ "bus-cycles", INTEL, 0x13c, 0 },
	{ "ref-cycles", INTEL, 0x300, 0 },
	{ "ref-cycles", FROM_ZEN4, 0x100000120, 0 },
	{ "slots", ICE_LAKE | COVES, 0x400, 0 },
	{ "stalled-cycles-frontend", ZEN1, 0x287, 0 },
	{ "stalled-cycles-frontend", ZEN, 0xa9, 0 },
	{ "stalled-cycles-backend", ZEN1, 0x187, 0 },

	{ "L1-dcache-loads", BIG_CORES | ATOMS, 0x81d0, 0 },
	{ "L1-dcache-loads", ZEN, 0x40, 0 },
	{ "L1-dcache-load-misses", TO_ICE_LAKE, 0x151, 0 },
	{ "L1-dcache-load-misses", COVES, 0xe124, 0 },
	{ "L1-dcache-load-misses", ZEN, 0xc860, 0 },
	{ "L1-dcache-stores", BIG_CORES | ATOMS, 0x82d0, 0 },
	{ "L1-dcache-prefetches", ZEN, 0xff5a, 0 },
	{ "L1-icache-loads", ATOMS, 0x380, 0 },
	{ "L1-icache-loads", ZEN, 0x80, 0 },
	{ "L1-icache-load-misses", HASWELL | BROADWELL | ATOMS, 0x280, 0 },
	{ "L1-icache-load-misses", SKYLAKE | ICE_LAKE, 0x283, 0 },
	{ "L1-icache-load-misses", COVES, 0xe424, 0 },
	{ "L1-icache-load-misses", ZEN, 0x81, 0 },

	/* Lion Cove's responses are those of Intel's table; Linux 6.12 gives it Golden Cove's. */
	{ "LLC-loads", HASWELL | BROADWELL | ATOMS, 0x1b7, 0x10001 },
	{ "LLC-loads", SKYLAKE | ICE_LAKE, 0x1b7, 0x3fc0010001 },
	{ "LLC-loads", COVES, 0x12a, 0x10001 },
	{ "LLC-load-misses", HASWELL, 0x1b7, 0x3fb8400001 },
	{ "LLC-load-misses", BROADWELL, 0x1b7, 0x3fbc000001 },
	{ "LLC-load-misses", SKYLAKE | ICE_LAKE, 0x1b7, 0x3ffc020001 },
	{ "LLC-load-misses", GOLDEN_COVE, 0x12a, 0x3fbfc00001 },
	{ "LLC-load-misses", LION_COVE, 0x12a, 0xfe7f8000001 },
	{ "LLC-load-misses", GOLDMONT | GOLDMONT_PLUS, 0x1b7, 0x3600000001 },
	{ "LLC-load-misses", FROM_TREMONT, 0x1b7, 0x3f04000001 },
	{ "LLC-stores", HASWELL | BROADWELL | ATOMS, 0x1b7, 0x10002 },
	{ "LLC-stores", SKYLAKE | ICE_LAKE, 0x1b7, 0x3fc0010002 },
	{ "LLC-stores", GOLDEN_COVE, 0x12a, 0x3f3ffc0002 },
	{ "LLC-stores", LION_COVE, 0x12a, 0x10002 },
	{ "LLC-store-misses", HASWELL, 0x1b7, 0x3fb8400002 },
	{ "LLC-store-misses", BROADWELL, 0x1b7, 0x3fbc000002 },
	{ "LLC-store-misses", SKYLAKE | ICE_LAKE, 0x1b7, 0x3ffc020002 },
	{ "LLC-store-misses", GOLDEN_COVE, 0x12a, 0x3f3fc00002 },
	{ "LLC-store-misses", LION_COVE, 0x12a, 0xfe7f8000002 },
	{ "LLC-store-misses", GOLDMONT | GOLDMONT_PLUS, 0x1b7, 0x3600000002 },
	{ "LLC-store-misses", FROM_TREMONT, 0x1b7, 0x3f04000002 },

	{ "dTLB-loads", BIG_CORES | ATOMS, 0x81d0, 0 },
	{ "dTLB-loads", ZEN, 0xff45, 0 },
	{ "dTLB-load-misses", HASWELL | BROADWELL, 0x108, 0 },
	{ "dTLB-load-misses", SKYLAKE | ICE_LAKE | NEWER_ATOMS, 0xe08, 0 },
	{ "dTLB-load-misses", COVES, 0xe12, 0 },
	{ "dTLB-load-misses", ZEN, 0xf045, 0 },
	{ "dTLB-stores", BIG_CORES | ATOMS, 0x82d0, 0 },
	{ "dTLB-store-misses", HASWELL | BROADWELL, 0x149, 0 },
	{ "dTLB-store-misses", SKYLAKE | ICE_LAKE | NEWER_ATOMS, 0xe49, 0 },
	{ "dTLB-store-misses", COVES, 0xe13, 0 },
	{ "iTLB-loads", HASWELL | BROADWELL, 0x6085, 0 },
	{ "iTLB-loads", SKYLAKE, 0x2085, 0 },
	{ "iTLB-loads", GOLDMONT | GOLDMONT_PLUS, 0xc0, 0 },
	{ "iTLB-loads", ZEN, 0x84, 0 },
	{ "iTLB-load-misses", HASWELL | BROADWELL, 0x185, 0 },
	{ "iTLB-load-misses", SKYLAKE | ICE_LAKE, 0xe85, 0 },
	{ "iTLB-load-misses", COVES, 0xe11, 0 },
	{ "iTLB-load-misses", ATOMS, 0x481, 0 },
	{ "iTLB-load-misses", ZEN, 0xff85, 0 },

	{ "branch-loads", COVES, 0x4c4, 0 },
	{ "branch-loads", INTEL, 0xc4, 0 },
	{ "branch-loads", AMD, 0xc2, 0 },
	{ "branch-load-misses", COVES, 0x4c5, 0 },
	{ "branch-load-misses", INTEL, 0xc5, 0 },
	{ "branch-load-misses", AMD, 0xc3, 0 },

	{ "node-loads", HASWELL, 0x1b7, 0x1f80400001 },
	{ "node-loads", BROADWELL, 0x1b7, 0x1f84000001 },
	{ "node-loads", SKYLAKE | ICE_LAKE, 0x1b7, 0x1fc4000001 },
	{ "node-loads", GOLDEN_COVE, 0x12a, 0x10c000001 },
	{ "node-load-misses", HASWELL | BROADWELL, 0x1b7, 0x1fb8000001 },
	{ "node-load-misses", SKYLAKE | ICE_LAKE, 0x1b7, 0x1ff8000001 },
	{ "node-load-misses", GOLDEN_COVE, 0x12a, 0x3fb3000001 },
	{ "node-stores", HASWELL, 0x1b7, 0x1f80400002 },
	{ "node-stores", BROADWELL, 0x1b7, 0x1f84000002 },
	{ "node-stores", SKYLAKE | ICE_LAKE, 0x1b7, 0x1fc4000002 },
	{ "node-store-misses", HASWELL | BROADWELL, 0x1b7, 0x1fb8000002 },
	{ "node-store-misses", SKYLAKE | ICE_LAKE, 0x1b7, 0x1ff8000002 },
};

static const char *const software[] = {
	[PERF_COUNT_SW_CPU_CLOCK] = "cpu-clock",
	[PERF_COUNT_SW_TASK_CLOCK] = "task-clock",
	[PERF_COUNT_SW_PAGE_FAULTS] = "page-faults",
	[PERF_COUNT_SW_CONTEXT_SWITCHES] = "context-switches",
	[PERF_COUNT_SW_CPU_MIGRATIONS] = "cpu-migrations",
	[PERF_COUNT_SW_PAGE_FAULTS_MIN] = "minor-faults",
	[PERF_COUNT_SW_PAGE_FAULTS_MAJ] = "major-faults",
	[PERF_COUNT_SW_ALIGNMENT_FAULTS] = "alignment-faults",
	[PERF_COUNT_SW_EMULATION_FAULTS] = "emulation-faults",
	[PERF_COUNT_SW_CGROUP_SWITCHES] = "cgroup-switches",
};

/* Each is a name, then the others that perf takes for it. */
static const char *const aliases[] = {
	"cycles|cpu-cycles",
	"branches|branch-instructions",
	"branch-misses", /* which would read as a cache event */
	"ref-cycles|ref-cpu-cycles",
	"stalled-cycles-frontend|idle-cycles-frontend",
	"stalled-cycles-backend|idle-cycles-backend",
	"minor-faults|page-faults-min",
	"major-faults|page-faults-maj",
	"page-faults|faults",
	"context-switches|cs",
	"cpu-migrations|migrations",
	NULL,
};

static const char *const caches[] = {
	"L1-dcache|l1-d|l1d|L1-data",
	"L1-icache|l1-i|l1i|L1-instruction",
	"LLC",
	"dTLB|d-tlb|Data-TLB",
	"iTLB|i-tlb|Instruction-TLB",
	"branch|bpu|btb|bpc",
	"node",
	NULL,
};
static const char *const operations[] = {
	"load|loads|read",
	"store|stores|write",
	"prefetch|prefetches|speculative-read|speculative-load",
	NULL,
};
static const char *const results[] = { "refs|Reference|ops|access", "misses|miss", NULL };

/* If *@text begins with a word of one of @choices, steps over it and returns which; else -1. */
static int take_word(const char **text, const char *const *choices)
{
	for (int i = 0; choices[i]; i++) {
		for (const char *word = choices[i]; *word;) {
			size_t length = strcspn(word, "|");

			if (!strncasecmp(*text, word, length) && strchr("-", (*text)[length])) {
				*text += length + ((*text)[length] && (*text)[length + 1]);
				return i;
			}
			word += length + (word[length] == '|');
		}
	}
	return -1;
}

struct name {
	char text[40];
};

/* The usual spelling of an alias or a cache event; empty for any other name. */
static struct name usual_name(const char *typed)
{
	static const char *const plurals[] = { "loads", "stores", "prefetches" };
	const char *rest = typed, *operation;
	int first = take_word(&rest, aliases), second;
	struct name name = {};

	if (first >= 0 && !*rest) {
		memcpy(name.text, aliases[first], strcspn(aliases[first], "|"));
		return name;
	}
	rest = typed;
	first = take_word(&rest, caches);
	second = take_word(&rest, operations);
	second = second < 0 ? 0 : second;
	if (first < 0)
		return name;

	bool misses = take_word(&rest, results) == 1;

	operation = misses ? operations[second] : plurals[second];
	if (!*rest)
		snprintf(name.text, sizeof(name.text), "%.*s-%.*s%s",
			 (int)strcspn(caches[first], "|"), caches[first],
			 (int)strcspn(operation, "|"), operation, misses ? "-misses" : "");
	return name;
}

bool generic_software(const char *typed, enum perf_sw_ids *id)
{
	struct name usual = usual_name(typed);

	for (size_t i = 0; i < ARRAY_SIZE(software); i++) {
		*id = i;
		if (software[i] && !strcasecmp(*usual.text ? usual.text : typed, software[i]))
			return true;
	}
	return false;
}

enum generic_answer generic_hardware(const struct core *core, const char *typed,
				     struct event_encoding *encoding)
{
	struct name usual = usual_name(typed);
	enum perf_sw_ids unused;
	bool known = *usual.text && !generic_software(typed, &unused);

	for (const struct generic *row = generics; row < generics + ARRAY_SIZE(generics); row++) {
		if (strcasecmp(*usual.text ? usual.text : typed, row->name))
			continue;
		known = true;
		if (row->families & core->family) {
			*encoding = (struct event_encoding){ .config = row->config,
							     .extra_value = row->offcore };
			return GENERIC_FOUND;
		}
	}
	return known ? GENERIC_NOT_HERE : GENERIC_UNKNOWN;
}

const char *generic_next_name(size_t *position)
{
	while (*position < ARRAY_SIZE(generics)) {
		size_t i = (*position)++;

		if (!i || strcmp(generics[i].name, generics[i - 1].name))
			return generics[i].name;
	}
	while (*position < ARRAY_SIZE(generics) + ARRAY_SIZE(software)) {
		const char *name = software[(*position)++ - ARRAY_SIZE(generics)];

		if (name)
			return name;
	}
	return NULL;
}
