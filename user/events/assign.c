// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Events to counters is a bipartite matching, found by augmenting paths. */
#include "base/error.h"
#include "events/event.h"

#define COUNTER_IDS 64

struct matching {
	struct event *holders[COUNTER_IDS];
	uint64_t counters, taken;
};

/* Fixed counters first: they can count nothing else. */
static unsigned int best_of(uint64_t counters)
{
	return __builtin_ctzll(counters & EVENT_FIXED_COUNTERS ? counters & EVENT_FIXED_COUNTERS :
								 counters);
}

/* Searches breadth first for a chain of moves that frees a counter for @event. */
static bool place(struct matching *matching, struct event *event)
{
	struct event *queue[COUNTER_IDS + 1] = { event }, *wanted_by[COUNTER_IDS];
	uint64_t seen = 0;

	for (size_t head = 0, tail = 1; head < tail; head++) {
		uint64_t options = queue[head]->encodings[0].allowed & matching->counters & ~seen;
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

static bool share(struct event *event, const struct pmubench_event *placed, size_t count)
{
	const struct event_encoding *encoding = &event->encodings[0];

	for (size_t i = 0; i < count; i++) {
		event->counter = placed[i].counter;
		if (placed[i].modes == event->modes && encoding->allowed & BIT(event->counter) &&
		    (event->counter >= PMUBENCH_FIXED ||
		     placed[i].encodings[0].config == encoding->config))
			return true;
	}
	return false;
}

int events_assign(struct event_list *list, uint64_t counters, const struct pmubench_event *placed,
		  size_t placed_count)
{
	struct matching matching = { .counters = counters };
	struct event_list trial = *list;

	for (size_t i = 0; i < trial.count; i++) {
		struct event *event = &trial.events[i];

		if (event->kind != EVENT_HARDWARE || share(event, placed, placed_count) ||
		    place(&matching, event))
			continue;
		error_record(
			ERROR_INPUT,
			"no counter is left for event '%s': there are %d general and %d fixed ones",
			event->name, __builtin_popcountll(counters & EVENT_GENERAL_COUNTERS),
			__builtin_popcountll(counters & EVENT_FIXED_COUNTERS));
		return -ENOSPC;
	}
	*list = trial;
	return 0;
}
