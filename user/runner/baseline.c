// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "runner/baseline.h"
#include "runner/results.h"

#define SAVE_WITH "save one with 'pmubench-ctl stat --format json -o FILE -- COMMAND'"

static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

static int read_json(struct baseline *baseline)
{
	FILE *file = fopen(baseline->path, "re");
	json_error_t error;

	if (!file)
		return error_input("cannot read %s: %s", baseline->path, strerror(errno));
	/* Editors may put a byte order mark first. */
	if (fscanf(file, "\xef\xbb\xbf") == EOF && ferror(file)) {
		fclose(file);
		return error_input("cannot read %s: %s", baseline->path, strerror(errno));
	}
	baseline->saved = json_loadf(file, JSON_REJECT_DUPLICATES, &error);
	fclose(file);
	if (!baseline->saved)
		return error_input("%s is not JSON (line %d: %s): " SAVE_WITH, baseline->path,
				   error.line, error.text);
	return 0;
}

int baseline_load(struct baseline *baseline, const char *path)
{
	const json_t *version;
	int err;

	baseline->path = path;
	err = read_json(baseline);
	if (err)
		return err;
	version = json_object_get(baseline->saved, "version");
	if (json_is_number(version) && json_number_value(version) != 1)
		return error_input("%s has format version %g, and this program reads version 1",
				   path, json_number_value(version));
	if (json_object_get(baseline->saved, "sweep"))
		return error_input("%s is a sweep, and a baseline is one command", path);
	baseline->trial.runs = json_array_size(
		json_object_get(json_object_get(baseline->saved, "wall_ns"), "values"));
	if (!json_is_number(version) || !baseline->trial.runs ||
	    !json_is_array(json_object_get(baseline->saved, "events")))
		return error_input("%s is not a result of stat: " SAVE_WITH, path);
	if (baseline->trial.runs < 2)
		return error_input("%s has one run, and an interval takes two", path);
	baseline->trial.label = strdup(text_of(baseline->saved, "command"));
	return baseline->trial.label ? 0 : error_nomem();
}

/* The place in the list of the event that @wanted would become here. */
static bool is_measured(const struct measures *measures, struct event *wanted, unsigned int *index)
{
	if (source_admit(&measures->source, wanted))
		return false;
	for (*index = 0; *index < measures->events.count; (*index)++)
		if (event_equal(wanted, &measures->events.events[*index]))
			return true;
	return false;
}

/* One that needs an unavailable event is left out, as that event is. */
static int choose_metric(const json_t *saved, struct measures *measures)
{
	json_t *text = json_sprintf("%s%s=%s", text_of(saved, "name"),
				    strcmp(text_of(saved, "unit"), "percent") ? "" : "%",
				    text_of(saved, "formula"));
	struct event_list events = measures->events;
	unsigned int indices[EVENT_LIST_MAX];
	struct metric_list parsed = {};
	bool usable;

	if (!text)
		return error_nomem();
	usable = !metrics_parse(&measures->source.cpu, json_string_value(text), &events, &parsed);
	json_decref(text);
	for (size_t i = 0; usable && i < events.count; i++)
		usable = is_measured(measures, &events.events[i], &indices[i]);
	if (!usable)
		return 0;
	metric_renumber(parsed.metrics, indices);
	return metrics_append(&measures->metrics, parsed.metrics);
}

int baseline_choose(const struct baseline *baseline, struct measures *measures)
{
	json_t *saved;
	int err = 0;
	size_t i;

	json_array_foreach(json_object_get(baseline->saved, "events"), i, saved)
		if (!err && json_array_size(json_object_get(saved, "values")))
			err = measures_add_event(measures, text_of(saved, "name"), false);
	json_array_foreach(json_object_get(baseline->saved, "metrics"), i, saved)
		if (!err)
			err = choose_metric(saved, measures);
	return err;
}

/* In the same mode if there is such a one, or else in any. */
static const json_t *find_event(const struct baseline *baseline, const char *name, const char *mode)
{
	json_t *saved, *found = NULL;
	size_t i;

	json_array_foreach(json_object_get(baseline->saved, "events"), i, saved) {
		if (!measures_same_event(text_of(saved, "name"), name) ||
		    !json_array_size(json_object_get(saved, "values")))
			continue;
		if (!strcmp(text_of(saved, "mode"), mode))
			return saved;
		found = saved;
	}
	return found;
}

static const json_t *find_metric(const struct baseline *baseline, const struct metric *metric)
{
	json_t *saved;
	size_t i;

	json_array_foreach(json_object_get(baseline->saved, "metrics"), i, saved)
		if (!strcmp(text_of(saved, "name"), metric->name) &&
		    !strcmp(text_of(saved, "formula"), metric->formula))
			return saved;
	return NULL;
}

static int take_values(struct baseline *baseline, const struct measure *row, const json_t *saved,
		       struct series *series)
{
	json_t *values = json_object_get(saved, "values"), *value;
	size_t i;

	if (json_array_size(values) != baseline->trial.runs)
		return error_input("%s has %zu runs but %zu values of %s", baseline->path,
				   baseline->trial.runs, json_array_size(values), row->name);
	json_array_foreach(values, i, value) {
		double real = json_is_number(value) ? json_number_value(value) : NAN;

		if ((isnan(real) && !json_is_null(value)) ||
		    (row->kind != MEASURE_METRIC && (real < 0 || real >= 0x1p63)))
			return error_input("%s: value %zu of %s is not a measurement",
					   baseline->path, i + 1, row->name);
		if (array_append(series->values, series->count, real))
			return -ENOMEM;
	}
	return 0;
}

static int match_row(struct baseline *baseline, const struct measures *measures, size_t index)
{
	const struct measure *row = &measures->rows[index];
	const char *mode = measure_mode(measures, row);
	const json_t *saved = NULL;

	if (row->kind == MEASURE_USAGE)
		saved = json_object_get(baseline->saved, row->name);
	else if (row->kind == MEASURE_EVENT)
		saved = find_event(baseline, row->name, mode);
	else if (row->kind == MEASURE_METRIC)
		saved = find_metric(baseline, &measures->metrics.metrics[row->index]);
	if (!saved)
		return 0;
	if (mode && strcmp(text_of(saved, "mode"), mode) != 0)
		return error_input(
			"%s counted '%s' in mode '%s', and here it would be mode '%s': count both alike",
			baseline->path, text_of(saved, "name"), text_of(saved, "mode"), mode);
	return take_values(baseline, row, saved, &baseline->trial.series[index]);
}

int baseline_match(struct baseline *baseline, const struct measures *measures)
{
	int err = 0;

	for (size_t i = 0; !err && i < measures->count; i++)
		err = match_row(baseline, measures, i);
	return err;
}

static void note_unmatched(const struct baseline *baseline, const struct measures *measures,
			   struct result *result)
{
	for (size_t i = 0; i < measures->count; i++) {
		const struct measure *row = &measures->rows[i];

		if (row->kind == MEASURE_UNAVAILABLE)
			result_note(result, "the baseline's '%s' cannot be counted here",
				    row->name);
		else if (!baseline->trial.series[i].count)
			result_note(result, "the baseline has no %s", row->name);
	}
}

void baseline_describe(const struct baseline *baseline, const struct experiment *experiment,
		       struct result *result)
{
	json_t *machine = results_machine(experiment), *differs = json_array(), *value;
	const char *key;

	json_object_foreach(machine, key, value) {
		const char *then = text_of(baseline->saved, key), *now = text_of(machine, key);

		if (!strcmp(then, now))
			continue;
		json_array_append_new(differs, json_string(key));
		result_note(result, "the baseline's machine differs: %s was %s, and is %s", key,
			    *then ? then : "none", *now ? now : "none");
	}
	json_decref(machine);
	result_fact(result, "baseline", "baseline", UNIT_NONE, value_text(baseline->path));
	result_fact(result, "machine_differs", NULL, UNIT_NONE, differs);
	if (json_is_false(json_object_get(baseline->saved, "complete")))
		result_note(result, "the baseline's runs were cut short");
	note_unmatched(baseline, &experiment->measures, result);
}

void baseline_free(struct baseline *baseline)
{
	json_decref(baseline->saved);
	trial_free(&baseline->trial);
}
