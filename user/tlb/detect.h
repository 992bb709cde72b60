/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Tells which steps are TLB levels, by comparing strides.
 *
 * Take a level of N entries that cover E bytes each. At stride E it shows its full miss cost past
 * N addresses. At half that stride, every second load shares an entry: the step comes at the same
 * range, half as high. At twice that stride it grows no further. A cache's step never halves.
 */
#ifndef TLB_DETECT_H
#define TLB_DETECT_H

#include "tlb/curve.h"

#define TLB_MAX_LEVELS 8
#define TLB_MAX_DOUBTS 16

enum tlb_verdict {
	TLB_LEVEL,
	TLB_LEVEL_AT_LEAST, /* a level, whose entries cover this stride or more */
	TLB_PARTIAL,	    /* higher at a wider stride, where it is judged */
	TLB_UNTESTED,	    /* no narrower stride covers the range */
	TLB_NOT_HALVED,	    /* as a cache's step */
	TLB_NOT_REPEATED,   /* absent at the wider stride */
	TLB_NO_PLATEAU,
	TLB_NOISY,
	TLB_TABLE_WALK,
};

/* A step at the stride that it is judged at. For a level, that is the bytes an entry covers. */
struct tlb_finding {
	uint64_t stride;
	struct tlb_step step;
	enum tlb_verdict verdict;
};

struct tlb_findings {
	struct tlb_finding levels[TLB_MAX_LEVELS]; /* by reach */
	size_t level_count;
	struct tlb_finding doubts[TLB_MAX_DOUBTS]; /* steps that no level accounts for */
	size_t doubt_count;
};

/* @series is sorted. */
int tlb_detect(const struct tlb_series *series, struct tlb_findings *findings);

static inline double tlb_reach(const struct tlb_finding *finding)
{
	return finding->step.knee * (double)finding->stride;
}

#endif
