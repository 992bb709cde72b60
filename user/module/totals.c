// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/error.h"
#include "module/tables.h"

int totals_read(const struct module_status *status, struct module_totals *totals)
{
	int err = control_read(totals);

	if (!err && totals->enabled_at != status->enabled_at)
		err = error_set(ESTALE, "someone has enabled other events meanwhile");
	return err;
}

/* The sum over @count CPUs from @first on; null if any of them cannot be trusted, or none counts
 * it. */
static json_t *sum(const struct module_totals *before, const struct module_totals *now,
		   size_t event, size_t first, size_t count)
{
	bool counted = false;
	uint64_t total = 0;

	for (size_t i = first; i < first + count; i++) {
		if (now->cpus[i].invalid & BIT(event))
			return json_null();
		counted |= !(now->cpus[i].absent & BIT(event));
		total += now->cpus[i].counts[event] - (before ? before->cpus[i].counts[event] : 0);
	}
	return counted ? value_count(total) : json_null();
}

static uint64_t time_of(const struct module_totals *totals)
{
	uint64_t newest = totals->enabled_at;

	for (size_t i = 0; i < totals->count; i++)
		newest = MAX(newest, totals->cpus[i].time_ns);
	return newest;
}

static void note_distrust(const struct event_list *list, const struct module_totals *totals,
			  struct result *result)
{
	for (size_t event = 0; event < list->count; event++) {
		size_t i = 0;

		if (list->events[event].absent_types)
			result_note(result, "'%s' counts only on the %s cores",
				    list->events[event].name,
				    list->events[event].core_types & 1 ? "performance" :
									 "efficient");
		while (i < totals->count && !(totals->cpus[i].invalid & BIT(event)))
			i++;
		if (i < totals->count)
			result_note(
				result,
				"'%s' is n/a: something else has written its registers on CPU %u; enable it again",
				list->events[event].name, totals->cpus[i].cpu);
	}
}

/* Finding them takes too long to repeat at every interval. */
static const struct metric_list *enabled_metrics(const struct module_status *status)
{
	static struct metric_list metrics;
	static uint64_t enabled_at;

	if (enabled_at != status->enabled_at) {
		struct event_cpu cpu = event_cpu_host();

		metrics.count = 0;
		groups_recognize(&cpu, &status->config.events, &metrics);
		enabled_at = status->enabled_at;
	}
	return &metrics;
}

static void describe_metrics(const struct module_status *status, const struct module_totals *before,
			     const struct module_totals *now, struct result *result)
{
	const struct metric_list *metrics = enabled_metrics(status);
	double counts[PMUBENCH_MAX_EVENTS];
	struct table *table;

	if (!metrics->count)
		return;
	for (size_t i = 0; i < status->config.events.count; i++) {
		json_t *count = sum(before, now, i, 0, now->count);

		counts[i] = json_is_integer(count) ? json_number_value(count) : NAN;
		json_decref(count);
	}
	table = result_table(result, "metrics", NULL);
	table_column(table, "name", "metric", UNIT_NONE);
	table_column(table, "value", "value", UNIT_NONE);
	table_column(table, "unit", "unit", UNIT_NONE);
	for (size_t i = 0; i < metrics->count; i++) {
		const struct metric *metric = &metrics->metrics[i];

		table_row(table, json_pack("{ss so ss}", "name", metric->name, "value",
					   value_real(metric_value(metric, counts, NAN)), "unit",
					   metric->unit == METRIC_PERCENT ? "%" : ""));
	}
}

void totals_describe(const struct module_status *status, const struct module_totals *before,
		     const struct module_totals *now, bool per_cpu, struct result *result)
{
	const struct event_list *list = &status->config.events;
	struct table *table = result_table(result, "events", NULL);
	uint64_t elapsed = time_of(now) - now->enabled_at;
	size_t step = per_cpu ? 1 : now->count;
	char *cpus = cpulist_format(&status->config.cpus);

	result_fact(result, "source", NULL, UNIT_NONE, json_string("module"));
	result_fact(result, "cpus", "CPUs", UNIT_NONE, value_text(cpus));
	free(cpus);
	result_fact(result, "elapsed_ns", "Since enable", UNIT_NS, value_count(elapsed));
	if (before) {
		result_fact(result, "interval_ns", "Counts of the last", UNIT_NS,
			    value_count(time_of(now) - time_of(before)));
		table_column(table, "elapsed_ns", NULL, UNIT_NS);
	}
	if (per_cpu)
		table_column(table, "cpu", "cpu", UNIT_NONE);
	table_column(table, "name", "event", UNIT_NONE);
	table_column(table, "mode", "mode", UNIT_NONE);
	table_column(table, "count", "count", UNIT_COUNT);

	for (size_t i = 0; i < now->count; i += step)
		for (size_t e = 0; e < list->count; e++)
			table_row(table, json_pack("{so* so* so ss so}", "elapsed_ns",
						   before ? value_count(elapsed) : NULL, "cpu",
						   per_cpu ? value_count(now->cpus[i].cpu) : NULL,
						   "name", value_text(list->events[e].name), "mode",
						   event_mode_name(list->events[e].modes), "count",
						   sum(before, now, e, i, step)));
	describe_metrics(status, before, now, result);
	note_distrust(list, now, result);
}
