// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Reads the enabled counters around a loop, with no system call.
 *
 *   sudo pmubench-ctl enable --events instructions:u,branches:u
 *   sudo rdpmc
 */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <x86intrin.h>

#include "pmubench_uapi.h"

#define TURNS 1000000

/* The fences keep the loop from overlapping the reads. */
static __u64 read_counter(__u32 index)
{
	__u64 value;

	_mm_lfence();
	value = __rdpmc(index);
	_mm_lfence();
	return value;
}

static __u64 count_loop(const struct pmubench_event *event)
{
	__u64 start = read_counter(event->rdpmc_index), turns = TURNS;

	asm volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
	return (read_counter(event->rdpmc_index) - start) & (~0ULL >> (64 - event->width));
}

int main(void)
{
	int device = open(PMUBENCH_DEVICE, O_RDONLY), cpu = sched_getcpu();
	const struct pmubench_counters *page;
	__u32 generation;
	cpu_set_t here;

	if (device < 0)
		err(1, PMUBENCH_DEVICE);
	page = mmap(NULL, sizeof(*page), PROT_READ, MAP_SHARED, device, PMUBENCH_COUNTERS_OFFSET);
	if (page == MAP_FAILED)
		err(1, "cannot map the counters (is anything enabled?)");
	generation = __atomic_load_n(&page->generation, __ATOMIC_ACQUIRE);

	/* Counters belong to a CPU, so stay on one. */
	CPU_ZERO(&here);
	CPU_SET(cpu, &here);
	if (sched_setaffinity(0, sizeof(here), &here) || !(page->cpus[cpu / 32] & 1U << cpu % 32))
		errx(1, "CPU %d is not counting: choose another with taskset", cpu);

	printf("%d turns of a loop of two instructions:\n", TURNS);
	for (__u32 i = 0; i < page->event_count; i++) {
		__u64 count = count_loop(&page->events[i]);

		if (!generation ||
		    generation != __atomic_load_n(&page->generation, __ATOMIC_ACQUIRE))
			errx(1, "the counters were set up again meanwhile");
		printf("%12llu  %s\n", count, page->events[i].name);
	}
	return 0;
}
