/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The time-stamp counter: a clock that never needs a system call. */
#ifndef COUNTERS_TICKS_H
#define COUNTERS_TICKS_H

#include <stdint.h>

static inline uint64_t ticks_now(void)
{
	return __builtin_ia32_rdtsc();
}

/* One moment on both clocks. */
struct ticks_mark {
	uint64_t ticks, ns;
	uint64_t doubt; /* in ticks */
};

struct ticks_mark ticks_mark(void);
/* Nanoseconds a tick, since @start. Waits, for at most 10 ms, until that is known to 1 in 10,000.
 */
double ticks_period(const struct ticks_mark *start);

#endif
