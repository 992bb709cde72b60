// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The view "tlb": hits and walks, page sizes, and whose the walks are. */
#include "base/units.h"
#include "views/objects.h"

#define SIZES 64

struct translations {
	uint64_t outcomes[TLB_OUTCOMES], refill_cycles[TLB_OUTCOMES];
	struct tally sizes[SIZES];     /* by the logarithm; 0 is unknown */
	struct keyed sites, functions; /* of the walks */
};

static int add(void *state, const struct access *access)
{
	struct translations *seen = state;

	if (!access->kind.tlb)
		return 0;
	seen->outcomes[access->kind.tlb]++;
	seen->refill_cycles[access->kind.tlb] += access->tlb_cycles;
	tally_add(&seen->sizes[63 - __builtin_clzll(access->sample.page_size | 1)], access);
	if (access->kind.tlb != TLB_WALK)
		return 0;
	if (access->object && !slices_add(&seen->sites, NULL, access->object->site, access))
		return error_nomem();
	return functions_view.add(&seen->functions, access);
}

static json_t *share_row(const char *name, uint64_t samples, uint64_t total,
			 const struct report *report)
{
	return json_pack("{s:s, s:o, s:o, s:o}", "name", name, "samples", value_count(samples),
			 "share_percent", value_percent(samples, total), "share_error",
			 value_share_error(report, samples, total));
}

static struct table *share_table(struct result *result, const char *key, const char *title)
{
	struct table *table = result_table(result, key, NULL);

	table_column(table, "name", title, UNIT_NONE);
	table_column(table, "samples", "Samples", UNIT_COUNT);
	table_column(table, "share_percent", "Share", UNIT_PERCENT);
	table_column(table, "share_error", "+/-", UNIT_PERCENT);
	return table;
}

static void add_outcomes(const struct translations *seen, uint64_t total,
			 const struct report *report, struct result *result)
{
	static const char *const names[] = { [TLB_HIT] = "Hit",
					     [TLB_L1_HIT] = "L1 hit",
					     [TLB_L2_HIT] = "L2 hit",
					     [TLB_WALK] = "Walk" };
	struct table *table = share_table(result, report->key,
					  report->stream->fetches ? "Instruction TLB" : "Data TLB");

	table_column(table, "refill_cycles", "Refill cycles", UNIT_COUNT);
	for (enum tlb_outcome outcome = TLB_HIT; outcome < TLB_OUTCOMES; outcome++) {
		uint64_t cycles = seen->refill_cycles[outcome];

		if (seen->outcomes[outcome] || outcome == TLB_WALK)
			table_row(table,
				  row_join(share_row(names[outcome], seen->outcomes[outcome], total,
						     report),
					   json_pack("{s:o}", "refill_cycles",
						     cycles ? value_count(cycles) : json_null())));
	}
}

static void add_sizes(const struct translations *seen, uint64_t total, const struct report *report,
		      struct result *result)
{
	struct table *table = share_table(result, "page_sizes", "Page size");

	table_column(table, "walk_percent", "Walks", UNIT_PERCENT);
	for (unsigned int shift = 0; shift < SIZES; shift++) {
		const struct tally *tally = &seen->sizes[shift];

		if (!tally->samples)
			continue;
		table_row(table,
			  row_join(share_row(shift ? units_bytes(BIT(shift)).text : "Unknown",
					     tally->samples, total, report),
				   json_pack("{s:o, s:o}", "bytes",
					     shift ? value_count(BIT(shift)) : json_null(),
					     "walk_percent",
					     value_percent(tally->walks, tally->samples))));
	}
}

static json_t *describe_site(const struct group *group, const struct report *report UNUSED)
{
	return site_row(group->subject);
}

static json_t *describe_function(const struct group *group, const struct report *report UNUSED)
{
	return json_pack("{s:o}", "name", value_function(group->slices->what));
}

static int finish(void *state, const struct report *report, struct result *result)
{
	static const struct column site = { "name", "Site", UNIT_NONE },
				   function = { "name", "Function", UNIT_NONE };
	static const struct ranking sites = { "sites", "Walks, by object", "sites", &site,
					      1,       describe_site,	   false },
				    functions = { "functions", "Walks, by function",
						  "functions", &function,
						  1,	       describe_function,
						  false };
	struct translations *seen = state;
	uint64_t total = 0;

	for (size_t i = 0; i < TLB_OUTCOMES; i++)
		total += seen->outcomes[i];
	add_outcomes(seen, total, report, result);
	add_sizes(seen, total, report, result);
	return ranking_of(&sites, &seen->sites, subject_who, report, result) ?:
		       ranking_of(&functions, &seen->functions, subject_what, report, result);
}

static void release(void *state)
{
	struct translations *seen = state;

	keyed_free(&seen->sites);
	keyed_free(&seen->functions);
}

const struct view tlb_view = {
	.name = "tlb",
	.resolve = RESOLVE_CODE | RESOLVE_OBJECTS,
	.needs = TELLS_TLB,
	.state_size = sizeof(struct translations),
	.add = add,
	.finish = finish,
	.free = release,
};
