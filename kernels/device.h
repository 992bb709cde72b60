/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * All that a kernel may ask of the card. Kernels are otherwise plain C, so that the fake driver
 * in tests/gpu, which supplies these functions itself, runs the same source.
 */
#ifndef KERNELS_DEVICE_H
#define KERNELS_DEVICE_H

#include <stdbool.h>
#include <stdint.h>

/* Moves with one 16-byte instruction. */
struct __attribute__((aligned(16))) quad {
	float x, y, z, w;
};

#ifdef __CUDACC__

#define DEVICE static __device__ __forceinline__
/* A kernel takes one struct, as "args", which the host declares with the same header. */
#define KERNEL(name, type) extern "C" __global__ void name(const type args)
/* One copy of a timed loop, so that the first lap warms the code for the rest. */
#define KEEP_ROLLED _Pragma("unroll 1")
/* For loops over a small array, which stays in registers only if every index is a constant. */
#define UNROLLED _Pragma("unroll")
/* One for each block. */
#define SHARED __shared__

/* Keep differences in 64 bits: for 32, ptxas reads the start with a slower instruction. */
DEVICE uint64_t device_clock(void)
{
	uint64_t cycles;

	asm volatile("mov.u64 %0, %%clock64;" : "=l"(cycles) : : "memory");
	return cycles;
}

DEVICE uint64_t device_ns(void)
{
	uint64_t ns;

	asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns) : : "memory");
	return ns;
}

DEVICE uint32_t device_sm(void)
{
	uint32_t sm;

	asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
	return sm;
}

DEVICE uint32_t device_block(void)
{
	return blockIdx.x;
}

DEVICE uint32_t device_thread(void)
{
	return threadIdx.x;
}

DEVICE void device_barrier(void)
{
	__syncthreads();
}

DEVICE struct quad device_read(uint64_t address)
{
	float4 value = *(const float4 *)__cvta_global_to_generic(address);
	struct quad quad = { value.x, value.y, value.z, value.w };

	return quad;
}

DEVICE void device_write(uint64_t address, struct quad quad)
{
	*(float4 *)__cvta_global_to_generic(address) = make_float4(quad.x, quad.y, quad.z, quad.w);
}

/* Adds nothing to a word, in the one part of L2 that is its home. Returns the word. */
DEVICE uint32_t device_touch(uint64_t address, uint32_t zero)
{
	uint32_t value;

	asm volatile("atom.global.add.u32 %0, [%1], %2;"
		     : "=r"(value)
		     : "l"(address), "r"(zero)
		     : "memory");
	return value;
}

DEVICE uint64_t *device_shared(void)
{
	extern __shared__ uint64_t shared[];

	return shared;
}

/* Past L1, which is virtually tagged and would answer without a translation. */
DEVICE uint64_t device_load(uint64_t address)
{
	uint64_t value;

	asm volatile("ld.global.cg.u64 %0, [%1];" : "=l"(value) : "l"(address) : "memory");
	return value;
}

/* Returns the value before. */
DEVICE uint32_t device_add(uint32_t *word, uint32_t value)
{
	return atomicAdd(word, value);
}

/* Belongs in every loop that waits, for a simulator's sake. */
DEVICE void device_pause(void)
{
}

#else

#define DEVICE static inline
#define KERNEL(name, type)                         \
	static void name##_body(const type args);  \
	void name(const void *bytes);              \
	void name(const void *bytes)               \
	{                                          \
		name##_body(*(const type *)bytes); \
	}                                          \
	static void name##_body(const type args)
#define KEEP_ROLLED
#define UNROLLED
#define SHARED static

uint64_t device_clock(void);
uint64_t device_ns(void);
uint32_t device_sm(void);
uint32_t device_block(void);
uint32_t device_thread(void);
void device_barrier(void);
struct quad device_read(uint64_t address);
void device_write(uint64_t address, struct quad quad);
uint32_t device_touch(uint64_t address, uint32_t zero);
uint64_t *device_shared(void);
uint64_t device_load(uint64_t address);
uint32_t device_add(uint32_t *word, uint32_t value);
void device_pause(void);

#endif

/* Addresses travel as integers, since that is how the driver hands them to the host. */
#define DEVICE_POINTER(type, address) ((type *)(uintptr_t)(address))

#endif
