/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Accesses along an axis whose length is not known ahead: the bins widen until few enough do. */
#ifndef VIEWS_BINS_H
#define VIEWS_BINS_H

#include "views/tally.h"

struct bin {
	uint64_t index; /* its start, shifted */
	const void *who;
	struct tally tally;
};

/* Zero-initialise one, and set the first two. */
struct bins {
	unsigned int shift; /* the logarithm of a bin's width */
	uint64_t most;
	struct keyed cells; /* of struct bin */
	uint64_t lowest, highest;
};

int bins_add(struct bins *bins, uint64_t position, const void *who, const struct access *access);
/* Puts the cells in the axis's order, and the busiest of each bin first. */
void bins_sort(struct bins *bins);
/* Sums the cells of the bin that begins at cell @first, and returns where the next begins. */
size_t bins_sum(const struct bins *bins, size_t first, struct tally *sum);

#endif
