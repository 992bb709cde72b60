/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Which SMs share a level. One SM loads its entries, another walks other pages, and the first is
 * timed again: it is slower only if the two share. Evicting its own entries shows by how much.
 */
#ifndef TLB_GROUPS_H
#define TLB_GROUPS_H

#include "tlb/answer.h"

struct tlb_eviction {
	/* Cycles a load on @victim, after a walk by @other, or by nobody if @other is negative. */
	int (*time)(void *context, unsigned int victim, int other, double *cycles);
	void *context;
	double least_cycles; /* a smaller effect of evicting its own entries proves nothing */
};

/* Adds the groups, and returns 1; or adds none and returns 0, if the timings do not separate. */
int tlb_find_groups(struct tlb_answer *answer, const char *level, const struct cpulist *sms,
		    const struct tlb_eviction *eviction);

#endif
