// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Views made of others: "summary", and the overview that --html draws. */
#include "views/ranking.h"

#define MOST_PARTS 10

/* Each is ended by NULL. The threads are the rows; the others go by their names. */
static const struct view *const summary_parts[MOST_PARTS] = {
	&threads_view, &functions_view, &objects_view, &sources_view, &advice_view,
}, *const overview_parts[MOST_PARTS] = {
	&threads_view, &functions_view, &lines_view, &objects_view, &sources_view,
	&latency_view, &sharing_view, &advice_view, &plots_view,
};

struct whole {
	const struct view *const *parts;
	void *states[MOST_PARTS];
	struct tally tally;
	uint64_t no_function, addressed, no_object;
};

static int begin(struct whole *whole, const struct view *const *parts, const struct report *report)
{
	int err = 0;

	whole->parts = parts;
	for (size_t i = 0; parts[i] && !err; i++)
		err = view_begin(parts[i], report, &whole->states[i]);
	return err;
}

static int begin_summary(void *state, const struct report *report)
{
	return begin(state, summary_parts, report);
}

static int begin_overview(void *state, const struct report *report)
{
	return begin(state, overview_parts, report);
}

static int add(void *state, const struct access *access)
{
	struct whole *whole = state;
	int err = 0;

	tally_add(&whole->tally, access);
	whole->no_function += !location_is_resolved(access->location);
	whole->addressed += !!access->object;
	whole->no_object += access->object && access->object->site->kind == OBJECT_UNKNOWN;
	for (size_t i = 0; whole->parts[i] && !err; i++)
		err = whole->parts[i]->add(whole->states[i], access);
	return err;
}

static void add_facts(const struct whole *whole, const struct report *report, struct result *result)
{
	const struct tally *tally = &whole->tally;
	uint64_t placed = tally->local + tally->remote;

	result_fact(result, "duration_ns", "Duration", UNIT_NS,
		    value_count(report->stream->duration));
	result_fact(result, "miss_cycles", "Miss cycles", UNIT_COUNT,
		    value_if(report, TELLS_LATENCY, tally->cycles));
	result_fact(result, "local_percent", "Local", UNIT_PERCENT,
		    value_percent(tally->local, placed));
	result_fact(result, "local_error", placed ? "  +/-" : NULL, UNIT_PERCENT,
		    value_share_error(report, tally->local, placed));
	result_fact(result, "no_function_percent", "No function", UNIT_PERCENT,
		    value_percent(whole->no_function, tally->samples));
	result_fact(result, "no_object_percent", "No object", UNIT_PERCENT,
		    value_percent(whole->no_object, whole->addressed));
}

static int finish(void *state, const struct report *report, struct result *result)
{
	struct whole *whole = state;
	struct report part = *report;
	int err = 0;

	add_facts(whole, report, result);
	part.brief = true;
	for (size_t i = 0; whole->parts[i] && !err; i++) {
		const struct view *view = whole->parts[i];

		part.key = i ? view->name : report->key;
		if (!(view->needs & ~report->stream->tells))
			err = view->finish(whole->states[i], &part, result);
		else if (view == &advice_view &&
			 stream_require(report->stream, view->name, view->needs))
			result_note(result, "%s", error_message());
	}
	return err;
}

static void release(void *state)
{
	struct whole *whole = state;

	for (size_t i = 0; whole->parts[i]; i++)
		view_free(whole->parts[i], whole->states[i]);
}

const struct view summary_view = {
	.name = "summary",
	.resolve = RESOLVE_CODE | RESOLVE_OBJECTS,
	.state_size = sizeof(struct whole),
	.begin = begin_summary,
	.add = add,
	.finish = finish,
	.free = release,
}, overview_view = {
	.name = "--html",
	.resolve = RESOLVE_CODE | RESOLVE_OBJECTS,
	.state_size = sizeof(struct whole),
	.begin = begin_overview,
	.add = add,
	.finish = finish,
	.free = release,
};
