// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The view "objects": by allocation site, or each by itself. */
#include "views/objects.h"

int objects_add(void *slices, const struct access *access)
{
	return access->object && usage_add(slices, access) < 0 ? -ENOMEM : 0;
}

json_t *site_row(const struct site *site)
{
	return json_pack("{s:o, s:s, s:o, s:o}", "name", value_text(site->name), "kind",
			 object_kind_name(site->kind), "function", value_text(site->function),
			 "line", value_line(site->line));
}

static json_t *describe_use(const struct tally *tally, const struct report *report)
{
	return json_pack("{s:o, s:o, s:o, s:o}", "loads",
			 value_if(report, TELLS_OPERATION, tally->loads), "stores",
			 value_if(report, TELLS_OPERATION, tally->stores), "thread_moved",
			 value_if(report, TELLS_NODES, tally->moved), "placed_badly",
			 value_if(report, TELLS_NODES, tally->remote - tally->moved));
}

json_t *objects_users(const struct group *group, const struct report *report)
{
	struct keyed users = {};
	json_t *rows = groups_within(&users, group, subject_who) ? NULL : json_array();

	for (size_t i = 0; i < users.count; i++) {
		const struct group *user = users.items[i];
		const struct thread *thread = user->subject;
		json_t *row =
			json_pack("{s:o, s:i, s:i, s:o, s:o}", "name", value_text(thread->name),
				  "tid", thread->tid, "pid", thread->pid, "samples",
				  value_count(user->tally.samples), "remote",
				  value_if(report, TELLS_NODES, user->tally.remote));

		json_array_append_new(rows, row_join(row, describe_use(&user->tally, report)));
	}
	keyed_free(&users);
	return rows;
}

/* Of a site's objects, the busiest stands for them all. */
static json_t *describe_objects(const struct keyed *objects)
{
	const struct group *busiest = objects->items[0];
	const struct object *object = busiest->subject;
	uint64_t bytes = 0;

	for (size_t i = 0; i < objects->count; i++) {
		const struct group *each = objects->items[i];

		bytes += ((const struct object *)each->subject)->size;
	}
	return row_join(site_row(object->site),
			json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "id", value_count(object->id),
				  "objects", value_count(objects->count), "bytes",
				  bytes ? value_count(bytes) : json_null(), "address",
				  object->size ? value_address(object->start) : json_null(),
				  "allocated_by", value_thread(object->allocator),
				  "first_touched_by", value_thread(object->first_thread)));
}

json_t *objects_describe(const struct group *group, const struct report *report)
{
	json_t *users = objects_users(group, report), *row = NULL;
	struct keyed objects = {};

	if (!groups_within(&objects, group, subject_what))
		row = row_join(describe_objects(&objects), describe_use(&group->tally, report));
	keyed_free(&objects);
	return row_join(row, json_pack("{s:o, s:o}", "thread_count",
				       value_count(json_array_size(users)), "threads", users));
}

static void add_users_table(const struct table *from, const struct report *report,
			    struct result *result)
{
	const struct stream *stream = report->stream;
	bool has_nodes = stream->tells & TELLS_NODES;
	const struct column columns[] = {
		{ "id", "ID", UNIT_NONE },
		{ "bytes", "Size", UNIT_BYTES },
		{ "thread_count", "Users", UNIT_COUNT },
		{ "thread_moved", has_nodes ? "Moved" : NULL, UNIT_COUNT },
		{ "placed_badly", has_nodes ? "Misplaced" : NULL, UNIT_COUNT },
		{ "allocated_by", stream->has_allocations ? "Allocated by" : NULL, UNIT_NONE },
		{ "first_touched_by", stream->first_touches ? "First touch" : "First sample",
		  UNIT_NONE },
	};
	struct table *table = result_table(
		result, NULL,
		has_nodes ?
			"Their threads; remote samples where the thread moved, or the page is misplaced" :
			"Their threads");
	json_t *row;
	size_t i;

	table_columns(table, columns, ARRAY_SIZE(columns));
	json_array_foreach(from->rows, i, row)
		table_row(table, json_incref(row));
}

static int finish(void *slices, const struct report *report, struct result *result)
{
	bool single = report->options->single;
	const struct column columns[] = {
		{ .key = "kind" },
		{ .key = "function" },
		{ .key = "line" },
		{ .key = "address" },
		{ .key = "objects" },
		{ .key = "bytes" },
		{ .key = "loads" },
		{ .key = "stores" },
		{ .key = "thread_moved" },
		{ .key = "placed_badly" },
		{ .key = "allocated_by" },
		{ .key = "first_touched_by" },
		{ .key = "thread_count" },
		{ "id", "ID", UNIT_NONE },
		{ "name", single ? "Object" : "Site", UNIT_NONE },
	};
	const struct ranking ranking = {
		NULL,
		single ? "Objects" : "Objects by site, with the ID of each site's busiest",
		single ? "objects" : "sites",
		columns,
		ARRAY_SIZE(columns),
		objects_describe,
		true,
	};
	struct keyed groups = {};
	struct table *table;
	int err = groups_build(&groups, slices, single ? subject_what : subject_site, NULL,
			       report->options->by_cycles);

	err = err ?: ranking_add(&ranking, &groups, report, result, &table);
	if (!err && !report->brief)
		add_users_table(table, report, result);
	if (!report->stream->has_allocations && !report->stream->fetches)
		result_note(result,
			    "heap blocks show as their mappings; record --allocs names them");
	keyed_free(&groups);
	return err;
}

const struct view objects_view = {
	.name = "objects",
	.resolve = RESOLVE_OBJECTS,
	.needs = TELLS_ADDRESS,
	.state_size = sizeof(struct keyed),
	.add = objects_add,
	.finish = finish,
	.free = slices_free,
};
