// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Runs a kernel. Each block is a coroutine with a clock of its own, and all are resident at once:
 * one runs until it ends or pauses, then the next.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <ucontext.h>

#include "fake.h"
#include "kernels/device.h"

#define STACK_BYTES 16384
#define MOST_SHARED_BYTES (48 * 1024)
#define GUARD_BYTES 64
#define CLOCK_READ_CYCLES 8
#define PAUSE_CYCLES 20000
/* How far the global timer moves at a time. */
#define TIMER_TICK_NS 32

static struct block {
	ucontext_t context;
	unsigned int index, sm;
	uint64_t cycles, *shared;
	bool done;
	char stack[STACK_BYTES];
} * running;

static struct {
	void (*kernel)(const void *args);
	const void *args;
	uint64_t mhz;
	ucontext_t scheduler;
} launch;

uint64_t device_clock(void)
{
	return running->cycles += CLOCK_READ_CYCLES;
}

uint64_t device_ns(void)
{
	return (state.busy_ns + 1000 * running->cycles / launch.mhz) / TIMER_TICK_NS *
	       TIMER_TICK_NS;
}

uint32_t device_sm(void)
{
	return running->sm * config.sm_step;
}

uint32_t device_block(void)
{
	return running->index;
}

uint64_t *device_shared(void)
{
	return running->shared;
}

/* Only the time is modelled: the value is not what the memory holds. */
uint64_t device_load(uint64_t address)
{
	uint64_t physical;
	bool on_host;

	if (address % 8 || !memory_translate(address, &physical, &on_host)) {
		violation(__func__, "an aligned address that is mapped");
		state.fault = CUDA_ERROR_ILLEGAL_ADDRESS;
		running->done = true;
		setcontext(&launch.scheduler);
		abort();
	}
	state.loads++;
	running->cycles += model_load(running->sm, address, physical, on_host);
	return ~address;
}

/* An atomic takes a TLB entry like any other access. */
uint32_t device_add(uint32_t *word, uint32_t value)
{
	uint32_t before = *word;

	device_load((uintptr_t)word / 8 * 8);
	*word += value;
	return before;
}

void device_pause(void)
{
	running->cycles += PAUSE_CYCLES;
	swapcontext(&running->context, &launch.scheduler);
}

static void run_block(void)
{
	launch.kernel(launch.args);
	running->done = true;
}

static void prepare(struct block *block, unsigned int index, unsigned int sm, size_t shared_bytes)
{
	block->index = index;
	block->sm = sm;
	block->cycles = 0;
	block->done = false;
	block->shared = malloc(shared_bytes + GUARD_BYTES);
	if (!block->shared || getcontext(&block->context))
		abort();
	memset((char *)block->shared + shared_bytes, 0xa5, GUARD_BYTES);
	block->context.uc_stack = (stack_t){ .ss_sp = block->stack, .ss_size = STACK_BYTES };
	block->context.uc_link = &launch.scheduler;
	makecontext(&block->context, run_block, 0);
}

static bool resume(struct block *block)
{
	running = block;
	if (!block->done)
		swapcontext(&launch.scheduler, &block->context);
	return !running->done;
}

/* Which SM comes first changes from launch to launch. */
static unsigned int place(unsigned int index, unsigned int count)
{
	unsigned int sm = (index + state.launches) % config.sms;

	return !sm && config.starve && count > 1 && state.launches > 1 ? 1 : sm;
}

static void retire(const struct block *blocks, unsigned int count, size_t shared_bytes)
{
	uint64_t cycles = 0;

	for (const struct block *block = blocks; block < blocks + count; block++) {
		const unsigned char *guard = (unsigned char *)block->shared + shared_bytes;

		if (guard[0] != 0xa5 || memcmp(guard, guard + 1, GUARD_BYTES - 1))
			violation("cuLaunchKernel", "a kernel stays within its shared memory");
		cycles = MAX(cycles, block->cycles);
		free(block->shared);
	}
	state.busy_ns += 1000 * cycles / launch.mhz;
	config.starve -= config.starve && count > 1 && state.launches > 1;
	memory_end_launch();
}

static void run_grid(unsigned int count, size_t shared_bytes)
{
	struct block *blocks = malloc(count * sizeof(*blocks));
	bool live = true;

	if (!blocks)
		abort();
	state.launches++;
	launch.mhz = model_mhz();
	model_begin_launch();
	for (unsigned int i = 0; i < count; i++)
		prepare(&blocks[i], i, place(i, count), shared_bytes);
	while (live && !state.fault) {
		live = false;
		for (unsigned int i = 0; i < count; i++)
			live |= resume(&blocks[i]);
	}
	retire(blocks, count, shared_bytes);
	running = NULL;
	free(blocks);
}

CUresult cuLaunchKernel(CUfunction f, unsigned int gridDimX, unsigned int gridDimY,
			unsigned int gridDimZ, unsigned int blockDimX, unsigned int blockDimY,
			unsigned int blockDimZ, unsigned int sharedMemBytes, CUstream hStream,
			void **kernelParams, void **extra)
{
	ENTER_CONTEXT();
	REQUIRE(f && state.modules && stream_is_valid(hStream) && kernelParams && !extra);
	REQUIRE(gridDimX && sharedMemBytes <= MOST_SHARED_BYTES);
	/* The fake's own limits. */
	REQUIRE(gridDimY * gridDimZ * blockDimX * blockDimY * blockDimZ == 1);
	launch.kernel = (void (*)(const void *))f;
	launch.args = kernelParams[0];
	run_grid(gridDimX, sharedMemBytes);
	return stream_queue();
}
