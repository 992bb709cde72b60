/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A distribution of counts in fixed memory. Each power of two has 32 bins, which keep the sum of
 * their values: a quantile is within 1/32 of the truth, and exact where its bin has one value.
 */
#ifndef STATS_HISTOGRAM_H
#define STATS_HISTOGRAM_H

#include <stddef.h>
#include <stdint.h>

#define HISTOGRAM_BINS (64 * 32)

struct histogram_bin {
	uint64_t count, sum;
};

/* Zero-initialise one to begin. */
struct histogram {
	uint64_t max;
	struct histogram_bin bins[HISTOGRAM_BINS];
};

/* For @value below 2^64 - 1: the place of the top bit of @value + 1, and the five bits after it. */
static inline uint64_t histogram_index(uint64_t value)
{
	uint64_t index, scratch = value + 1;

	/* Compilers take twice as many instructions, and this runs for every event of a region. */
	__asm__("bsr %1, %0; ror %b0, %1; shld $5, %1, %0" : "=&c"(index), "+r"(scratch) : : "cc");
	return index;
}

struct histogram_bin histogram_total(const struct histogram *histogram);
/* The least value that @percent of all do not exceed. 0 if there are none. */
uint64_t histogram_percentile(const struct histogram *histogram, unsigned int percent);

#endif
