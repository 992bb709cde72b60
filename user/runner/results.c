// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/utsname.h>

#include "base/error.h"
#include "base/sysfile.h"
#include "runner/results.h"

/* Beyond this, in percent, the passes did different work. */
#define ANCHOR_TOLERANCE 1.0
#define OUTLIERS_NAMED 5

static json_t *cpu_name(void)
{
	char text[512] = "", name[64];
	const char *line;

	sysfile_read("/proc/cpuinfo", text, sizeof(text));
	line = strstr(text, "model name");
	return value_text(line && sscanf(line, "model name : %63[^\n]", name) == 1 ? name : NULL);
}

static json_t *governor(const struct cpulist *cpus)
{
	char path[80], name[32];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%u/cpufreq/scaling_governor",
		 cpus ? cpulist_next(cpus, 0) : (unsigned int)sched_getcpu());
	return value_text(sysfile_read(path, name, sizeof(name)) ? NULL : name);
}

json_t *results_machine(const struct experiment *experiment)
{
	const struct source *source = &experiment->measures.source;
	char *cpus = experiment->cpus ? cpulist_format(experiment->cpus) : NULL;
	struct utsname names;
	json_t *machine;

	uname(&names);
	machine =
		json_pack("{so so ss so so ss ss?}", "host", value_text(names.nodename), "cpu",
			  cpu_name(), "cpu_model", cpu_model_id(&source->cpu.model).text, "kernel",
			  value_text(names.release), "governor", governor(experiment->cpus),
			  "source", source_name(source->kind), "pinned", cpus);
	free(cpus);
	return machine;
}

static void add_machine(struct result *result, const struct experiment *experiment)
{
	static const struct column facts[] = {
		{ "host", "host", UNIT_NONE },	       { "cpu", "CPU", UNIT_NONE },
		{ "cpu_model", NULL, UNIT_NONE },      { "kernel", "kernel", UNIT_NONE },
		{ "governor", "governor", UNIT_NONE }, { "pinned", "pinned to", UNIT_NONE },
		{ "source", "source", UNIT_NONE },
	};
	json_t *machine = results_machine(experiment);

	for (size_t i = 0; i < ARRAY_SIZE(facts); i++) {
		json_t *value = json_object_get(machine, facts[i].key);

		result_fact(result, facts[i].key, json_is_null(value) ? NULL : facts[i].title,
			    UNIT_NONE, json_incref(value));
	}
	json_decref(machine);
}

json_t *results_heading(const struct results *results, const struct trial *trial)
{
	char *text = NULL;
	size_t size;
	FILE *file = open_memstream(&text, &size);
	const char *name, *separator = " (";
	json_t *value;

	if (!file)
		return NULL;
	fprintf(file, "command %td: %s", trial - results->experiment->trials + 1, trial->label);
	json_object_foreach(trial->parameters, name, value) {
		fprintf(file, "%s%s=%s", separator, name, json_string_value(value));
		separator = ", ";
	}
	fputs(trial->parameters ? ")" : "", file);
	value = fclose(file) ? NULL : value_text(text);
	free(text);
	return value;
}

struct units_text results_amount(const struct measure *measure, double value)
{
	struct units_text amount = { "n/a" };

	if (!isfinite(value))
		return amount;
	if (measure->unit == UNIT_NS)
		return units_ns(llround(value));
	if (measure->unit == UNIT_BYTES)
		return units_bytes(llround(value));
	if (measure->unit == UNIT_PERCENT)
		snprintf(amount.text, sizeof(amount.text), "%.2f%%", value);
	else if (value >= 1000 && value < 1e18)
		return units_count(llround(value));
	else
		snprintf(amount.text, sizeof(amount.text), "%.4g", value);
	return amount;
}

static void note_outliers(struct results *results, const struct trial *trial, const char *prefix)
{
	const struct series *wall = &trial->series[MEASURE_WALL];
	struct stats_interval usual =
		stats_usual_range(results->scratch, series_measured(wall, results->scratch));
	bool slow_start =
		wall->values[0] > usual.high && !results->experiment->warmups && trial->argv;
	char named[OUTLIERS_NAMED * 24] = "";
	size_t count = 0, length = 0;

	for (size_t i = slow_start; i < wall->count; i++)
		if ((wall->values[i] < usual.low || wall->values[i] > usual.high) &&
		    ++count <= OUTLIERS_NAMED)
			length += snprintf(named + length, sizeof(named) - length, "%s%zu",
					   length ? ", " : "", i + 1);
	if (slow_start)
		result_note(
			&results->result,
			"%sthe first run took %.1f times the median: --warmup fills caches first",
			prefix, wall->values[0] / ((usual.low + usual.high) / 2));
	if (count)
		result_note(&results->result,
			    "%soutliers in wall time, which are kept: %zu of %zu runs (run %s%s)",
			    prefix, count, wall->count, named,
			    count > OUTLIERS_NAMED ? ", ..." : "");
}

static void note_trial(struct results *results, const struct trial *trial, const char *prefix)
{
	const struct measures *measures = &results->experiment->measures;
	struct result *result = &results->result;

	for (size_t i = 0; i < measures->count; i++) {
		const struct series *series = &trial->series[i];
		size_t measured = series_measured(series, results->scratch);

		if (measured < series->count)
			result_note(result, "%s%s is n/a in %zu of %zu runs: %s", prefix,
				    measures->rows[i].title, series->count - measured,
				    series->count, series->missing);
	}
	for (size_t pass = 1; measures->anchor && pass < measures->pass_count; pass++) {
		double off = 100 * (trial->anchors[pass] / trial->anchors[0] - 1);

		if (fabs(off) > ANCHOR_TOLERANCE)
			result_note(result, "%sthe passes disagree: pass %zu has %+.1f%% %s",
				    prefix, pass + 1, off, measures->anchor->name);
	}
	if (trial->failures)
		result_note(result, "%sthe command failed %zu times, and those runs are included",
			    prefix, trial->failures);
	if (trial->peaks_ours)
		result_note(
			result,
			"%speak memory is an upper bound: Linux counts no less than the launcher's",
			prefix);
	note_outliers(results, trial, prefix);
}

static void note_measures(struct result *result, const struct measures *measures)
{
	const char *caveat = source_caveat(&measures->source, &measures->events), *said = "";

	if (caveat)
		result_note(result, "%s", caveat);
	for (size_t i = 0; i < measures->count; i++) {
		const char *lack = measures->rows[i].lack;

		if (!lack || !strcmp(lack, said) || (caveat && !strcmp(lack, caveat)))
			continue;
		result_note(result, "some events are unavailable: %s", lack);
		said = lack;
	}
}

int results_begin(struct results *results)
{
	const struct experiment *experiment = results->experiment;
	struct result *result = &results->result;
	size_t most = experiment->baseline ? experiment->baseline->runs : 0;

	for (size_t i = 0; i < experiment->trial_count; i++)
		most = MAX(most, experiment->trials[i].runs);
	results->scratch = calloc(most + 1, sizeof(*results->scratch));
	if (!results->scratch)
		return error_nomem();

	add_machine(result, experiment);
	result_fact(result, "complete", NULL, UNIT_NONE, json_boolean(results->complete));
	result_fact(result, "warmups", NULL, UNIT_NONE, value_count(experiment->warmups));
	note_measures(result, &experiment->measures);
	if (experiment->imprecise)
		result_note(result,
			    "the runs ended short of --precision %g%%: raise -n or --duration",
			    experiment->precision);
	for (size_t i = 0; i < experiment->trial_count && experiment->trials[i].runs; i++) {
		char prefix[64] = "";

		if (experiment->trial_count > 1)
			snprintf(prefix, sizeof(prefix), "command %zu: ", i + 1);
		note_trial(results, &experiment->trials[i], prefix);
	}
	return 0;
}

void results_free(struct results *results)
{
	result_free(&results->result);
	free(results->scratch);
}
