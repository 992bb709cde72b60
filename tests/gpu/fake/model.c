// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The time of a load: TLB levels, an L2 whose latency varies by line and SM, and noise. */
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "fake.h"
#include "stats/random.h"

#define LINE_BYTES 128
#define CACHE_WAYS 4
#define NEAREST_CYCLES 255
#define DISTANCE_CYCLES 32
#define DRAM_CYCLES 350
#define HOST_CYCLES 900
/* One load in this many is preempted. */
#define PREEMPTION_ODDS 262144
#define PREEMPTION_CYCLES 50000
/* Another process takes its turn after this many loads, and leaves the TLBs empty. */
#define SLICE_LOADS 12000
#define SLICE_CYCLES 4000000
#define RAMP_NS (60 * NSEC_PER_MSEC)

/* Tags are stored plus one, so that zero is empty. */
static struct copy {
	uint64_t *tags;
	uint64_t flush, newest;
} copies[MAX_LEVELS][MAX_SMS];

static uint64_t *cache, noise, flushes;

uint64_t model_mhz(void)
{
	return state.busy_ns < RAMP_NS ? IDLE_MHZ : config.mhz;
}

void model_begin_launch(void)
{
	flushes++;
	if (cache)
		return;
	noise = config.seed;
	cache = calloc(config.cache / LINE_BYTES, sizeof(*cache));
	if (!cache)
		abort();
}

/* Keeps the set in order of use, newest first. */
static bool touch_lru(uint64_t *set, uint64_t ways, uint64_t tag)
{
	uint64_t moved = tag;

	for (uint64_t way = 0; way < ways; way++) {
		uint64_t held = set[way];

		set[way] = moved;
		if (held == tag)
			return true;
		moved = held;
	}
	return false;
}

static bool touch_random(uint64_t *set, uint64_t ways, uint64_t tag)
{
	uint64_t way = 0;

	for (; way < ways && set[way]; way++)
		if (set[way] == tag)
			return true;
	set[way < ways ? way : (random_next(&noise) >> 32) * ways >> 32] = tag;
	return false;
}

static uint64_t set_of(const struct level *level, uint64_t page)
{
	unsigned int width = __builtin_ctzll(level->entries / level->ways);
	uint64_t folded = page;

	while (width && !level->low_bits && (page >>= width))
		folded ^= page;
	return folded & (BIT(width) - 1);
}

static unsigned int copy_of(const struct level *level, unsigned int sm)
{
	return level->copies ? sm / 2 % level->copies : sm;
}

static bool hits_level(size_t index, unsigned int sm, uint64_t address)
{
	const struct level *level = &config.levels[index];
	struct copy *copy = &copies[index][copy_of(level, sm)];
	uint64_t page = address >> __builtin_ctzll(level->entry_bytes);

	if (copy->flush != flushes) {
		free(copy->tags);
		*copy = (struct copy){ calloc(level->entries, sizeof(*copy->tags)), flushes, 0 };
		if (!copy->tags)
			abort();
	}
	if (copy->newest == page)
		return true;
	copy->newest = page;
	return (level->random ? touch_random : touch_lru)(
		&copy->tags[set_of(level, page) * level->ways], level->ways, page + 1);
}

static uint64_t line_cycles(unsigned int sm, uint64_t physical, bool on_host)
{
	uint64_t line = physical / LINE_BYTES, seed = line, hash = random_next(&seed);
	uint64_t sets = config.cache / LINE_BYTES / CACHE_WAYS;
	uint64_t cycles = NEAREST_CYCLES + ((hash >> 40) + 7 * sm) % DISTANCE_CYCLES;

	if (on_host)
		return cycles + HOST_CYCLES;
	if (touch_lru(&cache[(hash & (sets - 1)) * CACHE_WAYS], CACHE_WAYS, line + 1))
		return cycles;
	return cycles + DRAM_CYCLES;
}

/* The sum of three uniform bytes has a deviation of 128. */
int64_t model_jitter(void)
{
	uint64_t value = random_next(&noise);
	int64_t sum = (int64_t)(bits(value, 7, 0) + bits(value, 15, 8) + bits(value, 23, 16)) - 382;

	if (config.noise && (value >> 32) % PREEMPTION_ODDS == 0)
		return PREEMPTION_CYCLES;
	return sum * (int64_t)config.noise / 128;
}

uint64_t model_load(unsigned int sm, uint64_t address, uint64_t physical, bool on_host)
{
	uint64_t cycles = line_cycles(sm, physical, on_host);

	if (config.others && state.loads % SLICE_LOADS == 0) {
		flushes++;
		cycles += SLICE_CYCLES;
	}
	for (size_t i = 0; i < config.level_count && !hits_level(i, sm, address); i++)
		cycles += config.levels[i].miss_cycles;
	return cycles + model_jitter();
}
