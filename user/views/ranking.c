// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <inttypes.h>

#include "stats/summary.h"
#include "views/matrix.h"
#include "views/ranking.h"

#define MOST_NODES_SHOWN 4

json_t *value_percent(double part, double whole)
{
	return whole ? value_real(100 * part / whole) : json_null();
}

json_t *value_share_error(const struct report *report, uint64_t part, uint64_t whole)
{
	if (!whole)
		return json_null();
	return value_real(report->stream->is_census ? 0 : 100 * stats_share_error(part, whole));
}

json_t *value_if(const struct report *report, enum tells needs, uint64_t count)
{
	return report->stream->tells & needs ? value_count(count) : json_null();
}

json_t *value_thread(const struct thread *thread)
{
	char text[TASK_NAME_SIZE + 16];

	if (!thread)
		return json_null();
	snprintf(text, sizeof(text), "%s/%" PRId32, thread->name, thread->tid);
	return value_text(text);
}

json_t *value_address(uint64_t address)
{
	return json_sprintf("0x%" PRIx64, address);
}

json_t *value_line(const char *line)
{
	return value_text(line && *line ? line : NULL);
}

json_t *value_function(struct symbol *function)
{
	return value_text(symbol_name(function));
}

json_t *row_join(json_t *row, json_t *more)
{
	if (!json_object_update_new(row, more))
		return row;
	json_decref(row);
	return NULL;
}

void ranking_columns(struct table *table, const struct report *report)
{
	unsigned int tells = report->stream->tells;

	table_column(table, "samples", "Samples", UNIT_COUNT);
	table_column(table, "share_percent", "Share", UNIT_PERCENT);
	table_column(table, "share_error", report->stream->is_census ? NULL : "+/-", UNIT_PERCENT);
	table_column(table, "miss_cycles", tells & TELLS_LATENCY ? "Miss cycles" : NULL,
		     UNIT_COUNT);
	table_column(table, "local_percent", tells & TELLS_NODES ? "Local" : NULL, UNIT_PERCENT);
	table_column(table, "local_error", NULL, UNIT_PERCENT);
	table_column(table, "local", NULL, UNIT_COUNT);
	table_column(table, "remote", NULL, UNIT_COUNT);
}

json_t *ranking_row(const struct tally *tally, const struct report *report)
{
	uint64_t placed = tally->local + tally->remote, total = report->stream->samples;

	return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "samples",
			 value_count(tally->samples), "share_percent",
			 value_percent(tally->samples, total), "share_error",
			 value_share_error(report, tally->samples, total), "miss_cycles",
			 value_if(report, TELLS_LATENCY, tally->cycles), "local_percent",
			 value_percent(tally->local, placed), "local_error",
			 value_share_error(report, tally->local, placed), "local",
			 value_if(report, TELLS_NODES, tally->local), "remote",
			 value_if(report, TELLS_NODES, tally->remote));
}

static struct units_text node_key(unsigned int node)
{
	struct units_text key;

	snprintf(key.text, sizeof(key.text), "node_%u", node);
	return key;
}

static json_t *split_by_node(const struct group *group, const struct cpulist *nodes)
{
	uint64_t samples[NODE_NO_ACCESS + 1];
	json_t *split = json_object();

	cpulist_for_each(node, nodes)
		samples[node] = 0;
	for (const struct slice *slice = group->slices; slice; slice = slice->next)
		if (cpulist_has(nodes, slice->node))
			samples[slice->node] += slice->tally.samples;
	cpulist_for_each(node, nodes)
		json_object_set_new(split, node_key(node).text, value_count(samples[node]));
	return split;
}

static void add_node_table(const struct ranking *ranking, const struct table *from,
			   const struct cpulist *nodes, struct result *result)
{
	struct table *table = result_table(result, NULL, "Samples, by the node of the page");
	json_t *row;
	size_t i;

	cpulist_for_each(node, nodes)
		table_column(table, node_key(node).text, node_title(node).text, UNIT_COUNT);
	table_columns(table, &ranking->columns[ranking->column_count - 1], 1);
	json_array_foreach(from->rows, i, row)
		table_row(table, json_incref(row));
}

static void find_nodes(const struct keyed *groups, struct cpulist *nodes)
{
	for (size_t i = 0; i < groups->count; i++) {
		const struct group *group = groups->items[i];

		for (const struct slice *slice = group->slices; slice; slice = slice->next)
			if (slice->node < NODE_LIMIT)
				cpulist_add(nodes, slice->node);
	}
}

int ranking_add(const struct ranking *ranking, const struct keyed *groups,
		const struct report *report, struct result *result, struct table **made)
{
	struct table *table = result_table(result, ranking->key ?: report->key, ranking->title);
	size_t shown = report_shown(report, result, groups->count, ranking->plural);
	struct cpulist nodes = {};

	if (!table)
		return error_nomem();
	find_nodes(groups, &nodes);
	ranking_columns(table, report);
	cpulist_for_each(node, &nodes)
		table_column(table, node_key(node).text, NULL, UNIT_COUNT);
	table_columns(table, ranking->columns, ranking->column_count);
	for (size_t i = 0; i < shown; i++) {
		const struct group *group = groups->items[i];
		json_t *row = row_join(ranking->describe(group, report),
				       ranking_row(&group->tally, report));

		table_row(table, row_join(row, split_by_node(group, &nodes)));
		if (group->tally.remote * 3 > group->tally.local * 2)
			table_tone(table, "local_percent", TONE_BAD);
	}
	if (ranking->shows_nodes && !report->brief && cpulist_count(&nodes) > 1 &&
	    (cpulist_count(&nodes) <= MOST_NODES_SHOWN || report->options->all))
		add_node_table(ranking, table, &nodes, result);
	if (made)
		*made = table;
	return 0;
}

int ranking_of(const struct ranking *ranking, const struct keyed *slices, subject_of *subject,
	       const struct report *report, struct result *result)
{
	struct keyed groups = {};
	int err =
		groups_build(&groups, slices, subject, report->stream, report->options->by_cycles);

	err = err ?: ranking_add(ranking, &groups, report, result, NULL);
	keyed_free(&groups);
	return err;
}
