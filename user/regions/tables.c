// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/units.h"
#include "regions/tables.h"

#define TIME_NAME "time (ns)"
#define SHORT_NAME 14

/* A tail stands out from a quarter above the median, and above 0 from one event in four calls. */
#define STANDS_OUT 0.25

static json_t *describe_measure(const char *name, const struct region_summary *summary, size_t m,
				double scale, bool known)
{
	const struct measure_summary *measure = &summary->measures[m];
	const uint64_t values[] = { measure->total, measure->p50, measure->p99, measure->max };
	static const char *const keys[] = { "total", "p50", "p99", "max" };
	json_t *object = json_pack("{s:o}", "name", value_text(name));
	double median = (double)measure->p50 * scale, tail = measure->tail_mean * scale;

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		json_object_set_new(object, keys[i],
				    known ? value_count(llroundl((long double)values[i] * scale)) :
					    json_null());
	json_object_set_new(object, "tail_mean", value_real(known ? tail : NAN));
	json_object_set_new(object, "stands_out",
			    json_boolean(known && tail - median >= STANDS_OUT * fmax(median, 1)));
	return object;
}

static json_t *describe_event(const struct region_tables *tables,
			      const struct region_summary *summary, const double *totals, size_t i)
{
	const struct event *event = &tables->events->events[i];
	json_t *object = describe_measure(event->name, summary, 1 + i, 1, !isnan(totals[i]));
	struct event_ratio ratio;

	if (summary->missing & BIT(i))
		json_object_set_new(
			object, "reason",
			value_text(meter_why_missing(tables->source, event, summary->missing)));
	if (event_ratio(&tables->source->cpu, tables->events, i, &ratio)) {
		json_object_set_new(object, "ratio",
				    value_real(ratio.scale * totals[i] / totals[ratio.base]));
		json_object_set_new(object, "ratio_unit",
				    json_sprintf("%s%s", ratio.unit == METRIC_PERCENT ? "% " : "",
						 ratio.label));
	}
	return object;
}

json_t *region_describe(const struct region_tables *tables, const struct region_summary *summary)
{
	double seconds = (double)summary->measures[0].total * tables->period_ns / NSEC_PER_SEC;
	json_t *events = json_array(), *metrics = json_array();
	double totals[METER_EVENTS] = {};

	for (size_t i = 0; i < tables->events->count; i++)
		totals[i] = summary->calls && !(summary->missing & BIT(i)) ?
				    (double)summary->measures[1 + i].total :
				    NAN;
	for (size_t i = 0; i < tables->events->count; i++)
		json_array_append_new(events, describe_event(tables, summary, totals, i));
	for (size_t i = 0; i < tables->metrics->count; i++) {
		const struct metric *metric = &tables->metrics->metrics[i];

		json_array_append_new(metrics,
				      json_pack("{s:o, s:o, s:s}", "name", value_text(metric->name),
						"value",
						value_real(metric_value(metric, totals, seconds)),
						"unit", metric->unit == METRIC_PERCENT ? "%" : ""));
	}
	return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "calls",
			 value_count(summary->calls), "switched_out",
			 value_count(summary->switched), "retries", value_count(summary->retries),
			 "tail_calls", value_count(summary->tail_calls), "tail_switched_out",
			 value_count(summary->tail_switched), "time_ns",
			 describe_measure(TIME_NAME, summary, 0, tables->period_ns, summary->calls),
			 "events", events, "metrics", metrics);
}

static uint64_t count_of(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

/* Time is measure 0. */
static json_t *measure_of(const json_t *region, size_t m)
{
	return m ? json_array_get(json_object_get(region, "events"), m - 1) :
		   json_object_get(region, "time_ns");
}

void region_tables_begin(struct region_tables *tables)
{
	static const char *const keys[] = {
		"region",     "thread",
		"calls",      "switched_out",
		"retries",    "name",
		"total",      "p50",
		"p99",	      "max",
		"ratio",      "ratio_unit",
		"tail_calls", "tail_switched_out",
		"tail_mean",
	};

	tables->flat = result_table(tables->result, "rows", NULL);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		table_column(tables->flat, keys[i], NULL, UNIT_NONE);
}

static void add_flat_row(const struct region_tables *tables, const char *name, const char *thread,
			 const json_t *region, json_t *details)
{
	static const char *const shared[] = { "calls", "switched_out", "retries", "tail_calls",
					      "tail_switched_out" };
	json_t *row = json_pack("{s:o, s:o}", "region", value_text(name), "thread",
				value_text(thread ?: "all"));

	for (size_t i = 0; i < ARRAY_SIZE(shared); i++)
		json_object_set(row, shared[i], json_object_get(region, shared[i]));
	json_object_update_new(row, details);
	table_row(tables->flat, row);
}

static json_t *ratio_text(const json_t *value, const char *unit)
{
	if (!json_is_number(value))
		return json_string(value ? "n/a" : "");
	if (*unit == '%')
		return json_sprintf("%.1f%s", json_number_value(value), unit);
	return json_sprintf("%.2f%s%s", json_number_value(value), *unit ? " " : "", unit);
}

static struct table *region_table(const struct region_tables *tables, const char *name,
				  const char *thread, const json_t *region, bool with_ratios)
{
	static const struct column columns[] = {
		{ "name", "event", UNIT_NONE }, { "total", "total", UNIT_COUNT },
		{ "p50", "p50", UNIT_COUNT },	{ "p99", "p99", UNIT_COUNT },
		{ "max", "max", UNIT_COUNT },	{ "text", "ratio", UNIT_NONE },
	};
	uint64_t calls = count_of(region, "calls"), retries = count_of(region, "retries");
	char title[512], retried[64] = "";
	struct table *table;

	if (retries)
		snprintf(retried, sizeof(retried), ", %s retried", units_count(retries).text);
	snprintf(title, sizeof(title), "%.300s%s%s: %s call%s, %s switched out%s", name,
		 thread ? " in " : "", thread ?: "", units_count(calls).text, calls == 1 ? "" : "s",
		 units_count(count_of(region, "switched_out")).text, retried);
	table = result_table(tables->result, NULL, title);
	table_columns(table, columns, ARRAY_SIZE(columns) - !with_ratios);
	return table;
}

static struct table *ratio_table(const struct region_tables *tables)
{
	struct table *table = result_table(tables->result, NULL, NULL);

	table_column(table, "name", "name", UNIT_NONE);
	table_column(table, "text", "ratio", UNIT_NONE);
	return table;
}

/* Beside a long name and its counts, 80 columns have no room for a ratio. */
static bool ratios_go_apart(const struct region_tables *tables)
{
	bool long_name = false, any = tables->metrics->count;
	struct event_ratio ratio;

	for (size_t i = 0; i < tables->events->count; i++) {
		long_name |= strlen(tables->events->events[i].name) > SHORT_NAME;
		any |= event_ratio(&tables->source->cpu, tables->events, i, &ratio);
	}
	return long_name && any;
}

void region_show(const struct region_tables *tables, const char *name, const char *thread,
		 const json_t *region)
{
	bool apart = ratios_go_apart(tables);
	struct table *table = region_table(tables, name, thread, region, !apart);
	struct table *ratios = apart ? ratio_table(tables) : table;
	json_t *metric;
	size_t i;

	for (size_t m = 0; m <= tables->events->count; m++) {
		json_t *measure = measure_of(region, m), *row = json_copy(measure);

		json_object_set_new(row, "text",
				    ratio_text(json_object_get(measure, "ratio"),
					       text_of(measure, "ratio_unit")));
		if (apart && json_object_get(measure, "ratio"))
			table_row(ratios, json_copy(row));
		table_row(table, row);
		add_flat_row(tables, name, thread, region, json_incref(measure));
	}
	json_array_foreach(json_object_get(region, "metrics"), i, metric) {
		json_t *value = json_object_get(metric, "value");
		const char *label = text_of(metric, "name"), *unit = text_of(metric, "unit");

		table_row(ratios,
			  json_pack("{s:s, s:o}", "name", label, "text", ratio_text(value, unit)));
		add_flat_row(tables, name, thread, region,
			     json_pack("{s:s, s:O, s:s}", "name", label, "ratio", value,
				       "ratio_unit", unit));
	}
}

static json_t *tail_row(json_t *measure)
{
	json_t *row = json_copy(measure), *tail = json_object_get(measure, "tail_mean");
	double median = (double)count_of(measure, "p50");
	double excess = json_is_number(tail) ? json_number_value(tail) - median : NAN;

	json_object_set_new(row, "excess", value_real(excess));
	if (median > 0 && json_is_number(tail))
		json_object_set_new(row, "times", json_sprintf("%.1fx", 1 + excess / median));
	return row;
}

static void show_tail(const struct region_tables *tables, const json_t *region)
{
	static const struct column columns[] = {
		{ "name", "event", UNIT_NONE },
		{ "p50", "median", UNIT_COUNT },
		{ "tail_mean", "slowest 1%", UNIT_COUNT },
		{ "excess", "more", UNIT_COUNT },
		{ "times", "times", UNIT_COUNT },
		{ "verdict", "", UNIT_NONE },
	};
	uint64_t calls = count_of(region, "tail_calls");
	struct table *table;
	char title[512];

	snprintf(title, sizeof(title), "The tail of %.300s: its %s slowest call%s, %s switched out",
		 text_of(region, "name"), units_count(calls).text, calls == 1 ? "" : "s",
		 units_count(count_of(region, "tail_switched_out")).text);
	table = result_table(tables->result, NULL, title);
	table_columns(table, columns, ARRAY_SIZE(columns));
	for (size_t m = 0; m <= tables->events->count; m++) {
		json_t *row = tail_row(measure_of(region, m));
		bool stands_out = m && json_is_true(json_object_get(row, "stands_out"));

		json_object_set_new(row, "verdict", json_string(stands_out ? "stands out" : ""));
		table_row(table, row);
		if (stands_out)
			table_tone(table, "verdict", TONE_BAD);
	}
}

void region_show_tails(const struct region_tables *tables, const json_t *regions)
{
	json_t *region;
	size_t i;

	json_array_foreach(regions, i, region)
		if (count_of(region, "calls") > 1)
			show_tail(tables, region);
}
