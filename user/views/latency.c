// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The view "latency": a histogram of the samples that have one. */
#include <inttypes.h>
#include <math.h>

#include "views/ranking.h"

/* IBS counts in 16 bits. Longer ones share the last bin. */
#define LONGEST 65535
#define BAR "########################################"

struct latencies {
	uint64_t counts[LONGEST + 1];
	struct tally all;
};

static int add(void *state, const struct access *access)
{
	struct latencies *latencies = state;

	latencies->counts[MIN(access->sample.latency, LONGEST)]++;
	tally_add(&latencies->all, access);
	return 0;
}

/* Two bins to each doubling: 16, 24, 32, 48... */
static uint64_t bin_end(uint64_t start)
{
	return start < 8 ? 8 : start + BIT(62 - __builtin_clzll(start));
}

static uint64_t count_from(const struct latencies *latencies, uint64_t start, uint64_t end)
{
	uint64_t count = 0;

	while (start < end)
		count += latencies->counts[start++];
	return count;
}

static json_t *quantile(const struct latencies *latencies, uint64_t timed, unsigned int percent)
{
	uint64_t seen = 0;

	for (uint64_t cycles = 1; timed && cycles < LONGEST; cycles++) {
		seen += latencies->counts[cycles];
		if (seen * 100 >= timed * percent)
			return value_count(cycles);
	}
	return json_null();
}

static void add_facts(const struct latencies *latencies, uint64_t timed, struct result *result)
{
	double count = (double)timed, mean = (double)latencies->all.cycles / count;
	double variance = fmax(0, latencies->all.squares - count * mean * mean) / (count - 1);

	result_fact(result, "timed", "With a latency", UNIT_COUNT, value_count(timed));
	result_fact(result, "mean", "Mean cycles", UNIT_COUNT, value_real(mean));
	result_fact(result, "stddev", "Deviation", UNIT_COUNT,
		    timed > 1 ? value_real(sqrt(variance)) : json_null());
	result_fact(result, "p50", "Median", UNIT_COUNT, quantile(latencies, timed, 50));
	result_fact(result, "p90", "90% within", UNIT_COUNT, quantile(latencies, timed, 90));
	result_fact(result, "p99", "99% within", UNIT_COUNT, quantile(latencies, timed, 99));
}

static int finish(void *state, const struct report *report, struct result *result)
{
	static const struct column columns[] = {
		{ "name", "Cycles", UNIT_NONE },
		{ .key = "from" },
		{ .key = "to" },
		{ "samples", "Samples", UNIT_COUNT },
		{ "share_percent", "Share", UNIT_PERCENT },
		{ "share_error", "+/-", UNIT_PERCENT },
		{ "bar", "", UNIT_NONE },
	};
	struct table *table = result_table(result, report->key, "Latency");
	const struct latencies *latencies = state;
	uint64_t timed = latencies->all.samples - latencies->counts[0], seen = 0;

	if (!report->brief)
		add_facts(latencies, timed, result);
	table_columns(table, columns, ARRAY_SIZE(columns));
	for (uint64_t start = 1; seen < timed; start = bin_end(start)) {
		uint64_t last = bin_end(start) - 1, count = count_from(latencies, start, last + 1);

		seen += count;
		if (!seen)
			continue;
		table_row(table,
			  json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:s%}", "name",
				    last < LONGEST ?
					    json_sprintf("%" PRIu64 "-%" PRIu64, start, last) :
					    json_sprintf("%" PRIu64 " or more", start),
				    "from", value_count(start), "to",
				    last < LONGEST ? value_count(last) : json_null(), "samples",
				    value_count(count), "share_percent",
				    value_percent(count, timed), "share_error",
				    value_share_error(report, count, timed), "bar", BAR,
				    (size_t)howmany(count * strlen(BAR), timed)));
	}
	return 0;
}

const struct view latency_view = {
	.name = "latency",
	.needs = TELLS_LATENCY,
	.state_size = sizeof(struct latencies),
	.add = add,
	.finish = finish,
};
