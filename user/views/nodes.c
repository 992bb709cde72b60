// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The view "nodes": samples by node, CPU and program, and the threads that changed node. */
#include "base/array.h"
#include "views/matrix.h"
#include "views/ranking.h"

#define MOST_CPUS 16

struct traveller {
	const struct thread *thread;
	unsigned int node;
	uint64_t changes;
};

struct nodes {
	struct keyed cells, programs, travellers;
	struct tally memory[NODE_NO_ACCESS + 1];
	uint64_t from_cpus[NODE_NO_ACCESS + 1];
};

static int add(void *state, const struct access *access)
{
	unsigned int cpu = MIN(access->sample.cpu, CPU_UNKNOWN), node = access->cpu_node;
	struct nodes *nodes = state;
	struct cell *cell =
		keyed_get(&nodes->cells, (uint64_t)cpu << 32 | node << 16 | access->memory_node,
			  sizeof(*cell));
	struct traveller *traveller =
		keyed_get(&nodes->travellers, access->thread->index, sizeof(*traveller));

	if (!cell || !traveller ||
	    !slices_add(&nodes->programs, access->thread->process, NULL, access))
		return error_nomem();
	*cell = (struct cell){ cpu, node, access->memory_node, cell->samples + 1 };
	*traveller = (struct traveller){ access->thread, node,
					 traveller->changes +
						 (traveller->thread && traveller->node != node) };
	tally_add(&nodes->memory[access->memory_node], access);
	nodes->from_cpus[node]++;
	return 0;
}

static void add_nodes(const struct nodes *nodes, const struct report *report, struct result *result)
{
	struct table *table = result_table(result, report->key, "Samples, by the node of the page");

	table_column(table, "name", "Memory", UNIT_NONE);
	table_column(table, "node", NULL, UNIT_NONE);
	ranking_columns(table, report);
	table_column(table, "cpu_samples", "From its CPUs", UNIT_COUNT);
	for (unsigned int node = 0; node <= NODE_NO_ACCESS; node++) {
		json_t *row;

		if (!nodes->memory[node].samples && !nodes->from_cpus[node])
			continue;
		row = json_pack("{s:s, s:o, s:o}", "name", node_title(node).text, "node",
				node < NODE_LIMIT ? value_count(node) : json_null(), "cpu_samples",
				value_count(nodes->from_cpus[node]));
		table_row(table, row_join(row, ranking_row(&nodes->memory[node], report)));
	}
}

static int by_place(const void *a, const void *b)
{
	const struct cell *first = a, *second = b;

	return (int)first->cpu - (int)second->cpu ?:
		       (int)first->memory_node - (int)second->memory_node;
}

static int add_matrix(const struct keyed *from, bool all, struct result *result)
{
	struct cell *cells = calloc(from->count + 1, sizeof(*cells));
	json_t *both = json_object();
	int err;

	for (size_t i = 0; cells && i < from->count; i++)
		cells[i] = *(const struct cell *)from->items[i];
	if (cells)
		qsort(cells, from->count, sizeof(*cells), by_place);
	err = cells ? matrix_json(both, cells, from->count) : error_nomem();
	err = err   ?:
		      matrix_table(result, "CPU by memory node", cells, from->count,
				   all ? SIZE_MAX : MOST_CPUS);
	result_fact(result, "cpus", NULL, UNIT_NONE, json_incref(json_object_get(both, "cpus")));
	result_fact(result, "matrix", NULL, UNIT_NONE,
		    json_incref(json_object_get(both, "matrix")));
	json_decref(both);
	free(cells);
	return err;
}

/* Processes of one name are one program. */
static const void *subject_program(const struct slice *slice, void *context)
{
	const struct process *process = slice->what;
	struct stream *stream = context;

	return keyed_text(&stream->code.texts, process->name);
}

static json_t *describe_program(const struct group *group, const struct report *report UNUSED)
{
	return json_pack("{s:o}", "name", value_text(group->subject));
}

static int by_changes(const void *a, const void *b)
{
	const struct traveller *first = *(struct traveller *const *)a,
			       *second = *(struct traveller *const *)b;

	return (first->changes < second->changes) - (first->changes > second->changes);
}

static void add_changes(struct keyed *travellers, const struct report *report,
			struct result *result)
{
	static const struct column columns[] = {
		{ "name", "Thread", UNIT_NONE },
		{ "tid", "TID", UNIT_NONE },
		{ "pid", "PID", UNIT_NONE },
		{ "changes", "Node changes", UNIT_COUNT },
	};
	struct table *table = result_table(result, "node_changes", "Threads that changed node");

	table_columns(table, columns, ARRAY_SIZE(columns));
	if (travellers->count)
		qsort(travellers->items, travellers->count, sizeof(*travellers->items), by_changes);
	for (size_t i = 0; i < MIN(travellers->count, report->limit); i++) {
		const struct traveller *traveller = travellers->items[i];
		const struct thread *thread = traveller->thread;

		if (traveller->changes)
			table_row(table, json_pack("{s:o, s:i, s:i, s:o}", "name",
						   value_text(thread->name), "tid", thread->tid,
						   "pid", thread->pid, "changes",
						   value_count(traveller->changes)));
	}
}

static int finish(void *state, const struct report *report, struct result *result)
{
	static const struct column column = { "name", "Program", UNIT_NONE };
	static const struct ranking programs = {
		"programs", "Programs", "programs", &column, 1, describe_program, false,
	};
	struct nodes *nodes = state;
	int err;

	add_nodes(nodes, report, result);
	err = add_matrix(&nodes->cells, report->options->all, result);
	err = err ?: ranking_of(&programs, &nodes->programs, subject_program, report, result);
	add_changes(&nodes->travellers, report, result);
	return err;
}

static void release(void *state)
{
	struct nodes *nodes = state;

	keyed_free(&nodes->cells);
	keyed_free(&nodes->programs);
	keyed_free(&nodes->travellers);
}

const struct view nodes_view = {
	.name = "nodes",
	.needs = TELLS_CPU,
	.state_size = sizeof(struct nodes),
	.add = add,
	.finish = finish,
	.free = release,
};
