// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <inttypes.h>
#include <stdlib.h>

#include "base/units.h"
#include "catalog/catalog.h"
#include "module/sampling.h"
#include "module/settings.h"
#include "module/tables.h"

static const struct column columns[] = {
	{ "rdpmc_index", "rdpmc index", UNIT_NONE },
	{ "width", "bits", UNIT_NONE },
	{ "register", NULL, UNIT_NONE },
	{ "intact", "intact", UNIT_NONE },
};

static void describe_events(const struct module_status *status, struct result *result)
{
	struct table *table = catalog_table(&status->config.events, result);

	table_columns(table, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < status->config.events.count; i++) {
		const struct event *event = &status->config.events.events[i];
		const struct event_state *state = &status->states[i];
		json_t *row = catalog_row(event);

		json_object_update_new(row, json_pack("{si si so sb}", "rdpmc_index",
						      state->rdpmc_index, "width", state->width,
						      "register", value_hex(state->control),
						      "intact", !state->disturbed));
		table_row(table, row);
		if (!state->disturbed)
			continue;
		table_tone(table, "intact", TONE_BAD);
		result_note(
			result,
			"something else has written the registers of '%s' on CPU %u, whose control now reads 0x%" PRIx64
			"; its counts are n/a until the next enable",
			event->name, state->disturbed_cpu, state->control);
	}
	catalog_remarks(&status->config.events, result);
}

static json_t *counters_state(const struct module_status *status)
{
	int all = __builtin_popcountll(status->counters);
	int fixed = __builtin_popcountll(status->counters >> PMUBENCH_FIXED);

	if (!all)
		return json_sprintf("none: %s", status->no_counters);
	return json_sprintf("%d general and %d fixed, %s", all - fixed, fixed,
			    status->config.hold_counters ? "held (perf cannot use them)" :
							   "left to perf");
}

static json_t *ibs_state(const struct module_status *status)
{
	const struct pmubench_sampling *sampling = &status->config.sampling;

	if (*status->no_ibs)
		return json_sprintf("none: %s", status->no_ibs);
	if (!sampling->unit)
		return json_string("available");
	return json_sprintf("%s samples every %s %s%s%s", sampling_unit_name(sampling),
			    units_count(sampling->period).text, sampling_period_name(sampling),
			    sampling->flags & PMUBENCH_L3_MISS_ONLY ? ", L3 misses only" : "",
			    sampling->min_latency ? ", slow loads only" : "");
}

static json_t *sampling_object(const struct pmubench_sampling *sampling)
{
	if (!sampling->unit)
		return json_null();
	return json_pack("{ss si ss sb si}", "unit", sampling_unit_name(sampling), "period",
			 sampling->period, "period_unit", sampling_period_name(sampling),
			 "l3_miss_only", !!(sampling->flags & PMUBENCH_L3_MISS_ONLY), "min_latency",
			 sampling->min_latency);
}

static void describe_counting(const struct module_config *config, struct result *result)
{
	char *cpus = cpulist_format(&config->cpus);

	result_fact(result, "cpus", "CPUs", UNIT_NONE, value_text(cpus));
	free(cpus);
	result_fact(result, "interval_ns", config->events.count ? "Snapshot interval" : NULL,
		    UNIT_NS, value_count(config->interval_ns));
	/* The setting itself is for root's eyes only. */
	result_fact(result, "rdpmc_all", "rdpmc opened to all", UNIT_NONE,
		    json_boolean(setting_is_changed(SETTING_RDPMC)));
	result_fact(result, "watchdog_paused", "NMI watchdog paused", UNIT_NONE,
		    json_boolean(setting_is_changed(SETTING_WATCHDOG)));
}

void status_describe(const struct module_status *status, struct result *result)
{
	result_fact(result, "enabled", "Enabled", UNIT_NONE, json_boolean(status->enabled_at));
	result_fact(result, "counters", "Counters", UNIT_NONE, counters_state(status));
	result_fact(result, "counters_held", NULL, UNIT_NONE,
		    json_boolean(status->config.hold_counters));
	if (status->config.hold_counters)
		describe_counting(&status->config, result);
	result_fact(result, "ibs", "IBS", UNIT_NONE, ibs_state(status));
	result_fact(result, "sampling", NULL, UNIT_NONE, sampling_object(&status->config.sampling));
	result_fact(result, "samplers", *status->no_ibs ? NULL : "IBS readers", UNIT_COUNT,
		    value_count(status->samplers));
	describe_events(status, result);
}
