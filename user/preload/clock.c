// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "preload/clock.h"

/* A slower reading was interrupted, or comes from a clock other than the time stamp counter. */
#define QUICK_READING_TICKS 200
/* Whatever the counter does, a time is never further off than this. */
#define TRUSTED_NS UINT64_C(4000)
#define MIN_BASELINE_NS NSEC_PER_MSEC

struct quick_clock quick_clock;

__attribute__((noinline)) uint64_t clock_read(void)
{
	struct quick_clock *clock = &quick_clock;
	uint64_t before = __rdtsc(), ns = monotonic_ns(), after = __rdtsc();
	uint64_t baseline = ns - clock->earlier.ns;

	if (after - before > QUICK_READING_TICKS)
		return ns;
	clock->last = (struct clock_reading){ after, ns };
	if (baseline < MIN_BASELINE_NS)
		return ns;
	if (baseline < NSEC_PER_SEC && after > clock->earlier.ticks) {
		clock->rate = (baseline << 32) / (after - clock->earlier.ticks);
		clock->trusted_ticks = clock->rate ? (TRUSTED_NS << 32) / clock->rate : 0;
	}
	clock->earlier = clock->last;
	return ns;
}
