// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Perf's generic hardware events, with the encodings that Linux gives them. */
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "events/spelling.h"

#define FIXED(n) BIT(PMUBENCH_FIXED + (n))

struct generic {
	const char *names[2];
	uint64_t intel, intel_fixed; /* 0: none */
	uint64_t zen[3];	     /* on Zen 1; on Zen 2 and 3; from Zen 4 */
};

static const struct generic generics[] = {
	{ { "cycles", "cpu-cycles" }, 0x3c, FIXED(1), { 0x76, 0x76, 0x76 } },
	{ { "instructions" }, 0xc0, FIXED(0), { 0xc0, 0xc0, 0xc0 } },
	{ { "cache-references" }, 0x4f2e, 0, { 0xff60, 0xff60, 0xff60 } },
	{ { "cache-misses" }, 0x412e, 0, { 0x964, 0x964, 0x964 } },
	{ { "branches", "branch-instructions" }, 0xc4, 0, { 0xc2, 0xc2, 0xc2 } },
	{ { "branch-misses" }, 0xc5, 0, { 0xc3, 0xc3, 0xc3 } },
	{ { "bus-cycles" }, 0x13c, 0, { 0, 0, 0 } },
	{ { "ref-cycles" }, 0, FIXED(2), { 0, 0, 0x100000120 } },
	{ { "stalled-cycles-frontend", "idle-cycles-frontend" }, 0, 0, { 0x287, 0xa9, 0xa9 } },
	{ { "stalled-cycles-backend", "idle-cycles-backend" }, 0, 0, { 0x187, 0, 0 } },
};

static const char *const software[][2] = {
	[PERF_COUNT_SW_CPU_CLOCK] = { "cpu-clock" },
	[PERF_COUNT_SW_TASK_CLOCK] = { "task-clock" },
	[PERF_COUNT_SW_PAGE_FAULTS] = { "page-faults", "faults" },
	[PERF_COUNT_SW_CONTEXT_SWITCHES] = { "context-switches", "cs" },
	[PERF_COUNT_SW_CPU_MIGRATIONS] = { "cpu-migrations", "migrations" },
	[PERF_COUNT_SW_PAGE_FAULTS_MIN] = { "minor-faults" },
	[PERF_COUNT_SW_PAGE_FAULTS_MAJ] = { "major-faults" },
};

static const struct generic *find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(generics); i++)
		for (size_t n = 0; n < ARRAY_SIZE(generics[i].names) && generics[i].names[n]; n++)
			if (!strcasecmp(name, generics[i].names[n]))
				return &generics[i];
	return NULL;
}

int event_generic(const struct event_cpu *target, const char *name, struct event *event)
{
	const struct generic *generic = find(name);
	const struct cpu_model *cpu = &target->model;
	unsigned int zen = cpu_model_zen(cpu);
	uint64_t config = 0, fixed = 0;

	for (size_t i = 0; i < ARRAY_SIZE(software); i++) {
		if (strcasecmp(name, software[i][0]) && strcasecmp(name, software[i][1] ?: "-"))
			continue;
		event->kind = EVENT_SOFTWARE;
		event->software = i;
		return 0;
	}
	if (!generic)
		return -ENOENT;
	if (cpu->vendor == VENDOR_INTEL) {
		config = generic->intel;
		fixed = generic->intel_fixed;
	} else if (zen) {
		config = generic->zen[(zen >= 2) + (zen >= 4)];
	}
	if (!config && !fixed)
		return error_input("event '%s' has no encoding on this CPU (%s)", name,
				   cpu_model_id(cpu).text);
	event->encodings[0].config = config ? config : 0x300;
	event->encodings[0].allowed = (config ? EVENT_GENERAL_COUNTERS : 0) | fixed;
	event->encodings[1] = event->encodings[0];
	return 0;
}

const char *event_generic_guess(const char *name)
{
	struct text_guess guess = { .typed = name };

	for (size_t i = 0; i < ARRAY_SIZE(generics); i++)
		for (size_t n = 0; n < ARRAY_SIZE(generics[i].names) && generics[i].names[n]; n++)
			text_guess_try(&guess, generics[i].names[n]);
	return guess.best;
}

uint64_t event_config_of_fixed(unsigned int counter)
{
	for (size_t i = 0; i < ARRAY_SIZE(generics); i++)
		if (generics[i].intel_fixed == BIT(counter) && generics[i].intel)
			return generics[i].intel;
	return 0;
}
