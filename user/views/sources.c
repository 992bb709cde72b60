// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The view "sources": what served the accesses. */
#include "views/ranking.h"

struct sources {
	struct tally levels[LEVELS];
	uint64_t timed[LEVELS], in_kernel[LEVELS];
};

static int add(void *state, const struct access *access)
{
	struct sources *sources = state;

	tally_add(&sources->levels[access->kind.level], access);
	sources->timed[access->kind.level] += !!access->sample.latency;
	sources->in_kernel[access->kind.level] += access->in_kernel;
	return 0;
}

static int finish(void *state, const struct report *report, struct result *result)
{
	static const struct column columns[] = {
		{ "mean_latency", "Mean", UNIT_COUNT },
		{ .key = "loads" },
		{ .key = "stores" },
		{ .key = "contended" },
		{ .key = "kernel" },
		{ "name", "Source", UNIT_NONE },
		{ .key = "description" },
	};
	struct table *table =
		result_table(result, report->key,
			     report->stream->fetches ? "Fetches, by what served them" :
						       "Accesses, by what served them");
	const struct sources *sources = state;

	ranking_columns(table, report);
	table_columns(table, columns, ARRAY_SIZE(columns));
	for (enum level level = 0; level < LEVELS; level++) {
		const struct tally *tally = &sources->levels[level];
		json_t *row;

		if (!tally->samples)
			continue;
		row = json_pack("{s:s, s:s, s:o, s:o, s:o, s:o, s:o}", "name", level_key(level),
				"description", level_name(level), "mean_latency",
				value_real((double)tally->cycles / (double)sources->timed[level]),
				"loads", value_if(report, TELLS_OPERATION, tally->loads), "stores",
				value_if(report, TELLS_OPERATION, tally->stores), "contended",
				value_count(tally->contended), "kernel",
				value_count(sources->in_kernel[level]));
		table_row(table, row_join(row, ranking_row(tally, report)));
	}
	return 0;
}

const struct view sources_view = {
	.name = "sources",
	.needs = TELLS_LEVEL,
	.state_size = sizeof(struct sources),
	.add = add,
	.finish = finish,
};
