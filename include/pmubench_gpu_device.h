/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Index translation for kernels: one source serves coloured and plain memory. For CUDA, C, C++. */
#ifndef PMUBENCH_GPU_DEVICE_H
#define PMUBENCH_GPU_DEVICE_H

#include <stdint.h>

#ifdef __CUDACC__
#define PMUBENCH_GPU_INLINE static __device__ __forceinline__
#define PMUBENCH_GPU_POPCOUNT_(word) __popc(word)
#define PMUBENCH_GPU_CONSTANT_(pointer) __ldg(pointer)
/* Defines a kernel for `pmubench-ctl gpu-bench FILE`. Its parameter is "job". */
#define PMUBENCH_GPU_KERNEL(name) extern "C" __global__ void name(const struct pmubench_gpu_job job)
#else
#define PMUBENCH_GPU_INLINE static inline
#define PMUBENCH_GPU_POPCOUNT_(word) __builtin_popcount(word)
#define PMUBENCH_GPU_CONSTANT_(pointer) (*(pointer))
#endif

/* An array is a sequence of chunks, each of which is contiguous. */
#define PMUBENCH_GPU_CHUNK_BYTES 4096
#define PMUBENCH_GPU_PAGE_CHUNKS 512

/*
 * Passed to kernels by value. A coloured array has the half of each page that is on its side of
 * L2. A chunk's side is the parity of its page's bit and the @mask bits of its number.
 */
struct pmubench_gpu_array {
	uint64_t base;	/* of the colour's memory */
	uint64_t bytes; /* of the array */
	uint64_t pages; /* uint32_t[]: a bit for each page, set if its first chunk is foreign */
	uint32_t first; /* the array's first chunk, counting only the colour's */
	uint16_t mask;	/* 0: the memory is plain */
	uint16_t step;	/* the lowest bit of @mask: chunks so far apart are a pair */
};

/* gpu-bench launches count / 1024 blocks of 256 threads: one thread for every four floats. */
struct pmubench_gpu_job {
	struct pmubench_gpu_array a, b; /* random floats from -1 to 1 */
	struct pmubench_gpu_array out;
	uint64_t count; /* of floats in each */
};

/* Where the array's @index-th chunk is. A kernel that works by chunks translates least. */
PMUBENCH_GPU_INLINE uint64_t pmubench_gpu_chunk(const struct pmubench_gpu_array array,
						uint32_t index)
{
	uint32_t chunk = array.first + index, page, word;

	if (array.mask) {
		/* The first of the pair, and then the second if that is the one. */
		chunk = 2 * chunk - (chunk & (array.step - 1));
		page = chunk / PMUBENCH_GPU_PAGE_CHUNKS;
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's addresses are integers */
		word = PMUBENCH_GPU_CONSTANT_((const uint32_t *)array.pages + page / 32);
		chunk += ((PMUBENCH_GPU_POPCOUNT_(chunk & array.mask) ^ word >> page % 32) & 1) *
			 array.step;
	}
	return array.base + (uint64_t)chunk * PMUBENCH_GPU_CHUNK_BYTES;
}

PMUBENCH_GPU_INLINE uint64_t pmubench_gpu_address(const struct pmubench_gpu_array array,
						  uint64_t byte)
{
	return pmubench_gpu_chunk(array, (uint32_t)(byte / PMUBENCH_GPU_CHUNK_BYTES)) +
	       byte % PMUBENCH_GPU_CHUNK_BYTES;
}

/* Element @index of @array, as an lvalue. The size of @type is a power of two, up to a chunk. */
/* NOLINTBEGIN(performance-no-int-to-ptr) */
#define PMUBENCH_GPU_AT(type, array, index) \
	(*(type *)pmubench_gpu_address(array, (uint64_t)(index) * sizeof(type)))
/* NOLINTEND(performance-no-int-to-ptr) */

#endif
