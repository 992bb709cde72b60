/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* For how long two sequences of spans coincide. It keeps only what one is ahead of the other. */
#ifndef GPUBENCH_OVERLAP_H
#define GPUBENCH_OVERLAP_H

#include <stdbool.h>
#include <stddef.h>

struct span {
	double start, end;
};

/* Zero-initialise one to begin, and free @ahead at the end. */
struct overlap {
	double total;
	struct span *ahead;
	size_t first, count;
	bool leader;
};

/* The spans of each @sequence come in order, and do not overlap one another. */
int overlap_add(struct overlap *overlap, bool sequence, struct span span);

#endif
