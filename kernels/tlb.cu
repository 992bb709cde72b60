// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Timed loads. They only read the memory under test, so there is no chain to build. */
#include "device.h"
#include "tlb.h"

#define SMALLEST_PAGE 4096

/* Longer than any load that does not fault, and shorter than a switch to another process. */
#define INTERRUPTION_CYCLES 65536

struct pair_cycles {
	uint64_t first, second;
	uint64_t clock; /* after the last load */
	bool interrupted;
};

/*
 * The second reading of the clock does not wait for the load; a volatile store of its value does.
 * The value then passes into @address, masked to nothing: otherwise ptxas merges two loads of one
 * address, volatile or not. tests/gpu/disassembly.t checks both.
 */
DEVICE uint64_t timed_load(const struct tlb_launch *launch, uint64_t *address, uint64_t *end)
{
	volatile uint64_t *sink = device_shared();
	uint64_t start = device_clock(), value = device_load(*address);

	*sink = value;
	*end = device_clock();
	*address |= value & launch->zero;
	return *end - start;
}

/* The line within the page varies, lest a wide stride crowd one cache set. Aliases share theirs. */
DEVICE uint64_t address_of(const struct tlb_launch *launch, uint64_t stride, uint64_t index)
{
	uint64_t offset = index * stride, room = stride < SMALLEST_PAGE ? stride : SMALLEST_PAGE;
	uint64_t hash =
		(offset & launch->alias_mask) / TLB_LINE_BYTES * UINT64_C(0x9e3779b97f4a7c15);

	return launch->base + offset + (hash >> 52 & (room - TLB_LINE_BYTES));
}

/*
 * Loads each address twice. The second load hits every TLB and finds the line where the first
 * did, so the difference is the cost of translation, whichever slice of L2 holds the line.
 */
DEVICE void lap(const struct tlb_launch *launch, uint64_t stride, uint64_t first, uint64_t count,
		struct pair_cycles *cycles)
{
	KEEP_ROLLED
	for (uint64_t i = first; i < first + count; i++) {
		/* The thread is 0. It keeps ptxas from timing moves to uniform registers. */
		uint64_t address = address_of(launch, stride, i) + device_thread();
		uint64_t before = cycles->clock;

		cycles->first += timed_load(launch, &address, &cycles->clock);
		cycles->second += timed_load(launch, &address, &cycles->clock);
		cycles->interrupted |= before && cycles->clock - before > INTERRUPTION_CYCLES;
	}
}

DEVICE struct tlb_control *control_of(const struct tlb_launch *launch)
{
	return DEVICE_POINTER(struct tlb_control, launch->control);
}

DEVICE bool claim(const struct tlb_launch *launch, uint64_t sm, int role)
{
	return device_sm() == sm && !device_add(&control_of(launch)->claims[role], 1);
}

DEVICE void finish(const struct tlb_launch *launch, bool in_time)
{
	enum tlb_outcome outcome = device_sm() == launch->sm ? TLB_DONE : TLB_MOVED;

	control_of(launch)->outcome = in_time ? outcome : TLB_LATE;
}

/* Samples wait in shared memory, since a store to the results would take a TLB entry. */
DEVICE void keep_sample(uint64_t sample, const struct pair_cycles *cycles, bool spoilt)
{
	device_shared()[1 + 2 * sample] = spoilt ? 0 : cycles->first;
	device_shared()[2 + 2 * sample] = spoilt ? 0 : cycles->second;
}

DEVICE void store_samples(struct tlb_job *job, uint64_t samples)
{
	for (uint64_t i = 0; i < samples; i++) {
		job->first[i] = device_shared()[1 + 2 * i];
		job->second[i] = device_shared()[2 + 2 * i];
	}
}

DEVICE bool await_turn(const struct tlb_launch *launch, uint32_t turn, uint64_t deadline)
{
	while (device_add(&control_of(launch)->turn, 0) != turn) {
		if (device_ns() > deadline)
			return false;
		device_pause();
	}
	return true;
}

/* Lets the other SM walk, or walks in its place. */
DEVICE bool evict(const struct tlb_sharing_args *args, uint64_t stride, uint64_t first,
		  uint64_t deadline)
{
	struct pair_cycles unused = {};
	uint32_t turn;

	if (args->other_sm == args->launch.sm) {
		lap(&args->launch, stride, first, args->other_count, &unused);
		return true;
	}
	turn = device_add(&control_of(&args->launch)->turn, 1);
	return await_turn(&args->launch, turn + 2, deadline);
}

/*
 * Round 0 loads the TLBs and the caches, and is not kept. Another process's turn empties them, so
 * it spoils the next round too. @sharing may be NULL.
 */
DEVICE bool run_job(const struct tlb_launch *launch, struct tlb_job *job,
		    const struct tlb_sharing_args *sharing, uint64_t deadline)
{
	const uint64_t stride = job->stride, count = job->count;
	const uint64_t laps = job->laps, samples = job->samples;
	struct pair_cycles cycles = {};

	KEEP_ROLLED
	for (uint64_t round = 0; round <= samples; round++) {
		bool cold = cycles.interrupted;

		cycles.first = cycles.second = 0;
		cycles.interrupted = false;
		KEEP_ROLLED
		for (uint64_t i = 0; i < laps; i++) {
			if (sharing && !evict(sharing, stride, count, deadline))
				return false;
			/* Waiting for the other SM is no interruption. */
			cycles.clock = sharing ? 0 : cycles.clock;
			lap(launch, stride, 0, count, &cycles);
		}
		if (device_ns() > deadline)
			return false;
		if (round)
			keep_sample(round - 1, &cycles, cold || cycles.interrupted);
	}
	store_samples(job, samples);
	return true;
}

KERNEL(tlb_pairs, struct tlb_pairs_args)
{
	struct tlb_job *jobs = DEVICE_POINTER(struct tlb_job, args.launch.results);
	uint64_t deadline = device_ns() + args.launch.limit_ns;
	bool in_time = true;

	if (!claim(&args.launch, args.launch.sm, 0))
		return;
	for (uint64_t i = 0; i < args.job_count && in_time; i++)
		in_time = run_job(&args.launch, &jobs[i], 0, deadline);
	finish(&args.launch, in_time);
}

/* The other SM's part: it walks on the odd turns. */
DEVICE void serve(const struct tlb_sharing_args *args, const struct tlb_job *job, uint64_t deadline)
{
	const uint64_t stride = job->stride, first = job->count;
	const uint64_t turns = 2 * (job->samples + 1) * job->laps;
	struct pair_cycles unused = {};

	for (uint32_t turn = 1; turn < turns && await_turn(&args->launch, turn, deadline);
	     turn += 2) {
		lap(&args->launch, stride, first, args->other_count, &unused);
		device_add(&control_of(&args->launch)->turn, 1);
	}
}

/* Both SMs work in one launch, because a launch may flush the TLBs. */
KERNEL(tlb_sharing, struct tlb_sharing_args)
{
	struct tlb_job *job = DEVICE_POINTER(struct tlb_job, args.launch.results);
	uint64_t deadline = device_ns() + args.launch.limit_ns;

	if (claim(&args.launch, args.launch.sm, 0))
		finish(&args.launch, run_job(&args.launch, job, &args, deadline));
	else if (args.other_sm != args.launch.sm && claim(&args.launch, args.other_sm, 1))
		serve(&args, job, deadline);
}

/* Times @loads loads into @buffer, from address @index on. Returns the index after them. */
DEVICE uint64_t raw_loads(const struct tlb_raw_args *args, uint64_t index, uint64_t loads,
			  uint32_t *buffer)
{
	/* Pass 0 takes the misses of the instruction cache, on an address that is not under test.
	 */
	KEEP_ROLLED
	for (uint64_t i = 0; i <= loads; i++) {
		uint64_t address =
			i ? args->launch.base + index * args->stride : args->launch.control;
		uint64_t end, cycles = timed_load(&args->launch, &address, &end);

		buffer[i ? i - 1 : 0] = cycles > UINT32_MAX ? UINT32_MAX : (uint32_t)cycles;
		if (i && ++index == args->count)
			index = 0;
	}
	return index;
}

KERNEL(tlb_raw, struct tlb_raw_args)
{
	uint32_t *results = DEVICE_POINTER(uint32_t, args.launch.results);
	uint32_t *buffer = (uint32_t *)(device_shared() + 1);
	uint64_t deadline = device_ns() + args.launch.limit_ns;
	uint64_t left = args.count * args.laps, index = 0;

	if (!claim(&args.launch, args.launch.sm, 0))
		return;
	while (left && device_ns() <= deadline) {
		uint64_t loads = left < TLB_RAW_BUFFERED ? left : TLB_RAW_BUFFERED;

		index = raw_loads(&args, index, loads, buffer);
		for (uint64_t i = 0; i < loads; i++)
			*results++ = buffer[i];
		left -= loads;
	}
	finish(&args.launch, !left);
}
