// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The two sides of L2: which one an address and an SM are on, and what an atomic then takes. */
#include "base/util.h"
#include "fake.h"
#include "stats/random.h"

#define PAGE_SHIFT 21
#define CHUNK_SHIFT 12
#define NEAR_CYCLES 200
/* Within a side, by slice and by SM. */
#define DISTANCE_CYCLES 48

static uint64_t hash(uint64_t value)
{
	uint64_t seed = value * 1000003 + config.seed;

	return random_next(&seed);
}

unsigned int side_of_address(uint64_t physical)
{
	uint64_t chunk = hash(~(physical >> CHUNK_SHIFT));

	if (!config.sides)
		return 0;
	return (__builtin_parityll(physical & config.sides) ^ hash(physical >> PAGE_SHIFT) ^
		(chunk % 100 < config.crooked && state.touches >= config.crooked_from)) &
	       1;
}

/* Of any two TPCs in a row one is on each side, but the last two are on the same. */
unsigned int side_of_sm(unsigned int sm)
{
	bool last = config.sms > 4 && sm >= config.sms - 2;

	return (hash(sm / 4) ^ (last ? 0 : sm / 2)) & 1;
}

uint64_t side_cycles(unsigned int sm, uint64_t physical)
{
	bool far = config.sides && side_of_address(physical) != side_of_sm(sm);

	return NEAR_CYCLES + hash(physical / 32) % DISTANCE_CYCLES + hash(sm) % DISTANCE_CYCLES +
	       far * config.far_cycles + model_jitter();
}
