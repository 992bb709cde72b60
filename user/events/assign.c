// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Events to counters is a bipartite matching, found by augmenting paths. */
#include "base/error.h"
#include "events/event.h"

#define COUNTER_IDS 64
#define FIXED_COUNTERS (~(BIT(PMUBENCH_FIXED) - 1))

struct matching {
	struct event *holders[COUNTER_IDS];
	uint64_t counters, taken;
};

/* Fixed counters first: they can count nothing else. */
static unsigned int best_of(uint64_t counters)
{
	return __builtin_ctzll(counters & FIXED_COUNTERS ? counters & FIXED_COUNTERS : counters);
}

/* Searches breadth first for a chain of moves that frees a counter for @event. */
static bool place(struct matching *matching, struct event *event)
{
	struct event *queue[COUNTER_IDS + 1] = { event }, *wanted_by[COUNTER_IDS];
	uint64_t seen = 0;

	for (size_t head = 0, tail = 1; head < tail; head++) {
		uint64_t options = queue[head]->allowed & matching->counters & ~seen;
		struct event *mover = queue[head];
		unsigned int counter;

		if (!(options & ~matching->taken)) {
			for (seen |= options; options; options &= ~BIT(counter)) {
				counter = best_of(options);
				wanted_by[counter] = mover;
				queue[tail++] = matching->holders[counter];
			}
			continue;
		}

		counter = best_of(options & ~matching->taken);
		matching->taken |= BIT(counter);
		for (;;) {
			unsigned int vacated = mover->counter;

			matching->holders[counter] = mover;
			mover->counter = counter;
			if (mover == event)
				return true;
			counter = vacated;
			mover = wanted_by[vacated];
		}
	}
	return false;
}

int events_assign(struct event_list *list, uint64_t counters)
{
	struct matching matching = { .counters = counters };

	for (size_t i = 0; i < list->count; i++)
		if (!place(&matching, &list->events[i]))
			return error_input(
				"no counter is left for event '%s': this CPU has %d general and %d fixed ones",
				list->events[i].name,
				__builtin_popcountll(counters & ~FIXED_COUNTERS),
				__builtin_popcountll(counters & FIXED_COUNTERS));
	return 0;
}
