// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Trials as data, for JSON and CSV. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/idmap.h"
#include "runner/results.h"

static const char *const unit_names[] = {
	[UNIT_NONE] = "ratio", [UNIT_COUNT] = "count",	   [UNIT_BYTES] = "bytes",
	[UNIT_NS] = "ns",      [UNIT_PERCENT] = "percent",
};

static json_t *number(double value)
{
	return value >= 0 && value < 0x1p63 && value == floor(value) ?
		       value_count((uint64_t)value) :
		       value_real(value);
}

/* Equal values share one node, which is five times the size of a number. */
static int append_value(json_t *values, struct idmap *places, double value)
{
	uint64_t key, *place;

	memcpy(&key, &value, sizeof(key));
	place = idmap_slot(places, key);
	if (!place)
		return -ENOMEM;
	if (*place)
		return json_array_append(values, json_array_get(values, *place - 1));
	*place = json_array_size(values) + 1;
	return json_array_append_new(values, number(value));
}

static json_t *values_of(const struct results *results, const struct series *series)
{
	json_t *values = json_array();
	struct idmap places = {};
	int err = 0;

	for (size_t i = 0; !err && !results->for_people && i < series->count; i++)
		err = append_value(values, &places, series->values[i]);
	idmap_free(&places);
	if (!err)
		return values;
	json_decref(values);
	return NULL;
}

static json_t *particulars(const struct measures *measures, const struct measure *row,
			   const struct series *series)
{
	if (row->kind == MEASURE_UNAVAILABLE)
		return json_pack("{ss}", "reason", row->lack ?: "this CPU has no such event");
	if (row->kind == MEASURE_METRIC)
		return json_pack("{so ss*}", "formula",
				 value_text(measures->metrics.metrics[row->index].formula),
				 "reason", series->missing);
	if (!row->has_ratio)
		return json_pack("{ss*}", "reason", series->missing);
	return json_pack("{so ss ss*}", "relative",
			 value_real(row->ratio.scale * series->over / series->under), "relative_to",
			 row->ratio.label, "reason", series->missing);
}

static json_t *statistics_of(const struct results *results, const struct trial *trial, size_t index)
{
	const struct measures *measures = &results->experiment->measures;
	const struct measure *row = &measures->rows[index];
	const struct series *series = &trial->series[index];
	struct stats_summary summary = series_summary(series, results->scratch);
	struct stats_interval interval = stats_mean_interval(&summary);
	json_t *object = json_pack("{so ss ss* sI so so so so so so so so so so}", "name",
				   value_text(row->name), "unit", unit_names[row->unit], "mode",
				   measure_mode(measures, row), "pass", (json_int_t)row->pass + 1,
				   "mean", number(summary.mean), "median", number(summary.median),
				   "stddev", number(summary.stddev), "min", number(summary.min),
				   "max", number(summary.max), "p5", number(summary.p5), "p95",
				   number(summary.p95), "ci_low", number(interval.low), "ci_high",
				   number(interval.high), "values", values_of(results, series));

	if (!json_object_update_new(object, particulars(measures, row, series)))
		return object;
	json_decref(object);
	return NULL;
}

static json_t *passes_of(const struct measures *measures, const struct trial *trial)
{
	json_t *passes = json_array();

	for (size_t i = 0; i < measures->pass_count; i++) {
		const struct event_list *events = &measures->passes[i].events;
		double anchor = measures->anchor ? trial->anchors[i] / (double)trial->runs : NAN;
		json_t *names = json_array();

		for (size_t j = 0; j < events->count; j++)
			json_array_append_new(names, value_text(events->events[j].name));
		json_array_append_new(
			passes,
			json_pack("{so so so}", "events", names, "anchor",
				  value_text(measures->anchor ? measures->anchor->name : NULL),
				  "anchor_mean", number(anchor)));
	}
	return passes;
}

json_t *results_of_trial(const struct results *results, const struct trial *trial)
{
	const struct measures *measures = &results->experiment->measures;
	json_t *object =
		json_pack("{so sO* so so s[] s[] so}", "command", value_text(trial->label),
			  "parameters", trial->parameters, "runs", value_count(trial->runs),
			  "failures", value_count(trial->failures), "events", "metrics", "passes",
			  passes_of(measures, trial));
	int failed = 0;

	for (size_t i = 0; i < measures->count; i++) {
		const struct measure *row = &measures->rows[i];
		const char *list = row->kind == MEASURE_METRIC ? "metrics" : "events";
		json_t *statistics = statistics_of(results, trial, i);

		if (row->kind == MEASURE_USAGE)
			failed |= json_object_set_new(object, row->name, statistics);
		else
			failed |= json_array_append_new(json_object_get(object, list), statistics);
	}
	if (!failed)
		return object;
	json_decref(object);
	return NULL;
}

void results_add_parameter_columns(struct table *table, json_t *parameters)
{
	json_t *columns = json_object(), *values;
	const char *key;

	results_add_parameters(columns, parameters);
	json_object_foreach(columns, key, values)
		table_column(table, key, NULL, UNIT_NONE);
	json_decref(columns);
}

void results_add_parameters(json_t *row, json_t *parameters)
{
	const char *name;
	json_t *value;

	json_object_foreach(parameters, name, value) {
		json_t *key = json_sprintf("parameter_%s", name);

		json_object_set(row, json_string_value(key), value);
		json_decref(key);
	}
}

static void make_csv(struct results *results)
{
	static const char *const keys[] = { "name",    "unit",	   "mode",	  "runs",
					    "mean",    "median",   "stddev",	  "min",
					    "max",     "p5",	   "p95",	  "ci_low",
					    "ci_high", "relative", "relative_to", "command",
					    "source" };
	struct table *table = result_table(&results->result, NULL, NULL);

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		table_column(table, keys[i], NULL, UNIT_NONE);
	results_add_parameter_columns(table, results->experiment->parameters);
	table_column(table, "values", NULL, UNIT_NONE);
	results->result.csv = table;
}

static void add_csv_row(const struct results *results, json_t *trial, json_t *statistics)
{
	json_t *row = json_pack("{sO sO ss}", "command", json_object_get(trial, "command"), "runs",
				json_object_get(trial, "runs"), "source",
				source_name(results->experiment->measures.source.kind));

	json_object_update(row, statistics);
	results_add_parameters(row, json_object_get(trial, "parameters"));
	table_row(results->result.csv, row);
}

static void add_csv_rows(const struct results *results, json_t *trial)
{
	json_t *statistics;
	size_t i;

	for (i = 0; i < USAGE_MEASURES; i++)
		add_csv_row(results, trial,
			    json_object_get(trial, results->experiment->measures.rows[i].name));
	json_array_foreach(json_object_get(trial, "events"), i, statistics)
		add_csv_row(results, trial, statistics);
	json_array_foreach(json_object_get(trial, "metrics"), i, statistics)
		add_csv_row(results, trial, statistics);
}

static void add_as_facts(struct results *results, const json_t *trial)
{
	static const struct column facts[] = {
		{ "command", "command", UNIT_NONE }, { "runs", "runs", UNIT_COUNT },
		{ "failures", NULL, UNIT_NONE },     { "events", NULL, UNIT_NONE },
		{ "metrics", NULL, UNIT_NONE },	     { "passes", NULL, UNIT_NONE },
	};
	const struct measure *rows = results->experiment->measures.rows;

	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		result_fact(&results->result, facts[i].key, facts[i].title, facts[i].unit,
			    json_incref(json_object_get(trial, facts[i].key)));
	for (size_t i = 0; i < USAGE_MEASURES; i++)
		result_fact(&results->result, rows[i].name, NULL, UNIT_NONE,
			    json_incref(json_object_get(trial, rows[i].name)));
}

void results_add_statistics(struct results *results)
{
	const struct experiment *experiment = results->experiment;
	json_t *trials = json_array();

	make_csv(results);
	for (size_t i = 0; i < experiment->trial_count && experiment->trials[i].runs; i++) {
		json_t *trial = results_of_trial(results, &experiment->trials[i]);

		add_csv_rows(results, trial);
		results->result.failed |= json_array_append_new(trials, trial) != 0;
	}
	if (experiment->parameters)
		result_fact(&results->result, "sweep", NULL, UNIT_NONE, json_incref(trials));
	else
		add_as_facts(results, json_array_get(trials, 0));
	json_decref(trials);
}
