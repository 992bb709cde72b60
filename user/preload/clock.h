/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * CLOCK_MONOTONIC, which is most of what an event costs. For a few microseconds after a thread has
 * read it, the time stamp counter stands in for it, to within some nanoseconds.
 */
#ifndef PRELOAD_CLOCK_H
#define PRELOAD_CLOCK_H

#include <stdint.h>
#include <x86intrin.h>

struct clock_reading {
	uint64_t ticks, ns;
};

struct thread_clock {
	struct clock_reading last, earlier; /* the rate is measured between these */
	uint64_t trusted_ticks;		    /* after @last; 0 until there is a rate */
	uint64_t rate;			    /* nanoseconds in 2^32 ticks */
};

extern _Thread_local struct thread_clock thread_clock;

uint64_t clock_read(void);

/* The processor may take it ahead of the instructions before it. */
static inline uint64_t clock_now(void)
{
	uint64_t ticks = __rdtsc() - thread_clock.last.ticks;

	if (ticks >= thread_clock.trusted_ticks)
		return clock_read();
	return thread_clock.last.ns + (ticks * thread_clock.rate >> 32);
}

static inline uint64_t clock_now_in_order(void)
{
	_mm_lfence();
	return clock_now();
}

#endif
