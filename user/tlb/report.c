// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The answer as tables: numbers for scripts, and the same with their margins for the screen. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/units.h"
#include "tlb/answer.h"

/* Standard errors in a margin of about 95%. */
#define MARGIN_SIGMAS 2

static const struct column level_columns[] = {
	{ .key = "device" },
	{ .key = "memory" },
	{ .key = "level" },
	{ .key = "entries" },
	{ .key = "entries_low" },
	{ .key = "entries_high" },
	{ .key = "entry_bytes" },
	{ .key = "entry_bytes_low" },
	{ .key = "reach_bytes" },
	{ .key = "reach_bytes_low" },
	{ .key = "reach_bytes_high" },
	{ .key = "ramp_end_bytes" },
	{ .key = "hit_cycles" },
	{ .key = "miss_cycles" },
	{ .key = "miss_cycles_margin" },
	{ .key = "miss_ns" },
	{ .key = "miss_ns_margin" },
	{ .key = "cpuid_entries" },
};

static const struct column screen_columns[] = {
	{ "level", "level", UNIT_COUNT },	 { "entries", "entries", UNIT_COUNT },
	{ "entry", "entry", UNIT_BYTES },	 { "reach", "reach", UNIT_BYTES },
	{ "cycles", "miss cycles", UNIT_COUNT }, { "ns", "miss ns", UNIT_NS },
	{ "cpuid", "CPUID", UNIT_COUNT },
};

static const struct column doubt_columns[] = {
	{ "stride_bytes", "stride", UNIT_BYTES },
	{ "range_bytes", "at range", UNIT_BYTES },
	{ "rise_cycles", "cycles", UNIT_COUNT },
	{ "reason", "why it is not called a level", UNIT_NONE },
};

static const char *const reasons[] = {
	[TLB_UNTESTED] = "no data at half the stride to test it with",
	[TLB_NOT_HALVED] = "not lower at half the stride: maybe a cache",
	[TLB_NOT_REPEATED] = "a wider stride does not show it",
	[TLB_NO_PLATEAU] = "still rising at an end of the sweep",
	[TLB_NOISY] = "the points are too noisy",
	[TLB_PARTIAL] = "higher at a wider stride, but no level there",
	[TLB_TABLE_WALK] = "page tables outgrowing a cache, most likely",
};

static json_t *whole(double value)
{
	return value > 0 ? value_count((uint64_t)llround(value)) : json_null();
}

static json_t *hundredths(double value)
{
	return value_real(round(value * 100) / 100);
}

static double to_ns(const struct tlb_series *series, double cycles)
{
	return series->clock_mhz ? 1000 * cycles / series->clock_mhz : NAN;
}

/* CPUID's figure nearest to the level's, since a level may have been missed. */
static json_t *stated_entries(const struct tlb_sweep *sweep, const struct tlb_finding *level)
{
	const uint32_t *stated = sweep->stated;
	bool second = stated[1] && level->step.knee > sqrt((double)stated[0] * stated[1]);

	return whole(level->stride == sweep->stated_bytes ? stated[second] : 0);
}

static json_t *level_row(const struct tlb_sweep *sweep, size_t index)
{
	const struct tlb_finding *level = &sweep->findings.levels[index];
	const struct tlb_series *series = &sweep->series;
	const struct tlb_step *step = &level->step;
	double stride = (double)level->stride, margin = MARGIN_SIGMAS * step->rise.error;
	bool exact = level->verdict == TLB_LEVEL;

	/* clang-format off */
	return json_pack("{so so so so so so so so so so so so so so so so so so}",
			 "device", value_text(series->device),
			 "memory", value_text(series->memory),
			 "level", value_count(index + 1),
			 "entries", whole(exact ? step->knee : 0),
			 "entries_low", whole(exact ? step->knee_low : 0),
			 "entries_high", whole(step->knee_high),
			 "entry_bytes", whole(exact ? stride : 0),
			 "entry_bytes_low", whole(stride),
			 "reach_bytes", whole(tlb_reach(level)),
			 "reach_bytes_low", whole(step->knee_low * stride),
			 "reach_bytes_high", whole(step->knee_high * stride),
			 "ramp_end_bytes", whole(step->end * stride),
			 "hit_cycles", hundredths(step->rise.from),
			 "miss_cycles", hundredths(step->rise.cycles),
			 "miss_cycles_margin", hundredths(margin),
			 "miss_ns", hundredths(to_ns(series, step->rise.cycles)),
			 "miss_ns_margin", hundredths(to_ns(series, margin)),
			 "cpuid_entries", stated_entries(sweep, level));
	/* clang-format on */
}

/* Margins are rounded up, so that none reads as zero. */
static json_t *with_margin(const char *prefix, double value, double margin)
{
	if (isnan(value))
		return json_null();
	return json_sprintf("%s%.1f ±%.1f", prefix, value, ceil(margin * 10) / 10);
}

static json_t *screen_row(const struct tlb_sweep *sweep, size_t index)
{
	const struct tlb_finding *level = &sweep->findings.levels[index];
	const struct tlb_step *step = &level->step;
	double doubt = fmax(step->knee - step->knee_low, step->knee_high - step->knee);
	double cycles = step->rise.cycles, margin = MARGIN_SIGMAS * step->rise.error;
	bool exact = level->verdict == TLB_LEVEL;
	const char *least = exact ? "" : "≥ ";

	return json_pack(
		"{so so so so so so so}", "level", value_count(index + 1), "entries",
		json_sprintf("%s%s ±%.0f", exact ? "" : "≤ ",
			     units_count((uint64_t)step->knee).text, doubt),
		"entry", json_sprintf("%s%s", least, units_bytes(level->stride).text), "reach",
		json_sprintf("%s ±%.0f%%", units_bytes((uint64_t)tlb_reach(level)).text,
			     ceil(100 * doubt / step->knee)),
		"cycles", with_margin(least, cycles, margin), "ns",
		with_margin(least, to_ns(&sweep->series, cycles), to_ns(&sweep->series, margin)),
		"cpuid", stated_entries(sweep, level));
}

static uint64_t range_of(const struct tlb_point *point)
{
	return point->stride * point->count;
}

/* The widest walk, and the narrowest range: between them the sweep could see. */
static const struct tlb_point *extent(const struct tlb_series *series, uint64_t *least_range)
{
	const struct tlb_point *widest = series->points;

	*least_range = UINT64_MAX;
	for (const struct tlb_point *p = series->points; p < series->points + series->count; p++) {
		if (range_of(p) > range_of(widest))
			widest = p;
		if (range_of(p) < *least_range)
			*least_range = range_of(p);
	}
	return widest;
}

/* The longest walk known to fit. A rise at the very end is too short to be found as a step. */
static const struct tlb_point *last_fitting(const struct tlb_series *series,
					    const struct tlb_point *widest)
{
	const struct tlb_point *fitting = widest;

	for (size_t first = 0, run; first < series->count; first += run) {
		const struct tlb_point *last;

		run = tlb_series_run(series, first);
		last = &series->points[first + run - 1];
		if (tlb_run_ends_rising(&series->points[first], run) &&
		    2 * range_of(last) > range_of(widest) && range_of(last - 1) < range_of(fitting))
			fitting = last - 1;
	}
	return fitting;
}

static void say(struct table *table, json_t *text)
{
	table_row(table, json_pack("{so}", "text", text));
}

static void report_limits(struct result *result, const struct tlb_sweep *sweep, const char *name,
			  struct table *sweeps)
{
	const struct tlb_findings *findings = &sweep->findings;
	const struct tlb_series *series = &sweep->series;
	struct table *table = result_table(result, NULL, findings->level_count ? NULL : name);
	uint64_t least;
	const struct tlb_point *widest = extent(series, &least);
	const struct tlb_point *fitting = last_fitting(series, widest);
	uint64_t most = range_of(widest);
	const char *verdict = findings->level_count ? "no other step found" : "no step found";
	char line[96];

	if (findings->doubt_count)
		verdict = findings->level_count ? "no other level found" : "no level found";
	snprintf(line, sizeof(line), "From %s to %s, %s.", units_bytes(least).text,
		 units_bytes(most).text, verdict);
	table_column(table, "text", line, UNIT_NONE);
	if (findings->doubt_count)
		say(table, json_string("The steps below may or may not be levels."));
	else /* Small entries run out by count, however far apart the addresses are. */
		say(table,
		    json_sprintf(
			    "Any wider level's reach is at least %s, or it has %s entries or more.",
			    units_bytes(range_of(fitting)).text, units_count(fitting->count).text));
	if (sweep->stated[0] && sweep->stated[1])
		say(table, json_sprintf("CPUID states %s and %s entries of %s.",
					units_count(sweep->stated[0]).text,
					units_count(sweep->stated[1]).text,
					units_bytes(sweep->stated_bytes).text));

	table_row(sweeps,
		  json_pack("{so so so so so so ss s[oo]}", "device", value_text(series->device),
			    "memory", value_text(series->memory), "clock_mhz",
			    whole(series->clock_mhz), "points", value_count(series->count),
			    "least_range_bytes", value_count(least), "most_range_bytes",
			    value_count(most), "verdict", verdict, "cpuid_entries",
			    whole(sweep->stated[0]), whole(sweep->stated[1])));
}

static void report_doubts(struct result *result, const struct tlb_sweep *sweep, struct table *all)
{
	struct table *screen = result_table(result, NULL, "Other steps");

	table_columns(screen, doubt_columns, ARRAY_SIZE(doubt_columns));
	for (size_t i = 0; i < sweep->findings.doubt_count; i++) {
		const struct tlb_finding *doubt = &sweep->findings.doubts[i];
		json_t *row = json_pack(
			"{so so so so so ss}", "device", value_text(sweep->series.device), "memory",
			value_text(sweep->series.memory), "stride_bytes",
			value_count(doubt->stride), "range_bytes", whole(tlb_reach(doubt)),
			"rise_cycles", hundredths(doubt->step.rise.cycles), "reason",
			reasons[doubt->verdict]);

		table_row(screen, json_incref(row));
		table_row(all, row);
	}
}

void tlb_report(struct tlb_answer *answer)
{
	struct result *result = &answer->result;
	struct table *levels, *doubts, *sweeps;

	/* CSV holds the first table, and a file of sharing times has no levels. */
	if (!answer->sweep_count)
		tlb_report_groups(answer);
	levels = result_table(result, "levels", NULL);
	doubts = result_table(result, "other_steps", NULL);
	sweeps = result_table(result, "sweeps", NULL);
	table_columns(levels, level_columns, ARRAY_SIZE(level_columns));

	for (size_t i = 0; i < answer->sweep_count; i++) {
		const struct tlb_sweep *sweep = answer->sweeps[i];
		struct table *screen;
		char name[256];

		if (!sweep->series.count)
			continue;
		tlb_series_name(&sweep->series, name, sizeof(name));
		screen = result_table(result, NULL, name);
		table_columns(screen, screen_columns,
			      ARRAY_SIZE(screen_columns) - !sweep->stated[0]);
		for (size_t level = 0; level < sweep->findings.level_count; level++) {
			table_row(levels, level_row(sweep, level));
			table_row(screen, screen_row(sweep, level));
		}
		report_limits(result, sweep, name, sweeps);
		report_doubts(result, sweep, doubts);
	}
	if (answer->sweep_count)
		tlb_report_groups(answer);
}
