// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Two recordings side by side: in all, by allocation site and by function. */
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "views/ranking.h"

#define Z95 1.96

enum side {
	BEFORE,
	AFTER,
	SIDES
};

/* One recording. */
struct half {
	struct stream_options options;
	struct report report;
	struct keyed sites, functions;
	struct tally total;
};

struct pair {
	const char *name;
	const char *function; /* of a site that is a call */
	struct tally sides[SIDES];
};

static int add(void *context, const struct access *access)
{
	struct half *half = context;

	tally_add(&half->total, access);
	if (access->object && !slices_add(&half->sites, NULL, access->object->site, access))
		return error_nomem();
	return functions_view.add(&half->functions, access);
}

static int read_half(struct half *half, const struct report_options *options, enum side side,
		     struct result *result)
{
	int err;

	half->options = options->stream;
	half->options.paths += side;
	half->options.path_count = 1;
	half->report = (struct report){ options, stream_open(&half->options),
					.limit = options->top ?: SIZE_MAX };
	if (!half->report.stream)
		return error_nomem();
	err = stream_run(half->report.stream, RESOLVE_CODE | RESOLVE_OBJECTS, add, half, result);
	report_note_symbols(half->report.stream, result);
	return err;
}

/* The two were resolved apart, so only their texts can be compared. */
static int pair_up(struct keyed *pairs, struct keyed *texts, const struct keyed *slices,
		   enum side side, bool are_sites)
{
	for (size_t i = 0; i < slices->count; i++) {
		const struct slice *slice = slices->items[i];
		const struct site *site = are_sites ? slice->who : NULL;
		const char *name = keyed_text(texts, site ? site->name : symbol_name(slice->what));
		struct pair *pair = name ? keyed_get(pairs, (uintptr_t)name, sizeof(*pair)) : NULL;

		if (!pair)
			return error_nomem();
		pair->name = name;
		if (site && site->function)
			pair->function = keyed_text(texts, site->function);
		tally_merge(&pair->sides[side], &slice->tally);
	}
	return 0;
}

struct strays {
	struct pair *last[SIDES];
	size_t count[SIDES];
};

/* An edit shifts lines: a function's only site without a partner is that of the other side. */
static int join_strays(const struct keyed *pairs)
{
	struct keyed by_function = {};
	int err = 0;

	for (size_t i = 0; i < pairs->count && !err; i++) {
		struct pair *pair = pairs->items[i];
		enum side side = pair->sides[BEFORE].samples ? BEFORE : AFTER;
		struct strays *strays;

		if (!pair->function || pair->sides[!side].samples)
			continue;
		strays = keyed_get(&by_function, (uintptr_t)pair->function, sizeof(*strays));
		if (strays) {
			strays->last[side] = pair;
			strays->count[side]++;
		}
		err = strays ? 0 : error_nomem();
	}
	for (size_t i = 0; i < by_function.count; i++) {
		const struct strays *strays = by_function.items[i];

		if (strays->count[BEFORE] != 1 || strays->count[AFTER] != 1)
			continue;
		strays->last[AFTER]->sides[BEFORE] = strays->last[BEFORE]->sides[BEFORE];
		*strays->last[BEFORE] = (struct pair){};
	}
	keyed_free(&by_function);
	return err;
}

static double change_of(const struct pair *pair, bool in_cycles)
{
	const struct tally *sides = pair->sides;

	return in_cycles ? (double)sides[AFTER].cycles - (double)sides[BEFORE].cycles :
			   (double)sides[AFTER].samples - (double)sides[BEFORE].samples;
}

static int by_change(const void *a, const void *b)
{
	const struct pair *first = *(struct pair *const *)a, *second = *(struct pair *const *)b;
	double order = fabs(change_of(second, true)) - fabs(change_of(first, true));

	if (!first->name || !second->name)
		return !first->name - !second->name;
	if (order == 0)
		order = fabs(change_of(second, false)) - fabs(change_of(first, false));
	return order == 0 ? strcmp(first->name, second->name) : order > 0 ? 1 : -1;
}

/* Samples come as a Poisson process, so a sum's variance is the sum of the squares. */
static json_t *compare(const struct half *halves, enum tells needs, uint64_t before, uint64_t after,
		       double variance)
{
	const struct stream *first = halves[BEFORE].report.stream,
			    *second = halves[AFTER].report.stream;
	double change = (double)after - (double)before;

	if (needs & ~(first->tells | second->tells))
		return json_pack("{s:n, s:n, s:n, s:n}", "before", "after", "change_percent",
				 "significant");
	return json_pack("{s:o, s:o, s:o, s:b}", "before", value_count(before), "after",
			 value_count(after), "change_percent", value_percent(change, before),
			 "significant",
			 fabs(change) > (first->is_census ? 0 : Z95 * sqrt(variance)));
}

static json_t *compare_counts(const struct half *halves, enum tells needs, uint64_t before,
			      uint64_t after)
{
	return compare(halves, needs, before, after, (double)(before + after));
}

static json_t *compare_cycles(const struct half *halves, const struct tally *a,
			      const struct tally *b)
{
	return compare(halves, TELLS_LATENCY, a->cycles, b->cycles, a->squares + b->squares);
}

static void add_change_columns(struct table *table)
{
	table_column(table, "before", "Before", UNIT_COUNT);
	table_column(table, "after", "After", UNIT_COUNT);
	table_column(table, "change_percent", "Change", UNIT_PERCENT);
	table_column(table, "significant", "Real", UNIT_NONE);
}

static void add_total(struct table *table, const char *name, json_t *row)
{
	table_row(table, row_join(json_pack("{s:s}", "name", name), row));
}

static void add_totals(const struct half *halves, struct table *table)
{
	const struct tally *a = &halves[BEFORE].total, *b = &halves[AFTER].total;

	table_column(table, "name", "In all", UNIT_NONE);
	add_change_columns(table);
	add_total(table, "Samples", compare_counts(halves, 0, a->samples, b->samples));
	add_total(table, "Miss cycles", compare_cycles(halves, a, b));
	add_total(table, "Remote", compare_counts(halves, TELLS_NODES, a->remote, b->remote));
	add_total(table, "Contended",
		  compare_counts(halves, TELLS_LEVEL, a->contended, b->contended));
	add_total(table, "TLB walks", compare_counts(halves, TELLS_TLB, a->walks, b->walks));
}

static bool has_cycles(const struct half *halves)
{
	return (halves[BEFORE].report.stream->tells | halves[AFTER].report.stream->tells) &
	       TELLS_LATENCY;
}

static json_t *pair_row(const struct half *halves, const struct pair *pair)
{
	const struct tally *a = &pair->sides[BEFORE], *b = &pair->sides[AFTER];

	return row_join(json_pack("{s:o, s:o, s:o, s:o, s:o}", "name", value_text(pair->name),
				  "samples_before", value_count(a->samples), "samples",
				  value_count(b->samples), "remote_percent_before",
				  value_percent(a->remote, a->local + a->remote), "remote_percent",
				  value_percent(b->remote, b->local + b->remote)),
			has_cycles(halves) ? compare_cycles(halves, a, b) :
					     compare_counts(halves, 0, a->samples, b->samples));
}

static void add_rows(const struct half *halves, struct keyed *pairs, bool are_sites,
		     struct result *result)
{
	struct table *table = result_table(result, are_sites ? "rows" : "functions",
					   has_cycles(halves) ? "Miss cycles" : "Samples");
	size_t count = 0, shown;

	add_change_columns(table);
	table_column(table, "samples_before", NULL, UNIT_COUNT);
	table_column(table, "samples", NULL, UNIT_COUNT);
	table_column(table, "remote_percent_before", "Remote", UNIT_PERCENT);
	table_column(table, "remote_percent", "now", UNIT_PERCENT);
	table_column(table, "name", are_sites ? "Site" : "Function", UNIT_NONE);
	if (pairs->count)
		qsort(pairs->items, pairs->count, sizeof(*pairs->items), by_change);
	while (count < pairs->count && ((const struct pair *)pairs->items[count])->name)
		count++;
	shown = report_shown(&halves->report, result, count, are_sites ? "sites" : "functions");
	for (size_t i = 0; i < count && i < shown; i++)
		table_row(table, pair_row(halves, pairs->items[i]));
}

static int add_table(const struct half *halves, bool are_sites, struct result *result)
{
	struct keyed pairs = {}, texts = {};
	int err = 0;

	for (enum side side = BEFORE; side < SIDES && !err; side++)
		err = pair_up(&pairs, &texts,
			      are_sites ? &halves[side].sites : &halves[side].functions, side,
			      are_sites);
	err = err ?: join_strays(&pairs);
	if (!err)
		add_rows(halves, &pairs, are_sites, result);
	keyed_free(&pairs);
	keyed_free(&texts);
	return err;
}

static int add_tables(const struct half *halves, struct result *result)
{
	const struct stream *before = halves[BEFORE].report.stream,
			    *after = halves[AFTER].report.stream;

	result_fact(result, "before", "Before", UNIT_NONE, value_text(before->options->paths[0]));
	result_fact(result, "after", "After", UNIT_NONE, value_text(after->options->paths[0]));
	result_fact(result, "sampling", "Sampling", UNIT_NONE, value_text(before->sampling.text));
	result_fact(result, "measure", NULL, UNIT_NONE,
		    value_text(has_cycles(halves) ? "miss_cycles" : "samples"));
	result_note(result, "'Real' means beyond sampling error; it says nothing of how runs vary");
	if (before->has_allocations != after->has_allocations)
		result_note(result, "only one was recorded with --allocs, so their sites differ");
	/* The sites come first, as CSV takes the first table. */
	if (add_table(halves, true, result) || add_table(halves, false, result))
		return -ENOMEM;
	add_totals(halves, result_table(result, "totals", NULL));
	return 0;
}

int report_diff(const struct report_options *options, struct result *result)
{
	struct half halves[SIDES] = {};
	int err = 0;

	for (enum side side = BEFORE; side < SIDES && !err; side++)
		err = read_half(&halves[side], options, side, result);
	err = err ?: stream_compare(halves[BEFORE].report.stream, halves[AFTER].report.stream);
	err = err ?: add_tables(halves, result);
	for (enum side side = BEFORE; side < SIDES; side++) {
		keyed_free(&halves[side].sites);
		keyed_free(&halves[side].functions);
		stream_close(halves[side].report.stream);
	}
	return err;
}
