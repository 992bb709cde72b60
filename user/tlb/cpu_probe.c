// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Times chains of dependent loads on this CPU. */
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "base/error.h"
#include "stats/random.h"
#include "tlb/cpu.h"

#define LINE_BYTES 64
#define SMALL_PAGE 4096
/* Short, so that some trials fall between interrupts and the bursts of a sibling thread. */
#define TRIAL_LOADS 4096
#define TRIALS 3
#define BATCH_NS (300 * NSEC_PER_MSEC)
#define LEAST_PASSES 8
/* Linux flushes page by page up to 33 pages. */
#define FLUSH_BYTES (128 * SMALL_PAGE)

struct cpu_probe {
	struct tlb_probe probe;
	const char *base;
	bool spread; /* over the cache's sets, since the pages are not aliases of one */
	uint32_t *lines;
	void *flush_pages;
	double cycle_ns;
};

/* The time stamp counter does not follow the core's clock; a chain of additions does. */
static double time_cycle(void)
{
	enum {
		ROUNDS = 200,
		ADDITIONS = 100
	};
	uint64_t value = 1, start = monotonic_ns();

	for (int i = 0; i < ROUNDS; i++)
		__asm__ volatile(".rept %c1; add %0, %0; .endr" : "+r"(value) : "i"(ADDITIONS));
	return (double)(monotonic_ns() - start) / (ROUNDS * ADDITIONS);
}

static uint32_t line_of(const struct cpu_probe *cpu, uint64_t stride, uint64_t index)
{
	uint64_t offset = index * stride;

	if (cpu->spread)
		offset += offset / MAX(stride, SMALL_PAGE) * LINE_BYTES % MIN(stride, SMALL_PAGE);
	return offset / LINE_BYTES;
}

/*
 * In random order, since prefetchers would hide the misses of any pattern. At half a page's
 * stride the two addresses of a page stay together, so that the second finds the first's entry.
 */
static void lay_out(const struct cpu_probe *cpu, const struct tlb_point *point)
{
	uint64_t run = point->stride == cpu->probe.least_stride ? 2 : 1, seed = point->count;
	uint32_t *lines = cpu->lines;

	for (uint64_t i = 0; i < point->count; i++)
		lines[i] = line_of(cpu, point->stride, i);
	for (uint64_t left = point->count / run; left > 1; left--) {
		uint64_t chosen = (random_next(&seed) >> 32) * left >> 32;

		for (uint64_t i = 0; i < run; i++) {
			uint32_t line = lines[chosen * run + i];

			lines[chosen * run + i] = lines[(left - 1) * run + i];
			lines[(left - 1) * run + i] = line;
		}
	}
}

/*
 * Zen 5's L2 TLB keeps the entries of an earlier walk for good, and then seems half its size.
 * When this many pages lose their rights at once, Linux flushes all of the process's entries.
 */
static int flush_tlb(const struct cpu_probe *cpu)
{
	if (mprotect(cpu->flush_pages, FLUSH_BYTES, PROT_NONE) ||
	    mprotect(cpu->flush_pages, FLUSH_BYTES, PROT_READ | PROT_WRITE))
		return error_sys("cannot flush the TLB");
	return 0;
}

/* The memory holds zeros, so adding each value to the next address only makes it wait. */
static double time_load(const struct cpu_probe *cpu, uint64_t count)
{
	uint64_t laps = howmany(TRIAL_LOADS, count), start = monotonic_ns();
	const volatile char *base = cpu->base;
	const uint32_t *lines = cpu->lines;

	for (uint64_t lap = 0; lap < laps; lap++)
		for (uint64_t i = 0; i < count; i++)
			base += base[(uint64_t)lines[i] * LINE_BYTES];
	return (double)(monotonic_ns() - start) / (double)(laps * count);
}

/* Until the batch ends, cycles holds the best time in ns. */
static int measure_point(struct cpu_probe *cpu, struct tlb_point *point)
{
	int err;

	lay_out(cpu, point);
	err = flush_tlb(cpu);
	time_load(cpu, point->count);
	for (int trial = 0; trial < TRIALS; trial++)
		point->cycles = fmin(point->cycles, time_load(cpu, point->count));
	cpu->cycle_ns = fmin(cpu->cycle_ns, time_cycle());
	return err;
}

/* Passes over all the points in turn, so that a busy moment does not look like a step. */
static int measure(struct tlb_probe *probe, struct tlb_point *points, size_t count)
{
	struct cpu_probe *cpu = (struct cpu_probe *)probe;
	uint64_t start = monotonic_ns();
	double done = 0;
	int err = 0;

	cpu->cycle_ns = INFINITY;
	for (size_t i = 0; i < count; i++)
		points[i].cycles = INFINITY;
	for (int pass = 1; done < 1 && !err; pass++) {
		for (size_t i = 0; i < count && !err; i++)
			err = measure_point(cpu, &points[i]);
		done = fmin((double)(monotonic_ns() - start) / BATCH_NS,
			    (double)pass / LEAST_PASSES);
		if (!err)
			err = tlb_probe_progress(probe, fmin(done, 1));
	}
	for (size_t i = 0; i < count; i++)
		points[i].cycles = err ? 0 : points[i].cycles / cpu->cycle_ns;
	return err;
}

int tlb_cpu_sweep(const struct tlb_probe *limits, const char *base, bool spread,
		  struct tlb_series *series)
{
	struct cpu_probe cpu = { .probe = *limits, .base = base, .spread = spread };
	int err;

	cpu.probe.measure = measure;
	cpu.lines = calloc(limits->most_count, sizeof(*cpu.lines));
	cpu.flush_pages = mmap(NULL, FLUSH_BYTES, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	err = cpu.lines && cpu.flush_pages != MAP_FAILED ? tlb_plan_run(&cpu.probe, series) :
							   error_nomem();
	series->clock_mhz = round(1000 / cpu.cycle_ns);
	if (cpu.flush_pages != MAP_FAILED)
		munmap(cpu.flush_pages, FLUSH_BYTES);
	free(cpu.lines);
	return err;
}
