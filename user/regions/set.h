/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What stands behind a struct pmubench. */
#ifndef REGIONS_SET_H
#define REGIONS_SET_H

#include <stddef.h>

#include "counters/meter.h"
#include "counters/ticks.h"
#include "pmubench.h"

struct edge_status {
	uint32_t missing, gaps;
	uint64_t migrations; /* without the module, the CPU's number */
};

struct pmubench_meter {
	/* For the assembly in pmubench.h. Only a set of the module's events has the first two. */
	intptr_t thread_offset; /* of set_thread in FS; FS:0 equals no thread's number */
	const struct pmubench_thread *page;
	uint64_t last_offset, retries;
	struct meter_reading edges[2];

	uint64_t thread; /* its set_thread */
	meter_reader *fast_reader;
	bool counts_only; /* the edges read no more than that: they are inline, or the fast reader
			   */
	bool started;
	uint32_t without_floor; /* events that were missing when the floors were measured */
	struct edge_status statuses[2];
	struct meter meter;

	/* A forked child keeps what follows. */
	_Alignas(PAGE_BYTES) struct source source;
	struct event_list events;
	struct ticks_mark opened;
	double period_ns;
	uint64_t floor_ticks;
};

/* Programs have these numbers compiled in. */
_Static_assert(offsetof(struct pmubench, meter) == 0, "ABI");
_Static_assert(offsetof(struct pmubench_meter, retries) == 24, "ABI");
_Static_assert(offsetof(struct pmubench_meter, edges[0].counts) == 32, "ABI");
_Static_assert(offsetof(struct pmubench_meter, edges[1].counts) == 32 + 152, "ABI");
_Static_assert(offsetof(struct pmubench_meter, thread) == 336, "ABI");
_Static_assert(offsetof(struct pmubench_thread, missing) == 4, "ABI");
_Static_assert(offsetof(struct pmubench_thread, events[0].rdpmc_index) == 56, "ABI");
_Static_assert(PMUBENCH_SET_EVENTS == METER_EVENTS, "ABI");

/* A number that no other thread has had, once this one has opened a set. */
extern _Thread_local uint64_t set_thread;

static inline bool set_is_mine(const struct pmubench_meter *state)
{
	return state->thread && state->thread == set_thread;
}

/* Stands in for the inline read. */
void pmubench_read_edge(struct pmubench_meter *state, bool closing);

#endif
