// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "runner/measures.h"
#include "runner/passes.h"

static const struct {
	const char *name, *title, *short_names[2];
	enum unit_kind unit;
} usage[USAGE_MEASURES] = {
	[MEASURE_WALL] = { "wall_ns", "wall time", { "wall", "time" }, UNIT_NS },
	[MEASURE_USER] = { "user_ns", "user time", { "user", "utime" }, UNIT_NS },
	[MEASURE_SYSTEM] = { "system_ns", "system time", { "system", "sys" }, UNIT_NS },
	[MEASURE_MEMORY] = { "peak_memory_bytes", "peak memory", { "memory", "rss" }, UNIT_BYTES },
};

static const struct {
	const char *name;
	bool hardware;
} defaults[] = {
	{ "instructions", true },     { "cycles", true },	 { "resource_stalls.any", true },
	{ "branches", true },	      { "branch-misses", true }, { "page-faults", false },
	{ "cache-references", true }, { "cache-misses", true },
};

static int add_row(struct measures *measures, struct measure measure)
{
	if (measures->count == MEASURES_MAX)
		return error_input("there are more than %d events and metrics", PASSES_MAX);
	measure.title = measure.title ?: measure.name;
	measures->rows[measures->count++] = measure;
	return 0;
}

static int admit(struct measures *measures, size_t index)
{
	struct event *event = &measures->events.events[index];
	struct measure row = {
		.kind = MEASURE_EVENT,
		.name = event->name,
		.unit = event_is_clock(event) ? UNIT_NS : UNIT_COUNT,
		.index = index,
	};

	return source_admit(&measures->source, event) ?: add_row(measures, row);
}

int measures_admit(struct measures *measures)
{
	int err = 0;

	for (size_t i = 0; i < USAGE_MEASURES; i++)
		add_row(measures, (struct measure){ .kind = MEASURE_USAGE,
						    .name = usage[i].name,
						    .title = usage[i].title,
						    .unit = usage[i].unit });
	for (size_t i = 0; !err && i < measures->events.count; i++)
		err = admit(measures, i);
	return err;
}

static int add_unavailable(struct measures *measures, const char *name, const char *lack)
{
	return add_row(measures, (struct measure){ .kind = MEASURE_UNAVAILABLE,
						   .name = name,
						   .unit = UNIT_COUNT,
						   .lack = lack });
}

static const char *lack_of(const struct source *source, const struct event *event)
{
	const char *lack =
		event->kind == EVENT_HARDWARE ? source->no_hardware : source->no_software;

	return *lack ? lack : "this user may not count kernel mode";
}

int measures_add_event(struct measures *measures, const char *name, bool required)
{
	struct event_list *events = &measures->events;
	size_t first = events->count;
	int err = events_parse(&measures->source.cpu, name, events);
	const char *lack = NULL;

	if (!err && events->count != first + 1)
		err = error_input("'%s' is not one new event", name);
	if (!err) {
		lack = lack_of(&measures->source, &events->events[first]);
		err = admit(measures, first);
	}
	if (!err || required)
		return err;
	events->count = first;
	return add_unavailable(measures, name, lack);
}

int measures_add_defaults(struct measures *measures)
{
	const struct source *source = &measures->source;
	int err = 0;

	for (size_t i = 0; !err && i < ARRAY_SIZE(defaults); i++) {
		if (defaults[i].hardware && !source->hardware_modes)
			err = add_unavailable(measures, defaults[i].name, source->no_hardware);
		else
			err = measures_add_event(measures, defaults[i].name, false);
	}
	return err;
}

int measures_arrange(struct measures *measures)
{
	int err = 0;

	for (size_t i = 0; i < measures->count; i++) {
		struct measure *row = &measures->rows[i];

		row->has_ratio = row->kind == MEASURE_EVENT &&
				 event_ratio(&measures->source.cpu, &measures->events, row->index,
					     &row->ratio);
	}
	for (size_t i = 0; !err && i < measures->metrics.count; i++) {
		const struct metric *metric = &measures->metrics.metrics[i];
		enum unit_kind unit = metric->unit == METRIC_PERCENT ? UNIT_PERCENT : UNIT_NONE;

		err = add_row(measures, (struct measure){ .kind = MEASURE_METRIC,
							  .name = metric->name,
							  .unit = unit,
							  .index = i });
	}
	return err ?: passes_arrange(measures);
}

void measures_free(struct measures *measures)
{
	free(measures->passes);
}

static size_t stem_length(const char *name)
{
	const char *colon = strrchr(name, ':');

	return colon && !colon[1 + strspn(colon + 1, "uk")] ? (size_t)(colon - name) : strlen(name);
}

bool measures_same_event(const char *a, const char *b)
{
	return stem_length(a) == stem_length(b) && !strncasecmp(a, b, stem_length(a));
}

const struct measure *measures_find(const struct measures *measures, const char *name)
{
	const struct measure *end = measures->rows + measures->count;

	for (const struct measure *row = measures->rows; row < end; row++)
		if (!strcasecmp(name, row->name) || !strcasecmp(name, row->title))
			return row;
	for (size_t i = 0; i < USAGE_MEASURES; i++)
		if (!strcasecmp(name, usage[i].short_names[0]) ||
		    !strcasecmp(name, usage[i].short_names[1]))
			return &measures->rows[i];
	for (const struct measure *row = measures->rows; row < end; row++)
		if (!name[stem_length(name)] && measures_same_event(name, row->name))
			return row;
	return NULL;
}

const char *measure_mode(const struct measures *measures, const struct measure *measure)
{
	const struct event *event = &measures->events.events[measure->index];

	if (measure->kind != MEASURE_EVENT)
		return NULL;
	return event_mode_name(event_is_clock(event) ? PMUBENCH_MODE_ALL : event->modes);
}
