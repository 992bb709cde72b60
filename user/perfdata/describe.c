// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "base/units.h"
#include "perfdata/describe.h"

static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

static uint64_t count_of(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static bool flag_of(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

static void put_settings(FILE *file, const json_t *settings)
{
	uint64_t period = count_of(settings, "period");
	const char *unit = text_of(settings, "unit");

	if (*unit)
		fprintf(file, "IBS %s, every %s %s", unit, units_count(period).text,
			text_of(settings, "period_unit"));
	else if (flag_of(settings, "pebs") && !strcmp(text_of(settings, "period_unit"), "Hz"))
		fprintf(file, "PEBS at %s Hz", units_count(period).text);
	else if (flag_of(settings, "pebs"))
		fprintf(file, "PEBS, one access in %s", units_count(period).text);
	else if (period == 1)
		fputs("every page fault", file);
	else
		fprintf(file, "one page fault in %s", units_count(period).text);
	fputs(flag_of(settings, "kernel") ? ", user and kernel" : ", user mode", file);
	if (count_of(settings, "min_latency"))
		fprintf(file, ", %sloads of %s+ cycles",
			flag_of(settings, "stores") ? "stores and " : "",
			units_count(count_of(settings, "min_latency")).text);
	else if (flag_of(settings, "l3_miss_only"))
		fputs(", L3 misses only", file);
	else if (flag_of(settings, "memory_only"))
		fputs(", loads and stores", file);
}

static void put_events(FILE *file, const struct preamble *preamble)
{
	const char *separator = "";

	for (size_t i = 0; i < preamble->event_count; i++) {
		const struct file_event *event = &preamble->events[i];

		if (event->attr.type == PERF_TYPE_SOFTWARE &&
		    event->attr.config == PERF_COUNT_SW_DUMMY)
			continue;
		fprintf(file, "%s%s", separator, event->name);
		separator = ", ";
	}
}

struct description describe_sampling(const struct preamble *preamble)
{
	struct description description = {};
	FILE *file = fmemopen(description.text, sizeof(description.text) - 1, "w");

	if (!file)
		return description;
	if (preamble->settings)
		put_settings(file, preamble->settings);
	else
		put_events(file, preamble);
	fclose(file);
	return description;
}

static void describe_untracked(struct result *result, const char *path, const json_t *names)
{
	size_t others = json_array_size(names) - 1;
	char more[48] = "";

	if (!json_array_size(names))
		return;
	if (others)
		snprintf(more, sizeof(more), " and %zu more", others);
	result_note(
		result,
		"%s: the allocations of %s%s are missing: a program is not tracked if it is static "
		"or setuid, has malloc built in, or starts without LD_PRELOAD",
		path, json_string_value(json_array_get(names, 0)) ?: "a program", more);
}

void describe_trouble(struct result *result, const char *path, uint64_t lost,
		      const json_t *statistics)
{
	static const char *const troubles[][2] = {
		{ "restarts", "times that IBS stalled and was restarted" },
		{ "throttles", "pauses at the rate limit, which a longer --period avoids" },
		{ "lost_side_band", "lost records of thread names and mappings" },
		{ "lost_alloc_events", "allocations and frees that could not be logged" },
	};

	if (lost)
		result_note(result, "%s: %s samples were lost; a longer period loses fewer", path,
			    units_count(lost).text);
	for (size_t i = 0; i < ARRAY_SIZE(troubles); i++)
		if (count_of(statistics, troubles[i][0]))
			result_note(result, "%s: %s: %s", path, troubles[i][1],
				    units_count(count_of(statistics, troubles[i][0])).text);
	if (flag_of(statistics, "displaced"))
		result_note(result, "%s: another profiler had IBS for some of the time", path);
	if (flag_of(statistics, "missed_threads"))
		result_note(result, "%s: threads that started just as it began may be missing",
			    path);
	describe_untracked(result, path, json_object_get(statistics, "untracked"));
}
