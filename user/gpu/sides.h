/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The two sides of L2, found by timing: an atomic takes longer when its word's home is the far
 * side. Side 0 is the first SM's. These functions return -ENOTSUP if the timings do not bear out
 * two sides and a hash of the form in pmubench_gpu_device.h. The card should be otherwise idle.
 */
#ifndef GPU_SIDES_H
#define GPU_SIDES_H

#include "base/cpulist.h"
#include "gpu/memory.h"
#include "pmubench_gpu_device.h"

#define GPU_PAGE_BYTES ((uint64_t)PMUBENCH_GPU_PAGE_CHUNKS * PMUBENCH_GPU_CHUNK_BYTES)

struct gpu_sides {
	uint32_t mask; /* of an address */
	unsigned int first_sm;
	struct cpulist sms[2];
	double near_cycles, far_cycles;
	unsigned int held_out, confirmed; /* addresses that played no part in finding the hash */
};

int gpu_sides_find(struct gpu *gpu, const struct cpulist *sms, struct gpu_sides *sides);
/* Sets a bit in @pages, which comes zeroed, for each page of @memory that starts on side 1. */
int gpu_sides_of_pages(struct gpu *gpu, struct gpu_sides *sides, const struct gpu_buffer *memory,
		       uint32_t *pages);

#endif
