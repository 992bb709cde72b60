// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Events to counters is a bipartite matching, found by augmenting paths. AMD's pairs do not fit
 * that scheme, but they have few places to go, so each choice is tried.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "events/event.h"

#define COUNTER_IDS 64
#define NO_SPACE(...) (error_record(ERROR_INPUT, __VA_ARGS__), -ENOSPC)

struct matching {
	struct event *holders[COUNTER_IDS];
	uint64_t counters, taken;
};

uint64_t event_allowed_counters(const struct event *event)
{
	uint64_t allowed = UINT64_MAX;

	for_each_core_type(type, event->core_types)
		allowed &= event->encodings[type].allowed;
	return allowed;
}

static bool is_paired(const struct event *event)
{
	return event->encodings[0].paired;
}

/* Fixed counters first: they can count nothing else. */
static unsigned int best_of(uint64_t counters)
{
	return __builtin_ctzll(counters & EVENT_FIXED_COUNTERS ?: counters);
}

/* Searches breadth first for a chain of moves that frees a counter for @event. */
static bool place(struct matching *matching, struct event *event)
{
	struct event *queue[COUNTER_IDS + 1] = { event }, *wanted_by[COUNTER_IDS];
	uint64_t seen = 0;

	for (size_t head = 0, tail = 1; head < tail; head++) {
		struct event *mover = queue[head];
		uint64_t options = event_allowed_counters(mover) & matching->counters & ~seen;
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

/* The events that need a counter. */
struct waiting {
	size_t count;
	struct event *events[EVENT_LIST_MAX];
};

/* Puts the pairs on @evens and the others around them. Returns one that does not fit, or NULL. */
static struct event *match(const struct waiting *waiting, uint64_t counters, uint64_t evens)
{
	struct matching pairs = { .counters = evens };
	struct matching singles = { .counters = counters & ~(evens | evens << 1) };

	for (size_t i = 0; i < waiting->count; i++)
		if (!place(is_paired(waiting->events[i]) ? &pairs : &singles, waiting->events[i]))
			return waiting->events[i];
	return NULL;
}

static int explain(const struct event *event, uint64_t counters)
{
	int general = __builtin_popcountll(counters & EVENT_GENERAL_COUNTERS);
	int fixed = __builtin_popcountll(counters & EVENT_FIXED_COUNTERS);
	int usable = __builtin_popcountll(counters & event_allowed_counters(event));
	char limit[64] = "";

	if (is_paired(event))
		snprintf(limit, sizeof(limit), ", and it takes an even one and the next");
	else if (usable < general)
		snprintf(limit, sizeof(limit), ", and it can use %d of them", usable);
	return NO_SPACE(
		"no counter is left for event '%s': there are %d general and %d fixed ones%s",
		event->name, general, fixed, limit);
}

static int assign_counters(const struct waiting *waiting, uint64_t counters)
{
	uint64_t choices = 0, evens = 0;
	struct event *homeless = NULL;
	int pairs = 0;

	for (size_t i = 0; i < waiting->count; i++) {
		if (!is_paired(waiting->events[i]))
			continue;
		choices |= event_allowed_counters(waiting->events[i]) & counters & counters >> 1;
		homeless = waiting->events[i];
		pairs++;
	}
	/* Through every subset of the choices. */
	do {
		if (__builtin_popcountll(evens) == pairs)
			homeless = match(waiting, counters, evens);
		evens = (evens - choices) & choices;
	} while (homeless && evens);
	return homeless ? explain(homeless, counters) : 0;
}

/* What each extra MSR of one type of core holds; 0 while it is free. */
struct extras {
	uint64_t offcore[2], front_end;
};

static uint64_t *extra_of(struct extras *extras, unsigned int msr)
{
	return msr == PMUBENCH_MSR_FRONT_END ? &extras->front_end :
					       &extras->offcore[msr == PMUBENCH_MSR_OFFCORE_1];
}

static bool claim_extra(struct extras *extras, struct event_encoding *encoding)
{
	unsigned int other_msr =
		encoding->extra_msr ^ PMUBENCH_MSR_OFFCORE_0 ^ PMUBENCH_MSR_OFFCORE_1;
	uint64_t *held = extra_of(extras, encoding->extra_msr), config = encoding->config;

	if (encoding->other_config && *held != encoding->extra_value &&
	    (*held || *extra_of(extras, other_msr) == encoding->extra_value)) {
		encoding->config = encoding->other_config;
		encoding->other_config = config;
		encoding->extra_msr = other_msr;
		held = extra_of(extras, other_msr);
	}
	if (!*held)
		*held = encoding->extra_value;
	return *held == encoding->extra_value;
}

static int assign_extras(const struct waiting *waiting, unsigned int type,
			 const struct pmubench_event *placed, size_t placed_count)
{
	struct extras extras = {};

	for (size_t i = 0; i < placed_count; i++) {
		const struct pmubench_encoding *encoding = &placed[i].encodings[type];

		if (encoding->extra_msr)
			*extra_of(&extras, encoding->extra_msr) = encoding->extra_value;
	}
	/* Two rounds: first those that have no choice. */
	for (size_t i = 0; i < 2 * waiting->count; i++) {
		struct event *event = waiting->events[i % waiting->count];
		struct event_encoding *encoding = &event->encodings[type];

		if (!(event->core_types & BIT(type)) || !encoding->extra_msr ||
		    !encoding->other_config != (i < waiting->count) ||
		    claim_extra(&extras, encoding))
			continue;
		return NO_SPACE("no register is left for event '%s': a core has %s", event->name,
				encoding->extra_msr == PMUBENCH_MSR_FRONT_END ?
					"one front-end MSR, and another event sets it differently" :
					"two offcore MSRs, and other events set them differently");
	}
	return 0;
}

/* Moves @event onto an equal one of @placed whose counter is not yet in @shared. */
static bool share(struct event *event, const struct pmubench_event *placed, size_t count,
		  uint64_t *shared)
{
	for (size_t i = 0; i < count; i++) {
		struct event other =
			event_from_module(&placed[i], event->core_types | event->absent_types);

		if (*shared & BIT(other.counter) || !event_equal(event, &other))
			continue;
		*shared |= BIT(other.counter);
		event->counter = other.counter;
		for_each_core_type(type, event->core_types) {
			struct event_encoding *encoding = &event->encodings[type];

			if (encoding->config != other.encodings[type].config)
				encoding->other_config = encoding->config;
			encoding->config = other.encodings[type].config;
			encoding->extra_msr = other.encodings[type].extra_msr;
		}
		return true;
	}
	return false;
}

static int assign(struct event_list *list, uint64_t counters, const struct pmubench_event *placed,
		  size_t placed_count)
{
	struct waiting waiting = {};
	uint64_t shared = 0;

	for (size_t i = 0; i < placed_count; i++)
		counters &= ~((placed[i].encodings[0].flags & PMUBENCH_PAIRED ? UINT64_C(3) : 1)
			      << placed[i].counter);
	for (size_t i = 0; i < list->count; i++) {
		struct event *event = &list->events[i];

		if (event->kind == EVENT_HARDWARE && !share(event, placed, placed_count, &shared))
			waiting.events[waiting.count++] = event;
	}
	return assign_counters(&waiting, counters)						?:
		       assign_extras(&waiting, PMUBENCH_CORE_PERFORMANCE, placed, placed_count) ?:
		       assign_extras(&waiting, PMUBENCH_CORE_EFFICIENT, placed, placed_count);
}

int events_assign(struct event_list *list, uint64_t counters, const struct pmubench_event *placed,
		  size_t placed_count)
{
	struct event_list *trial = malloc(sizeof(*trial)); /* too large for a small stack */
	int err;

	if (!trial)
		return error_nomem();
	*trial = *list;
	err = assign(trial, counters, placed, placed_count);
	if (!err)
		*list = *trial;
	free(trial);
	return err;
}
