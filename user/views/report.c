// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "views/report.h"

/* The first is the default. */
static const struct view *const views[] = {
	&summary_view,	&threads_view, &nodes_view,  &functions_view, &lines_view,
	&mappings_view, &objects_view, &object_view, &pages_view,     &sharing_view,
	&sources_view,	&latency_view, &tlb_view,    &samples_view,   &advice_view,
};

const struct view *report_find_view(const char *name, const char **guess)
{
	struct text_guess nearest = { .typed = name };

	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		if (!strcasecmp(name, views[i]->name))
			return views[i];
		text_guess_try(&nearest, views[i]->name);
	}
	*guess = nearest.best;
	return NULL;
}

/* One of the module's counts, over all recordings, if each has it. */
static void add_total(const struct stream *stream, struct result *result, const char *key,
		      const char *title)
{
	uint64_t total = 0;
	json_t *recording;
	size_t i;

	json_array_foreach(stream->recordings, i, recording) {
		const json_t *count =
			json_object_get(json_object_get(recording, "statistics"), key);

		if (!json_is_integer(count))
			return;
		total += json_integer_value(count);
	}
	result_fact(result, key, title, UNIT_COUNT, value_count(total));
}

static void add_facts(const struct stream *stream, struct result *result)
{
	result_fact(result, "source", "Source", UNIT_NONE, value_text(stream->source));
	result_fact(result, "sampling", "Sampling", UNIT_NONE, value_text(stream->sampling.text));
	add_total(stream, result, "taken", "Taken");
	add_total(stream, result, "filtered", "Filtered");
	result_fact(result, "lost", "Lost", UNIT_COUNT, value_count(stream->lost));
	result_fact(result, "recorded", stream->options->filter.set ? "Recorded" : NULL, UNIT_COUNT,
		    value_count(stream->recorded));
	result_fact(result, "samples", "Samples", UNIT_COUNT, value_count(stream->samples));
	result_fact(result, "first_touches", NULL, UNIT_NONE, json_boolean(stream->first_touches));
	result_fact(result, "recordings", NULL, UNIT_NONE, json_incref(stream->recordings));
	if (stream->first_touches)
		result_note(result,
			    "page faults show who touched each page first, not who uses it most");
	if (stream->fetches)
		result_note(result, "these are instruction fetches: each address is that of code");
	if (stream->recorded && !stream->samples)
		result_note(result, "no sample passes the filters");
}

/* Shows when each CPU last sampled, so that one that fell silent stands out. */
static void add_cpu_table(struct result *result, const json_t *recording, bool all)
{
	static const struct column columns[] = {
		{ "cpu", "CPU", UNIT_NONE },
		{ "taken", "Taken", UNIT_COUNT },
		{ "kept", "Kept", UNIT_COUNT },
		{ "lost", "Lost", UNIT_COUNT },
		{ "restarts", "Restarts", UNIT_COUNT },
		{ "throttles", "Throttles", UNIT_COUNT },
		{ "last", "Last sample at", UNIT_NS },
	};
	const json_t *start = json_object_get(json_object_get(recording, "settings"), "start_ns");
	struct table *table =
		result_table(result, NULL, json_string_value(json_object_get(recording, "path")));
	json_t *cpu;
	size_t i;

	table_columns(table, columns, ARRAY_SIZE(columns));
	json_array_foreach(json_object_get(json_object_get(recording, "statistics"), "cpus"), i,
			   cpu) {
		uint64_t last = json_integer_value(json_object_get(cpu, "last_sample_ns"));
		json_t *row;

		if (!json_is_object(cpu) ||
		    !(all || json_integer_value(json_object_get(cpu, "restarts"))))
			continue;
		row = json_copy(cpu);
		json_object_set_new(row, "last",
				    last ? value_count(last - json_integer_value(start)) :
					   json_null());
		table_row(table, row);
	}
}

void report_note_symbols(const struct stream *stream, struct result *result)
{
	for (size_t i = 0; i < stream->code.images.count; i++) {
		const struct image *image = stream->code.images.items[i];

		if (image->has_tables && image->trouble)
			result_note(result, "no symbols for %s: %s", image->path, image->trouble);
	}
}

size_t report_shown(const struct report *report, struct result *result, size_t count,
		    const char *what)
{
	if (count > report->limit && !report->brief)
		result_note(result, "%zu of %s %s are shown; --top N or --all shows more",
			    report->limit, units_count(count).text, what);
	return MIN(count, report->limit);
}

int view_begin(const struct view *view, const struct report *report, void **state)
{
	*state = calloc(1, view->state_size);
	if (!*state)
		return error_nomem();
	return view->begin ? view->begin(*state, report) : 0;
}

void view_free(const struct view *view, void *state)
{
	if (state && view->free)
		view->free(state);
	free(state);
}

static int run_view(const struct view *view, const struct report *report, void *state,
		    struct result *result)
{
	struct stream *stream = report->stream;
	int err = stream_run(stream, view->resolve, view->add, state, result);

	err = err ?: stream_require(stream, view->name, view->needs);
	if (err)
		return err;
	add_facts(stream, result);
	err = view->finish(state, report, result);
	report_note_symbols(stream, result);
	for (size_t i = 0; i < json_array_size(stream->recordings); i++)
		add_cpu_table(result, json_array_get(stream->recordings, i),
			      report->options->all && view == &threads_view);
	return err;
}

int report_run(const struct report_options *options, struct result *result)
{
	const struct view *view = options->view ?: views[0];
	struct report report = { options, stream_open(&options->stream), "rows",
				 .limit = options->top ?: SIZE_MAX };
	void *state = NULL;
	int err = report.stream ? view_begin(view, &report, &state) : error_nomem();

	err = err ?: run_view(view, &report, state, result);
	view_free(view, state);
	stream_close(report.stream);
	return err;
}
