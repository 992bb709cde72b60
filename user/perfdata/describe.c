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
	else if (period == 1)
		fputs("every page fault", file);
	else
		fprintf(file, "one page fault in %s", units_count(period).text);
	fputs(flag_of(settings, "kernel") ? ", user and kernel" : ", user mode", file);
	if (count_of(settings, "min_latency"))
		fprintf(file, ", loads of %s+ cycles",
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

void describe_trouble(struct result *result, const char *path, uint64_t lost,
		      const json_t *statistics)
{
	static const char *const troubles[][2] = {
		{ "restarts", "times that IBS stalled and was restarted" },
		{ "throttles", "pauses at the rate limit, which a longer --period avoids" },
		{ "lost_side_band", "lost records of thread names and mappings" },
	};

	if (lost)
		result_note(result, "%s: %s samples were lost; a longer period loses fewer", path,
			    units_count(lost).text);
	for (size_t i = 0; i < ARRAY_SIZE(troubles); i++)
		if (count_of(statistics, troubles[i][0]))
			result_note(result, "%s: %s: %s", path, troubles[i][1],
				    units_count(count_of(statistics, troubles[i][0])).text);
}
