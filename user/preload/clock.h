/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * CLOCK_MONOTONIC, which is most of what an event costs. For a few microseconds after a reading,
 * the time stamp counter can stand in for it. That is good enough to order events against samples,
 * but not against those of another thread, so it is only for a process that has none.
 */
#ifndef PRELOAD_CLOCK_H
#define PRELOAD_CLOCK_H

#include <sys/single_threaded.h>
#include <x86intrin.h>

#include "base/util.h"

struct clock_reading {
	uint64_t ticks, ns;
};

extern struct quick_clock {
	struct clock_reading last, earlier; /* the rate is measured between these */
	uint64_t trusted_ticks;		    /* after @last; 0 until there is a rate */
	uint64_t rate;			    /* nanoseconds in 2^32 ticks */
} quick_clock;

uint64_t clock_read(void);

static inline uint64_t clock_now(void)
{
	uint64_t ticks;

	if (!__libc_single_threaded)
		return monotonic_ns();
	ticks = __rdtsc() - quick_clock.last.ticks;
	if (ticks >= quick_clock.trusted_ticks)
		return clock_read();
	return quick_clock.last.ns + (ticks * quick_clock.rate >> 32);
}

#endif
