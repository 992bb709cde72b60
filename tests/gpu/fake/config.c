// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * $FAKE_GPU holds settings such as "seed=7 noise=2": those in the table below, and
 *
 *   level=ENTRIES:BYTES:CYCLES[:WAYS[:COPIES]]   one for each TLB level
 *   level=random                                 the seed chooses the levels, cache and noise
 *   sides=random                                 the seed chooses the hash, its cost and the noise
 *   fail=FUNCTION                                its call number fail_at fails
 *   report=FILE                                  gets one line of JSON at exit
 */
#include <execinfo.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "fake.h"
#include "stats/random.h"

#define HIT_CYCLES 280

struct config config;
struct state state = { .memory_kind = "device", .bound_node = -1 };

static json_t *calls, *paths, *violations;

static const struct {
	const char *name;
	uint64_t *value, preset;
} settings[] = {
	{ "seed", &config.seed, 1 },
	{ "noise", &config.noise, 3 }, /* deviation of a load, in cycles */
	{ "sms", &config.sms, 12 },
	{ "sm_step", &config.sm_step, 1 }, /* between the SMs' numbers */
	{ "memory", &config.memory, BIT(34) },
	{ "addresses", &config.addresses, BIT(47) }, /* the most that one reservation gets */
	{ "cache", &config.cache, BIT(25) },
	{ "mhz", &config.mhz, 1980 },
	{ "throttle", &config.throttle, 0 }, /* NVML's mask */
	{ "devices", &config.devices, 1 },
	{ "init", &config.init, 0 }, /* what cuInit returns */
	{ "vmm", &config.vmm, 1 },
	{ "hmm", &config.hmm, 0 },
	{ "nvml", &config.nvml, 1 },
	{ "hang", &config.hang, 0 }, /* from this launch on, work never ends */
	{ "starve", &config.starve,
	  0 }, /* after the census, this many launches miss the first SM */
	{ "driver", &config.driver, CUDA_VERSION },
	{ "group_sms", &config.group_sms, 2 },	 /* the finest split */
	{ "extra_tpcs", &config.extra_tpcs, 0 }, /* a mask of those that every green context gets */
	{ "sides", &config.sides, 0xb3000 },	 /* the hash of L2's sides; 0: there is one */
	{ "far_cycles", &config.far_cycles, 200 },
	{ "crooked", &config.crooked, 0 }, /* the percentage of chunks that defy the hash */
	{ "crooked_from", &config.crooked_from, 0 }, /* after this many atomics */
	{ "l2", &config.l2, 0 },	   /* the size that the card states, if not its cache's */
	{ "others", &config.others, 0 },   /* processes on the card */
	{ "serial", &config.serial, 0 },   /* streams take turns */
	{ "corrupt", &config.corrupt, 0 }, /* one float of each kernel's output is a little off */
	{ "paths", &config.paths, 0 },	   /* report the first call from each distinct stack */
	{ "launch_ns", &config.launch_ns, 0 }, /* the host's time for a launch */
	{ "fail_at", &config.fail_at, 1 },
};

static uint64_t take_number(char **text)
{
	static const char prefixes[] = "KMGT";
	uint64_t value = strtoull(*text, text, 0);
	const char *prefix = **text ? strchr(prefixes, **text) : NULL;

	if (prefix) {
		value <<= 10 * (prefix - prefixes + 1);
		++*text;
	}
	*text += **text == ':';
	return value;
}

static void add_level(char *text)
{
	struct level *level = &config.levels[config.level_count++];

	level->entries = take_number(&text);
	level->entry_bytes = take_number(&text);
	level->miss_cycles = take_number(&text);
	level->ways = take_number(&text);
	level->copies = take_number(&text);
	if (!level->ways)
		level->ways = level->entries;
}

static double between(uint64_t *seed, double low, double high)
{
	return low * pow(high / low, random_real(seed));
}

/* A small level is fully associative; a large one has a power of two of sets. */
static void shape_level(struct level *level, uint64_t *seed, double least_entries)
{
	static const uint64_t ways[] = { 4, 6, 8, 12, 16 };

	level->entries = level->ways = (uint64_t)least_entries;
	if (least_entries > 48 || random_next(seed) % 4 == 0) {
		level->ways = ways[random_next(seed) % ARRAY_SIZE(ways)];
		for (level->entries = level->ways; (double)level->entries < least_entries;)
			level->entries *= 2;
	}
	level->low_bits = random_next(seed) % 3 == 0;
	level->random = random_next(seed) % 4 == 0;
}

/* Each level has at least three times the entries of the one before, and none smaller. */
static void plant_random_levels(void)
{
	uint64_t seed = config.seed, shift = 16 + random_next(&seed) % 6;
	double below = HIT_CYCLES, least = 8;

	config.level_count = 1 + random_next(&seed) % 3;
	for (size_t i = 0; i < config.level_count; i++) {
		struct level *level = &config.levels[i];
		double most = 2048 / pow(6, (double)(config.level_count - 1 - i));

		shape_level(level, &seed, between(&seed, least, fmax(least, most)));
		level->entry_bytes = BIT(shift);
		level->miss_cycles = (uint64_t)ceil(below * between(&seed, 0.03, 0.6));
		below += (double)level->miss_cycles;
		least = 3 * (double)level->entries;
		shift += random_next(&seed) % (26 - shift < 5 ? 26 - shift : 5);
	}
	config.noise = 1 + random_next(&seed) % 10;
	config.cache = BIT(20 + random_next(&seed) % 6);
}

static void plant_random_sides(void)
{
	uint64_t seed = config.seed;

	config.sides = (1 + random_next(&seed) % 511) << 12;
	config.far_cycles = 140 + random_next(&seed) % 120;
	config.noise = 5 + random_next(&seed) % 56;
}

static bool apply(const char *name, char *value)
{
	if (!strcmp(name, "sides") && !strcmp(value, "random")) {
		plant_random_sides();
		return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		if (!strcmp(name, settings[i].name)) {
			*settings[i].value = take_number(&value);
			return true;
		}
	}
	if (!strcmp(name, "fail"))
		config.fail = value;
	else if (!strcmp(name, "report"))
		config.report = value;
	else if (strcmp(name, "level") || config.level_count == MAX_LEVELS)
		return false;
	else if (!strcmp(value, "random"))
		plant_random_levels();
	else
		add_level(value);
	return true;
}

__attribute__((constructor)) static void configure(void)
{
	static char text[1024];
	const char *given = getenv("FAKE_GPU");
	char *rest = text;

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		*settings[i].value = settings[i].preset;
	snprintf(text, sizeof(text), "%s", given ? given : "");
	while (rest) {
		char *value = strsep(&rest, " \t\n"), *name = strsep(&value, "=");

		if (*name && (!value || !apply(name, value))) {
			fprintf(stderr, "FAKE_GPU: bad setting '%s'\n", name);
			abort();
		}
	}
	calls = json_object();
	paths = json_object();
	violations = json_array();
}

CUresult violation(const char *function, const char *rule)
{
	json_array_append_new(violations, json_sprintf("%s: %s", function, rule));
	return CUDA_ERROR_INVALID_VALUE;
}

static void note_path(const char *function, json_int_t count)
{
	void *frames[32];
	size_t bytes = backtrace(frames, ARRAY_SIZE(frames)) * sizeof(*frames);

	if (!json_object_getn(paths, (char *)frames, bytes))
		json_object_setn_new_nocheck(paths, (char *)frames, bytes,
					     json_pack("[sI]", function, count));
}

static json_t *first_calls(void)
{
	json_t *list = json_array(), *call;
	const char *stack;

	json_object_foreach(paths, stack, call)
		json_array_append(list, call);
	return list;
}

bool injected(const char *function)
{
	json_int_t count = json_integer_value(json_object_get(calls, function)) + 1;

	json_object_set_new(calls, function, json_integer(count));
	if (config.paths)
		note_path(function, count);
	return config.fail && !strcmp(function, config.fail) && (uint64_t)count == config.fail_at;
}

static json_t *planted_levels(void)
{
	json_t *levels = json_array();

	for (const struct level *level = config.levels; level < config.levels + config.level_count;
	     level++)
		json_array_append_new(levels,
				      json_pack("{sI sI sI sI sb sb}", "entries", level->entries,
						"entry_bytes", level->entry_bytes, "miss_cycles",
						level->miss_cycles, "ways", level->ways, "low_bits",
						level->low_bits, "random", level->random));
	return levels;
}

static json_t *planted_sides(void)
{
	json_t *with_first = json_array();

	for (unsigned int sm = 0; sm < config.sms; sm++)
		if (side_of_sm(sm) == side_of_sm(0))
			json_array_append_new(with_first, json_integer(sm * config.sm_step));
	return json_pack("{sI so sI sI sI}", "mask", config.sides, "first_sms", with_first, "near",
			 state.accesses[0], "far", state.accesses[1], "touches", state.touches);
}

__attribute__((destructor)) static void report(void)
{
	uint64_t leaks = memory_leaks() + state.contexts + state.greens + state.libraries +
			 state.streams + state.events + state.nvml;
	json_t *all =
		json_pack("{sI so so so sI sI sI sI sI ss si sb}", "seed", config.seed, "planted",
			  planted_levels(), "violations", violations, "calls", calls, "leaks",
			  leaks, "launches", state.launches, "loads", state.loads, "stores",
			  state.stores, "flushes", state.flushes, "memory", state.memory_kind,
			  "bound_node", state.bound_node, "real_nvml", has_real_nvml);

	json_object_set_new(all, "sides", planted_sides());
	json_object_set_new(all, "paths", first_calls());
	if (config.report)
		json_dump_file(all, config.report, JSON_COMPACT);
	json_decref(all);
}
