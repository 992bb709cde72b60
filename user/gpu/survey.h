/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a benchmark needs to know before it starts: which SMs there are, and how fast they run. */
#ifndef GPU_SURVEY_H
#define GPU_SURVEY_H

#include "base/cpulist.h"
#include "gpu/gpu.h"

struct gpu_clock {
	double mhz;
	uint64_t read_cycles; /* between two readings of the cycle counter */
	bool steady;
};

/* The SMs that work on @stream reaches. Their numbers need not be contiguous. */
int gpu_census(struct gpu *gpu, CUstream stream, struct cpulist *sms);
/* Keeps the card busy until its clock stops changing, for a few seconds at most. */
int gpu_settle_clock(struct gpu *gpu, struct gpu_clock *clock);

#endif
