// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/user.h>

#include "base/error.h"
#include "base/units.h"
#include "place/live.h"
#include "place/steps.h"

#define MOVES_ON_SCREEN 20

static const struct column step_columns[] = {
	{ .key = "action" },  { .key = "name" },      { .key = "pid" },		{ .key = "tid" },
	{ .key = "samples" }, { .key = "from_node" }, { .key = "to_node" },	{ .key = "cpus" },
	{ .key = "bytes" },   { .key = "done" },      { .key = "moved_bytes" },
};

static const struct column pin_columns[] = {
	{ "name", "Thread", UNIT_NONE },      { "tid", "TID", UNIT_NONE },
	{ "samples", "Samples", UNIT_COUNT }, { "from_node", "Ran on node", UNIT_NONE },
	{ "to_node", "To node", UNIT_NONE },  { "cpus", "CPUs", UNIT_NONE },
};

static const struct column move_columns[] = {
	{ "name", "Addresses", UNIT_NONE },  { "pid", "PID", UNIT_NONE },
	{ "bytes", "Size", UNIT_BYTES },     { "samples", "Samples", UNIT_COUNT },
	{ "to_node", "To node", UNIT_NONE }, { "moved_bytes", "Moved", UNIT_BYTES },
};

struct steps {
	struct result *result;
	struct table *all;
	bool apply;
	size_t pinned;
	struct moved_pages pages;
};

static int pin_threads(struct steps *steps, const struct plan *plan)
{
	struct table *screen = NULL;

	for (size_t i = 0; i < plan->thread_count; i++) {
		const struct plan_thread *thread = &plan->threads[i];
		bool done = false;
		json_t *row;
		char *cpus;
		int err;

		if (!thread->pinned)
			continue;
		err = steps->apply ? live_pin(thread, &done) : 0;
		if (err)
			return err;
		steps->pinned += done;
		if (!screen) {
			screen = result_table(steps->result, NULL, "Threads to pin");
			table_columns(screen, pin_columns, ARRAY_SIZE(pin_columns));
		}
		cpus = cpulist_format(&thread->cpus);
		row = json_pack("{s:s, s:o, s:i, s:i, s:o, s:i, s:i, s:s, s:b}", "action", "pin",
				"name", value_text(thread->name), "pid", thread->pid, "tid",
				thread->tid, "samples", value_count(thread->samples), "from_node",
				thread->from, "to_node", thread->to, "cpus", cpus, "done", done);
		free(cpus);
		table_row(screen, json_incref(row));
		table_row(steps->all, row);
	}
	return 0;
}

static int compare_moves(const void *first, const void *second)
{
	const struct plan_move *a = first, *b = second;

	return (a->misplaced < b->misplaced) - (a->misplaced > b->misplaced);
}

static int move_ranges(struct steps *steps, struct plan *plan)
{
	struct table *screen = result_table(steps->result, NULL, "Pages to move");

	table_columns(screen, move_columns, ARRAY_SIZE(move_columns) - !steps->apply);
	/* The hottest first, in case a node fills up. */
	qsort(plan->moves, plan->move_count, sizeof(*plan->moves), compare_moves);
	for (size_t i = 0; i < plan->move_count; i++) {
		const struct plan_move *move = &plan->moves[i];
		struct moved_pages before = steps->pages;
		int err = steps->apply ? live_move(move, &steps->pages) : 0;
		uint64_t moved = (steps->pages.moved - before.moved) * PAGE_SIZE;
		char range[48];
		json_t *row;

		if (err)
			return err;
		snprintf(range, sizeof(range), "%#" PRIx64 "-%#" PRIx64, move->start, move->end);
		row = json_pack("{s:s, s:s, s:i, s:o, s:i, s:o, s:b, s:o}", "action", "move",
				"name", range, "pid", move->pid, "samples",
				value_count(move->samples), "to_node", move->to, "bytes",
				value_count(move->end - move->start), "done",
				steps->apply && steps->pages.stayed == before.stayed, "moved_bytes",
				steps->apply ? value_count(moved) : json_null());
		if (i < MOVES_ON_SCREEN)
			table_row(screen, json_incref(row));
		table_row(steps->all, row);
	}
	if (plan->move_count > MOVES_ON_SCREEN)
		result_note(steps->result, "the plan has %zu ranges; CSV and JSON list them all",
			    plan->move_count);
	return 0;
}

static void summarise(const struct steps *steps, const struct plan *plan)
{
	const struct moved_pages *pages = &steps->pages;
	struct result *result = steps->result;

	result_fact(result, "samples", "Samples", UNIT_COUNT, value_count(plan->samples));
	result_fact(result, "remote_percent", "Remote", UNIT_PERCENT,
		    value_real(100.0 * plan->remote / plan->samples));
	result_fact(result, "expected_remote_percent", "Expected with the plan", UNIT_PERCENT,
		    value_real(100.0 * plan->remote_after / plan->samples));
	result_fact(result, "applied", NULL, UNIT_NONE, json_boolean(steps->apply));
	if (plan->remote_after == plan->remote)
		result_note(result, "no pinning or page move would make 2%% of the samples local");
	if (!steps->apply)
		return;
	result_fact(result, "pinned", "Threads pinned", UNIT_COUNT, value_count(steps->pinned));
	result_fact(result, "moved_bytes", "Memory moved", UNIT_BYTES,
		    value_count(pages->moved * PAGE_SIZE));
	if (pages->stayed)
		result_note(result, "%s could not be moved: %s",
			    units_bytes(pages->stayed * PAGE_SIZE).text,
			    pages->why == EACCES ?
				    "other processes map it too, or its cpuset forbids the node" :
				    strerror(pages->why));
}

int steps_take(struct plan *plan, bool apply, struct result *result)
{
	struct steps steps = { result, result_table(result, "rows", NULL), .apply = apply };
	int err;

	table_columns(steps.all, step_columns, ARRAY_SIZE(step_columns));
	err = pin_threads(&steps, plan);
	if (!err && plan->move_count)
		err = move_ranges(&steps, plan);
	summarise(&steps, plan);
	return err;
}
