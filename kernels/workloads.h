/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The shapes and arguments of gpu-bench's kernels. A quad is four floats. */
#ifndef KERNELS_WORKLOADS_H
#define KERNELS_WORKLOADS_H

#include "pmubench_gpu_device.h"

/* One for each quad of a chunk. */
#define WORK_THREADS (PMUBENCH_GPU_CHUNK_BYTES / 16)
#define CHUNK_FLOATS (4 * WORK_THREADS)
/* In the streaming kernels: enough loads in flight to cover the latency of memory. */
#define STREAM_DEPTH 4
#define STREAM_QUADS (WORK_THREADS * STREAM_DEPTH)

/* The product of a tall matrix, MATRIX_SIDE wide, and a square one. A block makes one tile. */
#define MATRIX_SIDE 128
#define MATRIX_TILE 64

/* What a block of the sort or the Walsh transform holds in shared memory. */
#define TILE_FLOATS 2048

/* A cell is a quad: density, the two momenta, and energy. The grid wraps round at its edges. */
#define FLUX_WIDTH WORK_THREADS
#define FLUX_GAMMA 1.4f
#define FLUX_STEP 0.05f
#define FLUX_VISCOSITY 0.1f

/* Copies @to's bytes. Either may be plain, or pinned memory of the host. */
struct copy_args {
	struct pmubench_gpu_array to, from;
};

/* The sort and the Walsh transform are both networks that combine pairs of floats. */
struct network_args {
	struct pmubench_gpu_array to, from;
	uint32_t length; /* of each sequence in the array */
	uint32_t run;	 /* the sort: the length of the sorted runs that this stage makes */
	uint32_t stride; /* between the floats of a pair, if they are in different tiles */
	uint32_t unused;
};

#endif
