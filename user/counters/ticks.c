// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "base/util.h"
#include "counters/ticks.h"

/* The best of a few, since any one can be interrupted. */
struct ticks_mark ticks_mark(void)
{
	struct ticks_mark best = { .doubt = UINT64_MAX };

	for (int try = 0; try < 4; try++) {
		uint64_t before = ticks_now(), ns = monotonic_ns();
		uint64_t doubt = (ticks_now() - before) / 2;

		if (doubt < best.doubt)
			best = (struct ticks_mark){ before + doubt, ns, doubt };
	}
	return best;
}

double ticks_period(const struct ticks_mark *start)
{
	struct ticks_mark now;

	do
		now = ticks_mark();
	while (now.ticks - start->ticks <= (start->doubt + now.doubt) * 10000 &&
	       now.ns - start->ns < 10 * NSEC_PER_MSEC);
	return (double)(now.ns - start->ns) / (double)(now.ticks - start->ticks);
}
