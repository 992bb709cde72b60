/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Equal, disjoint sets of SMs, each a green context. */
#ifndef GPU_PARTITION_H
#define GPU_PARTITION_H

#include "gpu/sides.h"
#include "pmubench_gpu.h"

struct gpu_part {
	CUgreenCtx green;
	struct cpulist sms; /* by a census */
};

struct gpu_partition {
	unsigned int count;
	struct gpu_part parts[PMUBENCH_GPU_MAX_COLOURS];
};

/* Says which driver is needed, if this one has no green contexts. */
int gpu_partition_supported(void);
/*
 * With @sides there are two parts, one on each, or else -ENOTSUP. Free it after a failure too,
 * and only after the streams that were made in it.
 */
int gpu_partition(struct gpu *gpu, unsigned int count, const struct gpu_sides *sides,
		  struct gpu_partition *partition);
int gpu_partition_free(const struct gpu *gpu, struct gpu_partition *partition, int err);

#endif
