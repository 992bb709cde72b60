// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The view "object": one object's call stack, threads, functions, pages and timeline. */
#include <inttypes.h>

#include "base/units.h"
#include "views/bins.h"
#include "views/objects.h"

#define PAGE_SHIFT 12
#define SHORTEST_STEP_SHIFT 10
#define MOST_BINS 24
#define THREAD_COLUMNS 4

struct detail {
	uint64_t id;
	struct keyed usage, functions;
	struct bins pages, times;
};

struct axis {
	const char *key, *title, *heading;
	json_t *(*label)(uint64_t position);
	enum unit_kind unit;
};

static int begin(void *state, const struct report *report)
{
	struct detail *detail = state;

	detail->id = report->options->object_id;
	detail->pages =
		(struct bins){ PAGE_SHIFT, .most = report->options->all ? UINT64_MAX : MOST_BINS };
	detail->times = (struct bins){ SHORTEST_STEP_SHIFT, .most = MOST_BINS };
	return 0;
}

static int add(void *state, const struct access *access)
{
	struct detail *detail = state;
	int err;

	if (!access->object || access->object->id != detail->id)
		return 0;
	err = functions_view.add(&detail->functions, access) ?: objects_add(&detail->usage, access);
	err = err ?: bins_add(&detail->pages, access->place, access->thread, access);
	return err ?: bins_add(&detail->times, access->time, access->thread, access);
}

static json_t *value_time(const struct object *object, uint64_t time)
{
	return time ? json_integer((int64_t)(time - object->epoch)) : json_null();
}

static void add_facts(const struct object *object, struct result *result)
{
	const struct site *site = object->site;

	result_fact(result, "id", "Object", UNIT_NONE, value_count(object->id));
	result_fact(result, "name", "Site", UNIT_NONE, value_text(site->name));
	result_fact(result, "kind", "Kind", UNIT_NONE, value_text(object_kind_name(site->kind)));
	result_fact(result, "pid", "PID", UNIT_NONE, value_count(object->process->pid));
	result_fact(result, "range", "Range", UNIT_NONE,
		    object->size ? json_sprintf("0x%" PRIx64 "-0x%" PRIx64, object->start,
						object->start + object->size) :
				   json_null());
	result_fact(result, "bytes", "Size", UNIT_BYTES,
		    object->size ? value_count(object->size) : json_null());
	result_fact(result, "allocated_by", object->allocator ? "Allocated by" : NULL, UNIT_NONE,
		    value_thread(object->allocator));
	result_fact(result, "allocated_ns", object->allocator ? "Allocated at" : NULL, UNIT_NS,
		    value_time(object, object->allocated_at));
	result_fact(result, "freed_ns", object->freed_at ? "Freed at" : NULL, UNIT_NS,
		    value_time(object, object->freed_at));
}

static int add_frame(void *table, struct location *call, const char *function,
		     const struct source_frame *frame)
{
	char line[PATH_MAX] = "", text[1024];

	if (frame->file)
		snprintf(line, sizeof(line), "%s:%d", frame->file, frame->line);
	snprintf(text, sizeof(text), "%.700s (%.255s)", function,
		 short_path(*line ? line : call->image->path));
	table_row(table, json_pack("{s:o, s:o, s:o, s:o}", "name", value_text(text), "function",
				   value_text(function), "line", value_line(line), "image",
				   value_text(call->image->path)));
	return 0;
}

static void add_stack(const struct call_stack *stack, struct result *result)
{
	struct table *table = result_table(result, "stack", NULL);

	table_column(table, "name", "Allocated in", UNIT_NONE);
	for (size_t i = 0; stack && i < stack->depth; i++)
		call_frames(stack->calls[i], add_frame, table);
}

static void add_users(const json_t *users, const struct report *report, struct result *result)
{
	static const struct column columns[] = {
		{ "name", "Thread", UNIT_NONE },
		{ "tid", "TID", UNIT_NONE },
		{ .key = "pid" },
		{ "samples", "Samples", UNIT_COUNT },
		{ "loads", "Loads", UNIT_COUNT },
		{ "stores", "Stores", UNIT_COUNT },
		{ "remote", "Remote", UNIT_COUNT },
		{ "thread_moved", "Moved", UNIT_COUNT },
		{ "placed_badly", "Misplaced", UNIT_COUNT },
	};
	struct table *table = result_table(result, report->key, "Threads");
	size_t shown = report_shown(report, result, json_array_size(users), "threads");

	table_columns(table, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < shown; i++)
		table_row(table, json_incref(json_array_get(users, i)));
}

static struct units_text thread_key(json_int_t tid)
{
	struct units_text key;

	snprintf(key.text, sizeof(key.text), "%" JSON_INTEGER_FORMAT, tid);
	return key;
}

/* A bin's row has a member for each thread, named by its tid. */
static json_t *bin_row(const struct bins *bins, size_t *first, const struct axis *axis,
		       const struct report *report)
{
	const struct bin *bin = bins->cells.items[*first];
	struct tally sum;
	size_t end = bins_sum(bins, *first, &sum);
	json_t *row = json_pack("{s:o, s:o, s:o, s:o, s:o}", "start",
				axis->label(bin->index << bins->shift), "length",
				value_count(BIT(bins->shift)), "samples", value_count(sum.samples),
				"stores", value_if(report, TELLS_OPERATION, sum.stores), "remote",
				value_if(report, TELLS_NODES, sum.remote));

	for (; *first < end; ++*first) {
		const struct thread *thread;
		struct units_text key;

		bin = bins->cells.items[*first];
		thread = bin->who;
		key = thread_key(thread->tid);
		json_object_set_new(
			row, key.text,
			value_count(bin->tally.samples +
				    json_integer_value(json_object_get(row, key.text))));
	}
	return row;
}

static void add_bins(struct bins *bins, const struct axis *axis, const json_t *users,
		     const struct report *report, struct result *result)
{
	struct table *table;
	char title[96];

	snprintf(title, sizeof(title), "%s, in steps of %s; samples by TID", axis->title,
		 (axis->unit == UNIT_NS ? units_ns : units_bytes)(BIT(bins->shift)).text);
	table = result_table(result, axis->key, title);
	table_column(table, "start", axis->heading, axis->unit);
	table_column(table, "samples", "Samples", UNIT_COUNT);
	table_column(table, "stores", "Stores", UNIT_COUNT);
	table_column(table, "remote", "Remote", UNIT_COUNT);
	for (size_t i = 0;
	     i < json_array_size(users) && (i < THREAD_COLUMNS || report->options->all); i++) {
		struct units_text key = thread_key(
			json_integer_value(json_object_get(json_array_get(users, i), "tid")));

		table_column(table, key.text, key.text, UNIT_COUNT);
	}
	bins_sort(bins);
	for (size_t i = 0; i < bins->cells.count;)
		table_row(table, bin_row(bins, &i, axis, report));
}

static int add_tables(struct detail *detail, const struct group *group, const struct report *report,
		      struct result *result)
{
	static const struct axis timeline = { "timeline", "Timeline", "From", value_count,
					      UNIT_NS };
	const struct object *object = group->subject;
	const struct axis pages = { "pages", "Pages", object->is_shared ? "Offset" : "From",
				    value_address, UNIT_NONE };
	json_t *users = objects_users(group, report);
	struct report part = *report;
	int err = users ? 0 : error_nomem();

	add_facts(object, result);
	add_users(users, report, result);
	add_stack(object->stack, result);
	part.key = "functions";
	part.brief = true;
	err = err ?: functions_view.finish(&detail->functions, &part, result);
	add_bins(&detail->pages, &pages, users, report, result);
	add_bins(&detail->times, &timeline, users, report, result);
	json_decref(users);
	return err;
}

static int finish(void *state, const struct report *report, struct result *result)
{
	struct detail *detail = state;
	struct keyed groups = {};
	int err = groups_build(&groups, &detail->usage, subject_what, NULL, false);

	if (!err && groups.count)
		err = add_tables(detail, groups.items[0], report, result);
	else if (!err && detail->id <= report->stream->memory.objects.count)
		err = error_input("no sample of object %" PRIu64 " passes the filters", detail->id);
	else if (!err)
		err = error_input("there is no object %" PRIu64 ": 'report objects' shows the IDs",
				  detail->id);
	keyed_free(&groups);
	return err;
}

static void release(void *state)
{
	struct detail *detail = state;

	keyed_free(&detail->usage);
	keyed_free(&detail->functions);
	keyed_free(&detail->pages.cells);
	keyed_free(&detail->times.cells);
}

const struct view object_view = {
	.name = "object",
	.resolve = RESOLVE_CODE | RESOLVE_OBJECTS,
	.needs = TELLS_ADDRESS,
	.state_size = sizeof(struct detail),
	.begin = begin,
	.add = add,
	.finish = finish,
	.free = release,
};
