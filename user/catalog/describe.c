// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/cpulist.h"
#include "base/error.h"
#include "catalog/catalog.h"
#include "events/spelling.h"
#include "events/table.h"

static const struct column hybrid_columns[] = {
	{ "atom_config", NULL, UNIT_NONE },
	{ "atom_extra_msr", NULL, UNIT_NONE },
	{ "cores", NULL, UNIT_NONE },
};

json_t *value_hex(uint64_t value)
{
	return json_sprintf("0x%" PRIx64, value);
}

static const struct event_encoding *encoding_on(const struct event *event, unsigned int type)
{
	return event->kind == EVENT_HARDWARE && event->core_types & BIT(type) ?
		       &event->encodings[type] :
		       NULL;
}

static json_t *config_of(const struct event_encoding *encoding)
{
	return encoding && encoding->allowed & EVENT_GENERAL_COUNTERS ?
		       value_hex(encoding->config) :
		       json_null();
}

static json_t *extra_of(const struct event_encoding *encoding)
{
	if (!encoding || !encoding->extra_msr)
		return json_null();
	return json_sprintf("0x%x=0x%" PRIx64, encoding->extra_msr, encoding->extra_value);
}

static bool is_of_hybrid(const struct event *event)
{
	return (event->core_types | event->absent_types) == EVENT_BOTH_CORE_TYPES;
}

static const char *cores_of(const struct event *event)
{
	return event->absent_types ? event_core_type_name(__builtin_ctz(event->core_types)) :
				     "both";
}

/* "config" is that of the first type of core that has the event. */
static json_t *encoding_row(const struct event *event)
{
	const struct event_encoding *first = encoding_on(event, __builtin_ctz(event->core_types));
	const struct event_encoding *atom = encoding_on(event, PMUBENCH_CORE_EFFICIENT);
	json_t *row = json_pack("{so so so}", "name", value_text(event->name), "config",
				config_of(first), "extra_msr", extra_of(first));

	if (is_of_hybrid(event))
		json_object_update_new(row, json_pack("{ss so so}", "cores", cores_of(event),
						      "atom_config", config_of(atom),
						      "atom_extra_msr", extra_of(atom)));
	return row;
}

static json_t *counter_of(const struct event *event)
{
	if (event->kind != EVENT_HARDWARE)
		return json_null();
	if (event->counter >= PMUBENCH_FIXED)
		return json_sprintf("fixed%u", event->counter - PMUBENCH_FIXED);
	return json_integer(event->counter);
}

json_t *catalog_row(const struct event *event)
{
	json_t *row = encoding_row(event);

	json_object_update_new(row, json_pack("{ss so sb}", "mode", event_mode_name(event->modes),
					      "counter", counter_of(event), "paired",
					      event->encodings[0].paired));
	return row;
}

struct table *catalog_table(const struct event_list *list, struct result *result)
{
	struct table *table = result_table(result, "events", NULL);

	table_column(table, "name", "event", UNIT_NONE);
	table_column(table, "config", "config", UNIT_NONE);
	table_column(table, "mode", "mode", UNIT_NONE);
	table_column(table, "counter", "counter", UNIT_NONE);
	table_column(table, "paired", NULL, UNIT_NONE);
	table_column(table, "extra_msr", NULL, UNIT_NONE);
	if (list->count && is_of_hybrid(list->events))
		table_columns(table, hybrid_columns, ARRAY_SIZE(hybrid_columns));
	return table;
}

static json_t *remark_on(const struct event *event, unsigned int type)
{
	const struct event_encoding *encoding = encoding_on(event, type);

	if (!encoding)
		return json_string("not counted");
	if (encoding->paired)
		return json_sprintf("takes counter %u too", event->counter + 1);
	if (encoding->extra_msr)
		return json_sprintf("0x%" PRIx64 ", MSR 0x%x=0x%" PRIx64, encoding->config,
				    encoding->extra_msr, encoding->extra_value);
	if (type && encoding_on(event, 0) && encoding->config != event->encodings[0].config)
		return value_hex(encoding->config);
	return NULL;
}

void catalog_remarks(const struct event_list *list, struct result *result)
{
	struct table *table = NULL;

	for (const struct event *event = list->events; event < list->events + list->count;
	     event++) {
		for_each_core_type(type, event->core_types | event->absent_types) {
			json_t *remark =
				event->kind == EVENT_HARDWARE ? remark_on(event, type) : NULL;

			if (!remark)
				continue;
			if (!table) {
				table = result_table(result, NULL, NULL);
				table_column(table, "name", "event", UNIT_NONE);
				table_column(table, "type", is_of_hybrid(event) ? "on" : NULL,
					     UNIT_NONE);
				table_column(table, "remark", "details", UNIT_NONE);
			}
			table_row(table,
				  json_pack("{so ss so}", "name", value_text(event->name), "type",
					    event_core_type_name(type), "remark", remark));
		}
	}
}

/* "0-3,fixed1" */
static json_t *allowed_of(const struct event_cpu *cpu, const struct event *event)
{
	uint64_t counters = event->kind == EVENT_HARDWARE ? event_allowed_counters(event) : 0;
	struct cpulist general = {};
	json_t *value;
	char *text;

	if (!counters)
		return event->kind == EVENT_HARDWARE ? json_null() : json_string("software");
	general.words[0] = counters & event_cpu_counters(cpu);
	text = cpulist_format(&general);
	if (text && counters & EVENT_FIXED_COUNTERS)
		value = json_sprintf("%s%sfixed%d", text, *text ? "," : "",
				     __builtin_ctzll(counters >> PMUBENCH_FIXED));
	else
		value = value_text(text);
	free(text);
	return value;
}

static void name_cpu(const struct event_cpu *cpu, struct result *result)
{
	bool one_type = cpu->hybrid && cpu->core_types != EVENT_BOTH_CORE_TYPES;

	result_fact(
		result, "cpu_model", "CPU", UNIT_NONE,
		json_sprintf("%s%s%s", cpu_model_id(&cpu->model).text, one_type ? "/" : "",
			     one_type ? event_core_type_name(__builtin_ctz(cpu->core_types)) : ""));
}

void catalog_describe(const struct event_cpu *cpu, const struct event_list *list,
		      const struct metric_list *metrics, struct result *result)
{
	struct table *table = catalog_table(list, result);

	name_cpu(cpu, result);
	table_column(table, "counters", NULL, UNIT_NONE);
	for (size_t i = 0; i < list->count; i++) {
		json_t *row = catalog_row(&list->events[i]);

		json_object_set_new(row, "counters", allowed_of(cpu, &list->events[i]));
		table_row(table, row);
	}
	catalog_remarks(list, result);
	if (!metrics->count)
		return;
	table = result_table(result, "metrics", NULL);
	table_column(table, "name", "metric", UNIT_NONE);
	table_column(table, "formula", "formula", UNIT_NONE);
	for (const struct metric *metric = metrics->metrics;
	     metric < metrics->metrics + metrics->count; metric++)
		table_row(table, json_pack("{so so ss}", "name", value_text(metric->name),
					   "formula", value_text(metric->formula), "unit",
					   metric->unit == METRIC_PERCENT ? "%" : ""));
}

struct listing {
	struct event_cpu cpu;
	char *pattern;
	struct table *table;
	json_t *seen;
};

/* Only what can be counted is listed, so each name goes through the parser. */
static void offer(struct listing *listing, const char *name)
{
	struct event event;
	json_t *row;

	if (fnmatch(listing->pattern, name, FNM_CASEFOLD) || json_object_get(listing->seen, name) ||
	    event_parse(&listing->cpu, name, &event))
		return;
	json_object_set_new(listing->seen, name, json_true());
	row = encoding_row(&event);
	json_object_set_new(row, "counters", allowed_of(&listing->cpu, &event));
	table_row(listing->table, row);
}

static void list_columns(struct table *table, bool hybrid)
{
	table_column(table, "name", "event", UNIT_NONE);
	table_column(table, "config", "config", UNIT_NONE);
	table_column(table, "counters", hybrid ? NULL : "counters", UNIT_NONE);
	table_column(table, "extra_msr", NULL, UNIT_NONE);
	if (!hybrid)
		return;
	table_column(table, "cores", "cores", UNIT_NONE);
	table_column(table, "atom_config", NULL, UNIT_NONE);
	table_column(table, "atom_extra_msr", NULL, UNIT_NONE);
}

int catalog_list(const struct event_cpu *cpu, const char *pattern, struct result *result)
{
	struct listing listing = { .cpu = *cpu, .table = result_table(result, "events", NULL) };
	size_t position = 0, vendor_events = 0;

	if (asprintf(&listing.pattern, strpbrk(pattern, "*?[") ? "%s" : "*%s*", pattern) < 0)
		return error_nomem();
	listing.cpu.hurried = true;
	listing.seen = json_object();
	name_cpu(cpu, result);
	list_columns(listing.table, cpu->core_types == EVENT_BOTH_CORE_TYPES);

	for (const char *name; (name = generic_next_name(&position));)
		offer(&listing, name);
	for_each_core_type(type, cpu->core_types) {
		struct core core = core_of(cpu, type);
		struct table_cursor cursor = event_table_begin(&core);

		for (struct table_event row; event_table_next(&cursor, &row); vendor_events++)
			offer(&listing, row.name);
	}
	if (!json_object_size(listing.seen))
		result_note(result, "no event of this CPU matches '%s'", pattern);
	if (!vendor_events)
		result_note(result,
			    "this CPU's own names are not built in: give them with --event-table");
	json_decref(listing.seen);
	free(listing.pattern);
	return result_check(result);
}
