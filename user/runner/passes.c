// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "base/array.h"
#include "runner/passes.h"

/* Leaves @pass as it is if they do not fit. */
static int join(const struct measures *measures, struct pass *pass, uint64_t members)
{
	struct pass grown = { .members = pass->members | members };
	int err;

	for (size_t i = 0; i < measures->events.count; i++)
		if (grown.members & BIT(i))
			grown.events.events[grown.events.count++] = measures->events.events[i];
	err = source_assign(&measures->source, &grown.events);
	if (!err)
		*pass = grown;
	return err;
}

static uint64_t needs(const struct measures *measures, const struct measure *row)
{
	if (row->kind == MEASURE_METRIC)
		return measures->metrics.metrics[row->index].events;
	if (row->kind != MEASURE_EVENT)
		return 0;
	return BIT(row->index) | (row->has_ratio ? BIT(row->ratio.base) : 0);
}

/* In a pass that has its events already, or else the first with room, or else a new one. */
static int place(struct measures *measures, struct measure *row, uint64_t anchor)
{
	uint64_t members = needs(measures, row);
	struct pass fresh = {};
	int err;

	for (row->pass = 0; row->pass < measures->pass_count; row->pass++)
		if (!(members & ~measures->passes[row->pass].members))
			return 0;
	for (row->pass = 0; row->pass < measures->pass_count; row->pass++)
		if (!join(measures, &measures->passes[row->pass], members))
			return 0;
	err = join(measures, &fresh, members);
	if (err)
		return err;
	join(measures, &fresh, anchor);
	return array_append(measures->passes, measures->pass_count, fresh);
}

static int place_rows(struct measures *measures, uint64_t anchor)
{
	/* Those that need most counters go first, so that the others fill the gaps. */
	for (int size = EVENT_LIST_MAX; size; size--) {
		for (size_t i = 0; i < measures->count; i++) {
			struct measure *row = &measures->rows[i];
			int err;

			if (__builtin_popcountll(needs(measures, row)) != size)
				continue;
			err = place(measures, row, anchor);
			if (err == -ENOSPC && row->has_ratio) {
				row->has_ratio = false;
				err = place(measures, row, anchor);
			}
			if (err == -ENOSPC && row->kind == MEASURE_METRIC)
				return error_input(
					"metric '%s' needs its counts from one pass, but %s",
					row->name, error_message());
			if (err)
				return err;
		}
	}
	return 0;
}

/* Instructions vary least from run to run. The user's own serve, which saves a counter. */
static const struct event *choose_anchor(struct measures *measures)
{
	struct event_list *events = &measures->events, parsed = {};
	struct event *wanted = &parsed.events[0];

	if (events_parse(&measures->source.cpu, "instructions:u", &parsed))
		return NULL;
	for (size_t i = 0; i < events->count; i++) {
		struct event candidate = events->events[i];

		candidate.modes &= wanted->modes;
		if (event_equal(&candidate, wanted))
			return &events->events[i];
	}
	if (events->count == EVENT_LIST_MAX)
		return NULL;
	events->events[events->count] = *wanted;
	return &events->events[events->count++];
}

int passes_arrange(struct measures *measures)
{
	struct pass all = {};

	if (!join(measures, &all, UINT64_MAX))
		return array_append(measures->passes, measures->pass_count, all);
	measures->anchor = choose_anchor(measures);
	return place_rows(measures,
			  measures->anchor ? BIT(measures->anchor - measures->events.events) : 0);
}
