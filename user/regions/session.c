// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A program with a stray pointer can write to the arena, so nothing read from it is trusted. */
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/error.h"
#include "base/units.h"
#include "regions/session.h"
#include "regions/tables.h"

struct report {
	const struct region_session *session;
	struct region_tables tables;
	uint32_t missing;
};

int region_session_open(struct region_session *session)
{
	struct meter trial;
	int err = source_open(&session->source, session->wanted);

	session->defaulted = !session->events->count;
	if (!err)
		err = meter_prepare(&session->source, session->events);
	/* So as to fail now, and not after the program's whole run. */
	if (!err)
		err = meter_open(&trial, &session->source, session->events);
	if (err)
		return err;
	meter_close(&trial);
	session->opened = ticks_mark();
	err = arena_create(&session->arena, &session->source, session->events, session->per_thread);
	return MIN(err, 0);
}

static size_t cell_count(const struct arena *arena)
{
	return MIN(arena->header->cell_count, arena->cell_limit);
}

static int add_thread(struct report *report, const char *name, uint16_t cell, json_t *threads)
{
	const struct arena *arena = &report->session->arena;
	const struct arena_slot *slot =
		&arena->header->slots[arena->header->owners[cell].slot % ARENA_SLOTS];
	struct region_summary summary;
	char task[sizeof(slot->name)], label[64];
	json_t *thread;
	int err = summarise_cells(arena, report->tables.events->count, &cell, 1, &summary);

	if (err)
		return err;
	snprintf(task, sizeof(task), "%.15s", slot->name);
	if (slot->threads == 1) {
		snprintf(label, sizeof(label), "%s %d", task, slot->tid);
		thread = json_pack("{s:o, s:i, s:i}", "name", value_text(task), "pid", slot->pid,
				   "tid", slot->tid);
	} else {
		snprintf(label, sizeof(label), "%u other threads", slot->threads);
		thread = json_pack("{s:s, s:n, s:n}", "name", label, "pid", "tid");
	}
	json_object_update_new(thread, region_describe(&report->tables, &summary));
	region_show(&report->tables, name, label, thread);
	return json_array_append_new(threads, thread) ? error_nomem() : 0;
}

static void add_faults(struct report *report, const char *name, const struct arena_region *shared,
		       const struct region_summary *summary, json_t *region)
{
	uint64_t unended = summary->begun - MIN(summary->begun, summary->calls);
	struct result *result = report->tables.result;

	json_object_update_new(region, json_pack("{s:o, s:o, s:o}", "unbalanced_ends",
						 value_count(shared->stray_ends), "unended",
						 value_count(unended), "unmeasured",
						 value_count(shared->unmeasured)));
	if (shared->stray_ends)
		result_note(result, "unbalanced: %s end%s of '%s' had no begin",
			    units_count(shared->stray_ends).text,
			    shared->stray_ends == 1 ? "" : "s", name);
	if (unended)
		result_note(result, "unbalanced: %s begin%s of '%s' had no end%s",
			    units_count(unended).text, unended == 1 ? "" : "s", name,
			    unended >= ARENA_DEPTH / 2 ? ", or nested over 512 deep" : "");
	if (shared->unmeasured)
		result_note(result, "%s call%s of '%s' could not be measured",
			    units_count(shared->unmeasured).text,
			    shared->unmeasured == 1 ? "" : "s", name);
	report->missing |= summary->missing;
}

static int add_region(struct report *report, size_t index, const char *name, json_t *regions)
{
	const struct arena *arena = &report->session->arena;
	struct region_summary summary;
	uint16_t cells[ARENA_CELLS];
	json_t *region, *threads;
	size_t count = 0;
	int err;

	for (size_t i = 0; i < cell_count(arena); i++)
		if (arena->header->owners[i].region == index)
			cells[count++] = i;
	err = summarise_cells(arena, report->tables.events->count, cells, count, &summary);
	if (err)
		return err;
	region = json_pack("{s:o}", "name", value_text(name));
	err = json_object_update_new(region, region_describe(&report->tables, &summary));
	if (json_array_append_new(regions, region) || err)
		return error_nomem();
	add_faults(report, name, &arena->header->regions[index], &summary, region);
	if (summary.calls)
		region_show(&report->tables, name, NULL, region);
	if (!report->session->per_thread)
		return 0;

	threads = json_array();
	for (size_t i = 0; !err && i < count; i++)
		err = add_thread(report, name, cells[i], threads);
	json_object_set_new(region, "threads", threads);
	return err;
}

static void add_notes(const struct report *report, bool empty)
{
	const struct region_session *session = report->session;
	const char *caveat = source_caveat(&session->source, session->events);
	struct result *result = report->tables.result;

	if (caveat)
		result_note(result, "%s", caveat);
	else if (!session->source.hardware_modes && session->defaulted)
		result_note(result, "no hardware events: %s", session->source.no_hardware);
	for (size_t i = 0; i < session->events->count; i++) {
		const struct event *event = &session->events->events[i];

		if (report->missing & BIT(i))
			result_note(result, "'%s' is n/a: %s", event->name,
				    meter_why_missing(&session->source, event, report->missing));
	}
	if (empty && session->arena.header->processes)
		result_note(result, "the program reached no PMUBENCH_BEGIN");
	else if (empty && !session->arena.header->misfit)
		result_note(
			result,
			"no program with regions started: it needs PMUBENCH_BEGIN and libpmubench, this user's identity and $" ARENA_VARIABLE
			", and 2 GiB of addresses");
}

int region_session_report(const struct region_session *session, struct result *result)
{
	struct arena_header *header = session->arena.header;
	struct report report = {
		.session = session,
		.tables = { &session->source, session->events, session->metrics,
			    ticks_period(&session->opened), result, NULL },
	};
	size_t count = MIN(header->region_count, ARENA_REGIONS);
	json_t *regions = json_array();
	int err = 0;

	result_fact(result, "source", "source", UNIT_NONE,
		    json_string(source_name(session->source.kind)));
	result_fact(result, "cpu", NULL, UNIT_NONE,
		    value_text(cpu_model_id(&session->source.cpu.model).text));
	region_tables_begin(&report.tables);
	header->names[sizeof(header->names) - 1] = '\0';
	for (size_t i = 0; !err && i < count; i++)
		err = add_region(&report, i,
				 &header->names[header->regions[i].name % sizeof(header->names)],
				 regions);
	region_show_tails(&report.tables, regions);
	result_fact(result, "regions", NULL, UNIT_NONE, regions);
	add_notes(&report, !count);
	return err ?: result_check(result);
}

int region_session_outcome(const struct region_session *session)
{
	const struct arena *arena = &session->arena;
	const struct arena_header *header = arena->header;

	if (header->misfit)
		return error_set(
			EPROTO,
			"the program's libpmubench does not match this tool: link it again");
	if (header->failure[0])
		return error_set(EIO, "some regions were not measured: %.*s",
				 (int)sizeof(header->failure), header->failure);
	for (size_t i = 0; i < cell_count(arena); i++)
		if (arena_cell(arena, i)->missing & PMUBENCH_STALE)
			return error_set(ESTALE, MISSING_STALE);
	return 0;
}
