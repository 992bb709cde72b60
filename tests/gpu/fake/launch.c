// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Runs a kernel. Each thread is a coroutine, which runs until it ends, pauses or meets a barrier.
 * Blocks of one thread are all resident at once, each with a clock of its own. Larger blocks run
 * one after another, and the kernel's time follows from the memory that it touched.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/util.h"
#include "fake.h"
#include "kernels/device.h"

#define STACK_BYTES 16448
#define SAVED_REGISTERS 6
#define MOST_THREADS 1024
#define MOST_SHARED_BYTES (48 * 1024)
#define GUARD_BYTES 64
#define CLOCK_READ_CYCLES 8
#define PAUSE_CYCLES 20000
/* How far the global timer moves at a time. */
#define TIMER_TICK_NS 32

static struct thread {
	void *saved;
	unsigned int block, index, sm;
	uint64_t cycles, *shared;
	bool done;
	_Alignas(16) uintptr_t stack[STACK_BYTES / sizeof(uintptr_t)];
} * running;

static struct {
	void (*kernel)(const void *args);
	const void *args;
	uint64_t mhz, accesses;
	unsigned int threads, sides, sms[MAX_SMS], sm_count;
	void *scheduler;
} launch;

/* swapcontext() makes a system call, and a sort meets millions of barriers. */
__attribute__((naked)) static void switch_stacks(void **save UNUSED, void *next UNUSED)
{
	__asm__("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
		"mov %rsp, (%rdi); mov %rsi, %rsp\n"
		"pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");
}

/* Through a pointer, so that the compiler assumes nothing of the other registers. */
static void (*volatile const switch_to)(void **save, void *next) = switch_stacks;

void device_barrier(void)
{
	switch_to(&running->saved, launch.scheduler);
}

static _Noreturn void end_thread(void)
{
	running->done = true;
	device_barrier();
	abort();
}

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
	return running->block;
}

uint32_t device_thread(void)
{
	return running->index;
}

unsigned int launch_threads(void)
{
	return launch.threads;
}

uint64_t *device_shared(void)
{
	return running->shared;
}

static uint64_t translate(uint64_t address, size_t alignment, bool *on_host)
{
	uint64_t physical;

	if (address % alignment == 0 && memory_translate(address, &physical, on_host))
		return physical;
	violation("a kernel's access", "an aligned address that is mapped");
	state.fault = CUDA_ERROR_ILLEGAL_ADDRESS;
	end_thread();
}

/* Only the time is modelled: the value is not what the memory holds. */
uint64_t device_load(uint64_t address)
{
	bool on_host;
	uint64_t physical = translate(address, sizeof(uint64_t), &on_host);

	state.loads++;
	running->cycles += model_load(running->sm, address, physical, on_host);
	return ~address;
}

uint32_t device_touch(uint64_t address, uint32_t zero)
{
	bool on_host;

	if (zero)
		violation(__func__, "it leaves the word as it is");
	state.touches++;
	running->cycles += side_cycles(running->sm, translate(address, sizeof(uint32_t), &on_host));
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

static struct quad *access_quad(uint64_t address)
{
	bool on_host;
	unsigned int side = side_of_address(translate(address, sizeof(struct quad), &on_host));

	launch.accesses++;
	if (!on_host) {
		launch.sides |= BIT(side);
		state.accesses[side != side_of_sm(running->sm)]++;
	}
	return DEVICE_POINTER(struct quad, address); /* NOLINT(performance-no-int-to-ptr) */
}

struct quad device_read(uint64_t address)
{
	return *access_quad(address);
}

void device_write(uint64_t address, struct quad quad)
{
	if (config.corrupt && !running->block && running->index == 7)
		quad.z += 0.01f;
	*access_quad(address) = quad;
}

void device_pause(void)
{
	running->cycles += PAUSE_CYCLES;
	device_barrier();
}

static void run_thread(void)
{
	launch.kernel(launch.args);
	end_thread();
}

/* Which SM comes first changes from launch to launch. */
static unsigned int place(unsigned int block, unsigned int blocks)
{
	unsigned int sm = launch.sms[(block + state.launches) % launch.sm_count];

	return !sm && config.starve && blocks > 1 && state.launches > 1 ? 1 : sm;
}

/* The stack is as switch_stacks() leaves one, and aligned as after a call. */
static void prepare(struct thread *thread, unsigned int block, unsigned int index, unsigned int sm)
{
	uintptr_t *entry = thread->stack + ARRAY_SIZE(thread->stack) - 2;

	*entry = (uintptr_t)run_thread;
	thread->saved = entry - SAVED_REGISTERS;
	thread->block = block;
	thread->index = index;
	thread->sm = sm;
	thread->cycles = 0;
	thread->done = false;
}

/* Returns how many have yet to end. */
static unsigned int resume(struct thread *threads, unsigned int count, bool backwards)
{
	unsigned int live = 0;

	for (unsigned int i = 0; i < count; i++) {
		running = &threads[backwards ? count - 1 - i : i];
		if (!running->done)
			switch_to(&launch.scheduler, running->saved);
		live += !running->done;
	}
	running = NULL;
	return state.fault ? 0 : live;
}

static void run_resident(struct thread *blocks, unsigned int count, size_t shared_bytes)
{
	uint64_t cycles = 0;

	for (unsigned int i = 0; i < count; i++) {
		prepare(&blocks[i], i, 0, place(i, count));
		blocks[i].shared = malloc(shared_bytes + GUARD_BYTES);
		if (!blocks[i].shared)
			abort();
		memset((char *)blocks[i].shared + shared_bytes, 0xa5, GUARD_BYTES);
	}
	while (resume(blocks, count, false))
		;
	for (unsigned int i = 0; i < count; i++) {
		const unsigned char *guard = (unsigned char *)blocks[i].shared + shared_bytes;

		if (guard[0] != 0xa5 || memcmp(guard, guard + 1, GUARD_BYTES - 1))
			violation("cuLaunchKernel", "a kernel stays within its shared memory");
		cycles = MAX(cycles, blocks[i].cycles);
		free(blocks[i].shared);
	}
	state.busy_ns += 1000 * cycles / launch.mhz;
	config.starve -= config.starve && count > 1 && state.launches > 1;
}

/* Every other block runs its threads backwards, so that a missing barrier shows. */
static void run_in_turn(struct thread *threads, unsigned int blocks)
{
	for (unsigned int block = 0; block < blocks && !state.fault; block++) {
		unsigned int live, sm = place(block, blocks);

		for (unsigned int i = 0; i < launch.threads; i++)
			prepare(&threads[i], block, i, sm);
		while ((live = resume(threads, launch.threads, block % 2)))
			if (live != launch.threads)
				violation("a barrier", "every thread of the block meets it");
	}
}

static CUresult run_grid(CUstream stream, unsigned int blocks, size_t shared_bytes)
{
	static struct thread block[MOST_THREADS];
	struct thread *resident;
	uint64_t now, start, ns;

	if (launch.threads > 1) {
		run_in_turn(block, blocks);
		stream->sides = launch.sides;
		return stream_queue(
			stream, (uint64_t)(stream_slowdown(stream) * QUAD_NS *
					   (double)MAX(launch.accesses, blocks * launch.threads) /
					   launch.sm_count));
	}
	resident = malloc(blocks * sizeof(*resident));
	if (!resident)
		abort();
	now = state.busy_ns;
	start = state.busy_ns = stream_start(stream);
	run_resident(resident, blocks, shared_bytes);
	free(resident);
	ns = state.busy_ns - start;
	state.busy_ns = now;
	return stream_queue(stream, ns);
}

CUresult cuLaunchKernel(CUfunction f, unsigned int gridDimX, unsigned int gridDimY,
			unsigned int gridDimZ, unsigned int blockDimX, unsigned int blockDimY,
			unsigned int blockDimZ, unsigned int sharedMemBytes, CUstream hStream,
			void **kernelParams, void **extra)
{
	CUkernel kernel = (CUkernel)f;
	CUresult result;

	ENTER_CONTEXT();
	REQUIRE(kernel_is_valid(kernel) && stream_is_valid(hStream) && kernelParams && !extra);
	REQUIRE(gridDimX && blockDimX && blockDimX <= MOST_THREADS);
	REQUIRE(sharedMemBytes <= MOST_SHARED_BYTES);
	/* The fake's own limits. */
	REQUIRE(gridDimY * gridDimZ * blockDimY * blockDimZ == 1 &&
		(blockDimX == 1 || !sharedMemBytes));
	launch = (__typeof__(launch)){ kernel->run, kernelParams[0], model_mhz(),
				       .threads = blockDimX };
	for (unsigned int sm = 0; sm < config.sms; sm++)
		if (hStream->context->tpcs & TPC(sm / 2))
			launch.sms[launch.sm_count++] = sm;
	state.launches++;
	state.busy_ns += config.launch_ns;
	model_begin_launch();
	result = run_grid(hStream, gridDimX, sharedMemBytes);
	memory_end_launch();
	return result;
}
