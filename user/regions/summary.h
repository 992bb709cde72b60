/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What cells of the arena say about a region, once the program has ended. */
#ifndef REGIONS_SUMMARY_H
#define REGIONS_SUMMARY_H

#include "regions/arena.h"

struct measure_summary {
	uint64_t total, p50, p99, max;
	double tail_mean; /* over the slowest calls, whatever this measure was in them */
};

struct region_summary {
	uint64_t begun, calls, switched, retries;
	uint32_t missing;
	/* The slowest 1%, rounded up, and how many of them were switched out. */
	uint64_t tail_calls, tail_switched;
	struct measure_summary measures[ARENA_MEASURES];
};

/* Of the @count cells whose indices are in @cells, together. */
int summarise_cells(const struct arena *arena, size_t events, const uint16_t *cells, size_t count,
		    struct region_summary *summary);

#endif
