/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Repeatable pseudo-random numbers (SplitMix64). Any value is a good seed. */
#ifndef STATS_RANDOM_H
#define STATS_RANDOM_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

static inline uint64_t random_next(uint64_t *seed)
{
	uint64_t value = *seed += UINT64_C(0x9e3779b97f4a7c15);

	value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
	return value ^ value >> 31;
}

/* From 0 up to, but not including, 1. */
static inline double random_real(uint64_t *seed)
{
	return (double)(random_next(seed) >> 11) * 0x1p-53;
}

/* Fills @order with the numbers below @count, shuffled. */
static inline void random_order(uint64_t *seed, size_t *order, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		size_t other = random_next(seed) % (i + 1);

		order[i] = other < i ? order[other] : i;
		order[other] = i;
	}
}

/* Normally distributed, with mean 0 and deviation 1. */
static inline double random_normal(uint64_t *seed)
{
	double radius = sqrt(-2 * log(1 - random_real(seed)));

	return radius * cos(2 * M_PI * random_real(seed));
}

#endif
