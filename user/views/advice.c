// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The view "advice": from symptoms to remedies. docs/memory-profiling.md states the rules. */
#include <inttypes.h>
#include <stdarg.h>

#include "base/array.h"
#include "base/units.h"
#include "views/objects.h"
#include "views/symptoms.h"

#define LEAST_SAMPLES 20
#define LEAST_PAIRS 10
#define TEXT_WIDTH 64

struct remedy {
	const char *key, *title, *fix;
};

static const struct remedy
	pin = { "pin", "Pin",
		"Keep the thread on the node that holds its data: pthread_setaffinity_np, numactl --cpunodebind or OMP_PROC_BIND." },
	first_touch = { "first-touch", "First touch",
			"Initialise it in parallel, each part by the thread that will use it: a page goes to the node that touches it first." },
	interleave = { "interleave", "Interleave",
		       "Spread its pages over the nodes, so that one does not serve them all: numa_alloc_interleaved or numactl --interleave." },
	replicate = { "replicate", "Replicate",
		      "Give each node a copy of its own, with numa_alloc_onnode, and let each thread read its node's." },
	pad = { "pad", "Pad",
		"Give each thread's data a cache line of its own, with alignas(64), or keep it in a local variable." },
	huge_pages = {
		"huge-pages", "Huge pages",
		"Align it to 2 MiB and call madvise(MADV_HUGEPAGE) before the first touch, or set GLIBC_TUNABLES=glibc.malloc.hugetlb=1."
	};

struct finding {
	const struct remedy *remedy;
	const struct symptoms *symptoms;
	struct cost cost;
	char evidence[256];
};

struct findings {
	const struct examination *examination;
	struct finding *items;
	size_t count;
};

static double percent(double part, double whole)
{
	return 100 * part / whole;
}

/* A store has no latency, so many samples will do in place of many cycles. */
static bool matters(struct cost cost, struct cost total)
{
	double of_samples = percent(cost.samples, total.samples);

	return cost.samples >= LEAST_SAMPLES &&
	       (of_samples >= 5 || (of_samples >= 0.2 && percent(cost.cycles, total.cycles) >= 5));
}

PRINTF(5, 6)
static int find(struct findings *findings, const struct remedy *remedy,
		const struct symptoms *symptoms, struct cost cost, const char *fmt, ...)
{
	struct finding finding = { remedy, symptoms, .cost = cost };
	va_list args;

	if (!matters(cost, findings->examination->total))
		return 0;
	va_start(args, fmt);
	vsnprintf(finding.evidence, sizeof(finding.evidence), fmt, args);
	va_end(args);
	return array_append(findings->items, findings->count, finding);
}

static bool lies_on_one_node(const struct symptoms *symptoms)
{
	for (size_t i = 0; i < NODE_SLOTS; i++)
		if (percent(symptoms->on_node[i], symptoms->to_memory) >= 80)
			return true;
	return false;
}

/* NULL if the pages lie as well as they can. */
static const struct remedy *numa_remedy(const struct symptoms *symptoms, const char **why)
{
	uint64_t remote = symptoms->remote.samples;

	if (symptoms->pairs >= LEAST_PAIRS &&
	    percent(symptoms->pairs_of_one_node, symptoms->pairs) < 75 && symptoms->in_common) {
		*why = "Several nodes use the same pages, and hardly write to them.";
		if (percent(symptoms->stores_in_common, symptoms->in_common) < 1)
			return &replicate;
		*why = "Several nodes read and write the same pages, which lie on one node.";
		return lies_on_one_node(symptoms) ? &interleave : NULL;
	}
	*why = "Their thread had been on the data's node, and has moved away.";
	if (symptoms->moved * 2 > remote)
		return &pin;
	*why = "Each part is used from one node, but another thread set it up.";
	if (symptoms->foreign * 2 > remote)
		return &first_touch;
	*why = "The thread that set it up uses it, but from another node than it lies on.";
	return &pin;
}

static int diagnose(struct findings *findings, const struct symptoms *symptoms)
{
	double remote = percent(symptoms->remote.samples, symptoms->to_memory);
	double walks = percent(symptoms->walks.samples, symptoms->on_small_pages);
	const char *why;
	const struct remedy *remedy = numa_remedy(symptoms, &why);
	int err = 0;

	if (remote >= 20 && remedy)
		err = find(findings, remedy, symptoms, symptoms->remote,
			   "%.0f%% of its %s samples that reached memory were remote. %s", remote,
			   units_count(symptoms->to_memory).text, why);
	if (!err && symptoms->false_lines)
		err = find(
			findings, &pad, symptoms, symptoms->false_sharing,
			"%s samples found their cache line taken by a thread that uses other bytes "
			"of it. Such lines: %s; the worst is at 0x%" PRIx64 ".",
			units_count(symptoms->false_sharing.samples).text,
			units_count(symptoms->false_lines).text, symptoms->worst_line->address);
	if (!err && walks >= 25)
		err = find(
			findings, &huge_pages, symptoms, symptoms->walks,
			"%.0f%% of its %s samples missed every TLB, and were not seen to lie on huge pages.",
			walks, units_count(symptoms->on_small_pages).text);
	return err;
}

static int by_cost(const void *a, const void *b)
{
	const struct cost *first = &((const struct finding *)a)->cost;
	const struct cost *second = &((const struct finding *)b)->cost;

	if (first->cycles != second->cycles)
		return first->cycles > second->cycles ? -1 : 1;
	return (first->samples < second->samples) - (first->samples > second->samples);
}

static struct location *worst_instruction(const struct finding *finding, const struct keyed *misses)
{
	const struct symptoms *symptoms = finding->symptoms;
	const struct slice *worst = NULL;

	if (finding->remedy == &pad)
		return symptoms->worst_line->busiest->location;
	for (size_t i = 0; i < misses->count; i++) {
		const struct slice *slice = misses->items[i];

		if (slice->who == symptoms->object->site &&
		    (!worst || slice->tally.cycles + slice->tally.samples >
				       worst->tally.cycles + worst->tally.samples))
			worst = slice;
	}
	return worst ? worst->what : NULL;
}

static json_t *describe_use(struct location *location, struct code *code)
{
	const char *line = location ? code_line(code, location) : NULL;
	char text[1024];

	if (!line)
		return json_pack("{s:n, s:n}", "used_at", "used_line");
	snprintf(text, sizeof(text), *line ? "%.700s (%.255s)" : "%.700s%s",
		 symbol_name(location_function(location)), short_path(line));
	return json_pack("{s:o, s:o}", "used_at", value_text(text), "used_line", value_line(line));
}

static json_t *make_row(const struct finding *finding, const struct examination *examination,
			const struct report *report)
{
	const struct object *object = finding->symptoms->object;
	json_t *row = json_pack(
		"{s:s, s:s, s:o, s:o, s:o, s:o, s:s, s:s}", "remedy", finding->remedy->key, "title",
		finding->remedy->title, "id", value_count(object->id), "samples",
		value_count(finding->cost.samples), "miss_cycles",
		value_if(report, TELLS_LATENCY, finding->cost.cycles), "cycles_percent",
		value_percent(finding->cost.cycles, examination->total.cycles), "evidence",
		finding->evidence, "fix", finding->remedy->fix);

	row = row_join(row, site_row(object->site));
	return row_join(row, describe_use(worst_instruction(finding, &examination->misses),
					  &report->stream->code));
}

/* As rows of whole words, so that a file or a pipe gets short lines too. */
static void add_paragraph(struct table *table, const char *label, const char *text)
{
	for (; text && *text; label = "") {
		size_t length = strlen(text);
		const char *space = length > TEXT_WIDTH ? memrchr(text, ' ', TEXT_WIDTH + 1) : NULL;

		length = space ? (size_t)(space - text) : length;
		table_row(table, json_pack("{s:s, s:s%}", "label", label, "text", text, length));
		text += length + !!space;
	}
}

static const char *text_of(const json_t *row, const char *key)
{
	return json_string_value(json_object_get(row, key));
}

static void show(const struct finding *finding, size_t rank, const json_t *row,
		 struct result *result)
{
	const json_t *share = json_object_get(row, "cycles_percent");
	struct table *table = result_table(result, NULL, NULL);
	char text[96];

	snprintf(text, sizeof(text), "%zu. %s", rank, finding->remedy->title);
	table_column(table, "label", text, UNIT_NONE);
	table_column(table, "text", text_of(row, "name"), UNIT_NONE);
	snprintf(text, sizeof(text), "%s miss cycles, %.0f%% of all",
		 units_count(finding->cost.cycles).text, json_number_value(share));
	add_paragraph(table, "   Cost", finding->cost.cycles ? text : NULL);
	add_paragraph(table, "   Evidence", finding->evidence);
	add_paragraph(table, "   Used at", text_of(row, "used_at"));
	add_paragraph(table, "   Remedy", finding->remedy->fix);
}

static int finish(void *state, const struct report *report, struct result *result)
{
	static const struct column columns[] = {
		{ .key = "remedy" },
		{ .key = "name" },
		{ .key = "line" },
		{ .key = "id" },
		{ .key = "samples" },
		{ .key = "miss_cycles" },
		{ .key = "cycles_percent" },
		{ .key = "used_at" },
		{ .key = "used_line" },
		{ .key = "evidence" },
		{ .key = "fix" },
	};
	struct table *table = result_table(result, report->key, NULL);
	struct examination *examination = state;
	struct findings findings = { .examination = examination };
	size_t shown;
	int err = 0;

	symptoms_finish(examination);
	for (size_t i = 0; i < examination->sites.count && !err; i++)
		err = diagnose(&findings, examination->sites.items[i]);
	if (findings.count)
		qsort(findings.items, findings.count, sizeof(*findings.items), by_cost);
	result_fact(result, "findings", "Findings", UNIT_COUNT, value_count(findings.count));
	table_columns(table, columns, ARRAY_SIZE(columns));
	shown = report_shown(report, result, findings.count, "findings");
	for (size_t i = 0; i < MIN(shown, findings.count); i++) {
		json_t *row = make_row(&findings.items[i], examination, report);

		show(&findings.items[i], i + 1, row, result);
		table_row(table, row);
	}
	if (examination->total.samples < 10 * LEAST_SAMPLES)
		result_note(
			result,
			"advice needs more samples: record for longer, or with a shorter --period");
	free(findings.items);
	return err;
}

const struct view advice_view = {
	.name = "advice",
	.resolve = RESOLVE_CODE | RESOLVE_OBJECTS,
	.needs = TELLS_ADDRESS | TELLS_LEVEL | TELLS_OPERATION,
	.state_size = sizeof(struct examination),
	.add = symptoms_add,
	.finish = finish,
	.free = symptoms_free,
};
