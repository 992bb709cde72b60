// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The short form. The reads themselves are in pmubench.h; this is what comes before and after. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/error.h"
#include "regions/set.h"

_Thread_local uint64_t set_thread;

/* Of a set that is not open, so that using one gives an error and no fault. */
static struct pmubench_meter closed;

const char *pmubench_error(void)
{
	return error_message();
}

static void note_edge(struct pmubench_meter *state, bool closing)
{
	const struct meter *meter = &state->meter;

	state->statuses[closing].migrations =
		meter->page ? meter->page->migrations : (uint64_t)sched_getcpu();
	if (!state->counts_only)
		return;
	state->statuses[closing].missing = meter->status->missing;
	state->statuses[closing].gaps = meter->status->gaps;
	state->edges[closing].switches = *meter->switches;
	state->edges[closing].retries = closing ? state->retries : 0;
	state->retries = 0;
}

struct pmubench *pmubench_before_start(struct pmubench *set)
{
	struct pmubench_meter *state = set->meter;

	if (set_is_mine(state)) {
		state->started = true;
		note_edge(state, false);
		state->edges[0].ticks = ticks_now();
	}
	return set;
}

static int check_thread(const struct pmubench_meter *state)
{
	if (state == &closed)
		return error_set(EBADF, "the set is not open");
	if (!state->thread)
		return error_set(EPERM, "the set was opened before fork(): open another");
	if (!set_is_mine(state))
		return error_set(EPERM, "another thread opened the set: open one in each thread");
	return 0;
}

/* Marks the @missing among @counts, and returns the error for the first. */
static int mark_missing(const struct pmubench_meter *state, uint32_t missing, uint64_t *counts)
{
	int err = 0;

	for (size_t i = state->events.count; i--;) {
		const struct event *event = &state->events.events[i];

		if (!(missing & BIT(i)))
			continue;
		counts[i] = PMUBENCH_NOT_COUNTED;
		err = error_set(missing & PMUBENCH_STALE ? ESTALE : ENODATA,
				"'%s' was not counted: %s", event->name,
				meter_why_missing(&state->source, event, missing));
	}
	return err;
}

static uint64_t excess(uint64_t value, uint64_t floor)
{
	return (int64_t)(value - floor) > 0 ? value - floor : 0;
}

/* Fills in @set with nothing subtracted, and elapsed_ns in ticks. Returns the missing events. */
static uint32_t take_differences(struct pmubench *set)
{
	struct pmubench_meter *state = set->meter;
	const struct meter_reading *start = &state->edges[0], *end = &state->edges[1];
	const struct edge_status *before = &state->statuses[0], *after = &state->statuses[1];
	bool migrated;

	if (state->counts_only)
		state->edges[1].ticks = ticks_now();
	note_edge(state, true);
	state->started = false;

	for (unsigned int i = 0; i < set->event_count; i++)
		set->counts[i] = excess(end->counts[i], start->counts[i]);
	set->elapsed_ns = excess(end->ticks, start->ticks);
	set->retries = start->retries + end->retries;
	migrated = before->migrations != after->migrations;
	set->flags = (migrated || start->switches != end->switches ? PMUBENCH_SWITCHED : 0) |
		     (migrated ? PMUBENCH_MIGRATED : 0) | (set->retries ? PMUBENCH_RETRIED : 0);
	return before->missing | after->missing |
	       (before->gaps != after->gaps ? state->meter.status->ever_missing : 0);
}

/* A function of its own, so that the compiler has nothing to put between the edges. */
static __attribute__((noinline)) uint32_t measure_nothing(struct pmubench *set)
{
	pmubench_start(set);
	PMUBENCH_STOP_(set, set);
	return take_differences(set);
}

static void measure_floors(struct pmubench *set)
{
	uint64_t counts[METER_EVENTS][METER_TRIES], ticks[METER_TRIES];
	struct pmubench_meter *state = set->meter;
	struct pmubench trial = *set;

	state->without_floor = 0;
	for (size_t try = 0; try < METER_TRIES; try++) {
		state->without_floor |= measure_nothing(&trial);
		ticks[try] = trial.elapsed_ns;
		for (unsigned int i = 0; i < set->event_count; i++)
			counts[i][try] = trial.counts[i];
	}
	for (unsigned int i = 0; i < set->event_count; i++)
		set->floors[i] = meter_cost(counts[i]);
	state->floor_ticks = meter_cost(ticks);
	set->floor_ns = (double)state->floor_ticks * state->period_ns;
}

static uint64_t ticks_to_ns(struct pmubench_meter *state, uint64_t ticks)
{
	/* The longer the region, the better the period must be known. */
	if ((double)ticks * state->period_ns > NSEC_PER_SEC)
		state->period_ns = ticks_period(&state->opened);
	return (double)ticks * state->period_ns;
}

static void clear_counts(uint64_t *counts, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		counts[i] = PMUBENCH_NOT_COUNTED;
}

int pmubench_after_stop(struct pmubench *set)
{
	struct pmubench_meter *state = set->meter;
	int err = check_thread(state);
	uint32_t missing;

	if (!err && !state->started)
		err = error_set(EINVAL, "pmubench_stop() without pmubench_start()");
	if (err) {
		clear_counts(set->counts, set->event_count);
		set->elapsed_ns = PMUBENCH_NOT_COUNTED;
		set->flags = set->retries = 0;
		return err;
	}
	missing = take_differences(set);
	if (state->without_floor & ~missing)
		measure_floors(set);
	for (unsigned int i = 0; i < set->event_count; i++)
		set->counts[i] = excess(set->counts[i], set->floors[i]);
	set->elapsed_ns = ticks_to_ns(state, excess(set->elapsed_ns, state->floor_ticks));
	return mark_missing(state, missing, set->counts);
}

static __attribute__((noinline)) int read_any(const struct pmubench *set, uint64_t *totals)
{
	struct pmubench_meter *state = set->meter;
	struct meter_reading reading;
	int err = check_thread(state);
	uint32_t missing;

	if (err) {
		clear_counts(totals, set->event_count);
		return err;
	}
	meter_read(&state->meter, &reading, true);
	memcpy(totals, reading.counts, set->event_count * sizeof(*totals));
	missing = state->meter.status->missing | state->meter.status->ever_missing;
	return missing ? mark_missing(state, missing, totals) : 0;
}

int pmubench_read_totals(const struct pmubench *set, uint64_t *totals)
{
	struct pmubench_meter *state = set->meter;

	if (!state->fast_reader || state->thread != set_thread)
		return read_any(set, totals);
	state->fast_reader(&state->meter, totals);
	return state->meter.own_status.missing ? read_any(set, totals) : 0;
}

static int open_meter(struct pmubench_meter *state, const char *events)
{
	static uint64_t threads;
	int err = source_open(&state->source, SOURCE_AUTO);

	if (!events)
		events = secure_getenv("PMUBENCH_EVENTS");
	if (!err && events)
		err = events_parse(&state->source.cpu, events, &state->events);
	if (!err)
		err = meter_prepare(&state->source, &state->events);
	if (!err)
		err = meter_open(&state->meter, &state->source, &state->events);
	if (err)
		return err;

	if (!set_thread)
		set_thread = __atomic_add_fetch(&threads, 1, __ATOMIC_RELAXED);
	state->thread = set_thread;
	if (state->meter.whole == METER_MODULE_PAGE) {
		state->thread_offset = (intptr_t)&set_thread;
		__asm__("sub %%fs:0, %0" : "+r"(state->thread_offset) : : "cc");
		state->page = state->meter.page;
		state->last_offset = (state->events.count - 1) * sizeof(uint64_t);
	}
	state->fast_reader = meter_fast_reader(&state->meter);
	state->counts_only = state->page || state->fast_reader;
	return 0;
}

static int open_set(struct pmubench *set, const char *events)
{
	struct pmubench_meter *state =
		meter_memory(sizeof(*state), offsetof(struct pmubench_meter, source));
	int err;

	if (!state)
		return -ENOMEM;
	set->meter = state;
	state->opened = ticks_mark();
	err = open_meter(state, events);
	if (err)
		return err;

	set->event_count = state->events.count;
	set->source = source_name(state->source.kind);
	for (unsigned int i = 0; i < set->event_count; i++)
		set->names[i] = state->events.events[i].name;
	clear_counts(set->counts, set->event_count);
	state->period_ns = ticks_period(&state->opened);
	measure_floors(set);
	return 0;
}

int pmubench_open(struct pmubench *set, const char *events)
{
	int saved = errno, err;

	*set = (struct pmubench){ .meter = &closed, .elapsed_ns = PMUBENCH_NOT_COUNTED };
	err = open_set(set, events);
	if (err)
		pmubench_close(set);
	errno = saved;
	return err;
}

void pmubench_close(struct pmubench *set)
{
	int saved = errno;

	if (!set || !set->meter || set->meter == &closed)
		return;
	meter_close(&set->meter->meter);
	munmap(set->meter, sizeof(*set->meter));
	set->meter = &closed;
	set->event_count = 0;
	errno = saved;
}
