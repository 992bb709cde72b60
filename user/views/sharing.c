// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The view "sharing": objects that threads have in common, and the cache lines they fight over. */
#include <inttypes.h>

#include "base/array.h"
#include "views/contention.h"
#include "views/objects.h"

#define LINES_IN_DETAIL 3
#define TOUCHES_SHOWN 10

struct sharing_state {
	struct keyed usage;
	struct contention contention;
};

static int add(void *state, const struct access *access)
{
	struct sharing_state *sharing = state;

	if (!access->object)
		return 0;
	if (usage_add(&sharing->usage, access) < 0 ||
	    contention_add(&sharing->contention, access) < 0)
		return -ENOMEM;
	return 0;
}

/* A party is a tid, "pid:" and a pid, or the name of threads or of a program. */
static bool is_party(const char *party, const struct thread *thread)
{
	bool is_process = !strncasecmp(party, "pid:", strlen("pid:"));
	char *end;
	uint64_t id = strtoull(is_process ? party + strlen("pid:") : party, &end, 10);

	if (!*end)
		return id == (is_process ? thread->pid : thread->tid);
	return name_matches(party, thread->name) || name_matches(party, thread->process->name);
}

/* The first that @thread belongs to, or NULL. */
static const char *party_of(const struct patterns *parties, const struct thread *thread)
{
	for (size_t i = 0; i < parties->count; i++)
		if (is_party(parties->items[i], thread))
			return parties->items[i];
	return NULL;
}

static bool is_private(const struct group *group, const struct patterns *parties)
{
	for (const struct slice *slice = group->slices; slice; slice = slice->next)
		if (!party_of(parties, slice->who))
			return false;
	return true;
}

/* By two of several parties, or by two threads of one party, or of any. */
static bool is_shared(const struct group *group, const struct patterns *parties)
{
	const void *first = NULL;

	for (const struct slice *slice = group->slices; slice; slice = slice->next) {
		const char *party = party_of(parties, slice->who);
		const void *user = parties->count > 1 ? party : slice->who;

		if (parties->count && !party)
			continue;
		if (first && user != first)
			return true;
		first = user;
	}
	return false;
}

static int check_parties(const struct patterns *parties, const struct tasks *tasks)
{
	for (size_t i = 0; i < parties->count; i++) {
		bool found = false;

		for (size_t t = 0; t < tasks->count && !found; t++)
			found = is_party(parties->items[i], tasks->threads[t]);
		if (!found)
			return error_input("'%s' is no tid, pid:PID or name in the recording",
					   parties->items[i]);
	}
	return 0;
}

static int add_objects(const struct keyed *usage, const struct report *report,
		       struct result *result)
{
	static const struct column columns[] = {
		{ .key = "kind" },
		{ .key = "line" },
		{ .key = "address" },
		{ .key = "bytes" },
		{ .key = "loads" },
		{ .key = "stores" },
		{ "thread_count", "Users", UNIT_COUNT },
		{ "id", "ID", UNIT_NONE },
		{ "name", "Object", UNIT_NONE },
	};
	const struct report_options *options = report->options;
	const struct ranking ranking = {
		NULL,
		options->private_to.count ? "Private objects" : "Shared objects",
		"objects",
		columns,
		ARRAY_SIZE(columns),
		objects_describe,
		false,
	};
	struct keyed groups = {}, chosen = {};
	int err = groups_build(&groups, usage, subject_what, NULL, options->by_cycles);

	for (size_t i = 0; i < groups.count && !err; i++)
		if (options->private_to.count ? is_private(groups.items[i], &options->private_to) :
						is_shared(groups.items[i], &options->between))
			err = array_append(chosen.items, chosen.count, groups.items[i]);
	result_fact(result, "objects", ranking.title, UNIT_COUNT, value_count(chosen.count));
	err = err ?: ranking_add(&ranking, &chosen, report, result, NULL);
	free(chosen.items);
	keyed_free(&groups);
	return err;
}

static int by_offset(const void *a, const void *b)
{
	const struct touch *first = a, *second = b;

	return (int)first->offset - (int)second->offset ?:
							  (first->thread->tid > second->thread->tid) -
			       (first->thread->tid < second->thread->tid);
}

static int by_samples(const void *a, const void *b)
{
	const struct touch *first = a, *second = b;

	return (first->tally.samples < second->tally.samples) -
	       (first->tally.samples > second->tally.samples);
}

static json_t *touch_row(const struct touch *touch, const struct report *report)
{
	struct location *location = touch->location;
	const char *line = location ? code_line(&report->stream->code, location) : NULL;

	return json_pack(
		"{s:i, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "offset", touch->offset,
		"bytes", touch->width ? value_count(touch->width) : json_null(), "tid",
		value_count(touch->thread->tid), "loads", value_count(touch->tally.loads), "stores",
		value_count(touch->tally.stores), "contended", value_count(touch->tally.contended),
		"object", value_count(touch->object->id), "function",
		location ? value_function(location_function(location)) : value_text("[others]"),
		"line", value_line(line), "at", value_line(line ? short_path(line) : NULL));
}

/* The busiest, in the order of their offsets. */
static json_t *touch_rows(const struct line *line, const struct report *report)
{
	struct touch *touches = NULL;
	json_t *rows = json_array();
	size_t count = 0;

	for (const struct touch *touch = line->touches; touch; touch = touch->next)
		if (array_append(touches, count, *touch))
			break;
	if (count) {
		qsort(touches, count, sizeof(*touches), by_samples);
		count = report->limit == SIZE_MAX ? count : MIN(count, TOUCHES_SHOWN);
		qsort(touches, count, sizeof(*touches), by_offset);
	}
	for (size_t i = 0; i < count; i++)
		json_array_append_new(rows, touch_row(&touches[i], report));
	free(touches);
	return rows;
}

static json_t *line_row(const struct line *line, const struct report *report)
{
	static const char *const verdicts[] = {
		[SHARING_TRUE] = "true", [SHARING_FALSE] = "false"
	};
	const struct object *object = line->busiest->object;

	return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "address",
			 value_address(line->address), "samples", value_count(line->tally.samples),
			 "contended", value_count(line->tally.contended), "miss_cycles",
			 value_if(report, TELLS_LATENCY, line->contended_cycles), "sharing",
			 value_text(verdicts[line->sharing]), "id", value_count(object->id), "name",
			 value_text(object->site->name), "touches", touch_rows(line, report));
}

static void add_detail(const json_t *line, struct result *result)
{
	static const struct column columns[] = {
		{ "offset", "Offset", UNIT_NONE },  { "bytes", "Bytes", UNIT_COUNT },
		{ "tid", "TID", UNIT_NONE },	    { "loads", "Loads", UNIT_COUNT },
		{ "stores", "Stores", UNIT_COUNT }, { "object", "ID", UNIT_NONE },
		{ "at", "Line", UNIT_NONE },	    { "function", "Function", UNIT_NONE },
	};
	struct table *table;
	char title[64];
	json_t *row;
	size_t i;

	snprintf(title, sizeof(title), "Line %s",
		 json_string_value(json_object_get(line, "address")));
	table = result_table(result, NULL, title);
	table_columns(table, columns, ARRAY_SIZE(columns));
	json_array_foreach(json_object_get(line, "touches"), i, row)
		table_row(table, json_incref(row));
}

static void add_lines(struct contention *contention, const struct report *report,
		      struct result *result)
{
	static const struct column columns[] = {
		{ "address", "Line", UNIT_NONE },
		{ "contended", "Contended", UNIT_COUNT },
		{ "miss_cycles", "Miss cycles", UNIT_COUNT },
		{ "sharing", "Sharing", UNIT_NONE },
		{ "id", "ID", UNIT_NONE },
		{ "name", "Object", UNIT_NONE },
	};
	struct table *table = result_table(result, "cache_lines", "Contended cache lines");
	size_t shown = report_shown(report, result, contention->lines.count, "cache lines");

	contention_judge(contention);
	table_columns(table, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < shown; i++) {
		json_t *row = line_row(contention->lines.items[i], report);

		if (row && !report->brief && (i < LINES_IN_DETAIL || report->options->all))
			add_detail(row, result);
		table_row(table, row);
	}
}

static int finish(void *state, const struct report *report, struct result *result)
{
	const struct tasks *tasks = &report->stream->tasks;
	struct sharing_state *sharing = state;
	int err = check_parties(&report->options->between, tasks) ?:
			  check_parties(&report->options->private_to, tasks);

	if (!err && !report->brief)
		err = add_objects(&sharing->usage, report, result);
	add_lines(&sharing->contention, report, result);
	if (!(report->stream->tells & TELLS_LEVEL))
		result_note(result, "contended lines are n/a: the samples have no data source");
	return err;
}

static void release(void *state)
{
	struct sharing_state *sharing = state;

	keyed_free(&sharing->usage);
	contention_free(&sharing->contention);
}

const struct view sharing_view = {
	.name = "sharing",
	.resolve = RESOLVE_CODE | RESOLVE_OBJECTS,
	.needs = TELLS_ADDRESS | TELLS_TRAFFIC,
	.state_size = sizeof(struct sharing_state),
	.add = add,
	.finish = finish,
	.free = release,
};
