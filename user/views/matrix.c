// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "base/array.h"
#include "base/units.h"
#include "views/matrix.h"

#define SCREEN_WIDTH 80
#define GAP 2
#define CPU_WIDTH (sizeof("1000 more") - 1)
#define NODE_WIDTH (sizeof("Node") - 1)
#define TITLE_WIDTH (sizeof("No access") - 1)

struct row {
	unsigned int cpu, node;
	unsigned int folded; /* how many CPUs share it, or 0 */
	uint64_t samples;
};

struct matrix {
	struct row *rows;
	size_t row_count;
	struct idmap counts; /* by place() */
	struct cpulist memory_nodes;
};

/* Rows that CPUs share have the numbers after those of the CPUs. */
static uint64_t place(unsigned int cpu, unsigned int memory_node)
{
	return (uint64_t)cpu << 32 | memory_node;
}

static unsigned int shared_row(unsigned int node)
{
	return CPU_UNKNOWN + 1 + node;
}

static json_t *number_below(unsigned int number, unsigned int limit)
{
	return number < limit ? json_integer(number) : json_null();
}

/* Sums the cells of the CPU at *@cell, and moves past them. */
static struct row take_row(const struct cell **cell, const struct cell *end)
{
	struct row row = { .cpu = (*cell)->cpu, .node = (*cell)->cpu_node };

	for (; *cell < end && (*cell)->cpu == row.cpu; ++*cell)
		row.samples += (*cell)->samples;
	return row;
}

int matrix_json(json_t *row, const struct cell *cells, size_t count)
{
	json_t *cpus = json_array(), *matrix = json_array();
	const struct cell *cell, *end = cells + count;
	int failed = 0;

	for (cell = cells; cell < end;) {
		struct row cpu = take_row(&cell, end);

		failed |= json_array_append_new(
			cpus,
			json_pack("{s:o, s:o, s:o}", "cpu", number_below(cpu.cpu, CPU_UNKNOWN),
				  "node", number_below(cpu.node, NODE_LIMIT), "samples",
				  value_count(cpu.samples)));
	}
	for (cell = cells; cell < end; cell++)
		if (cell->memory_node != NODE_NO_ACCESS)
			failed |= json_array_append_new(
				matrix,
				json_pack("{s:o, s:o, s:o}", "cpu",
					  number_below(cell->cpu, CPU_UNKNOWN), "memory_node",
					  number_below(cell->memory_node, NODE_LIMIT), "samples",
					  value_count(cell->samples)));
	failed |= json_object_set_new(row, "cpus", cpus);
	failed |= json_object_set_new(row, "matrix", matrix);
	return failed ? error_nomem() : 0;
}

static int by_samples(const void *a, const void *b)
{
	const struct row *first = a, *second = b;

	if (first->samples != second->samples)
		return first->samples > second->samples ? -1 : 1;
	return (int)first->cpu - (int)second->cpu;
}

static int by_place(const void *a, const void *b)
{
	const struct row *first = a, *second = b;

	return (int)first->node - (int)second->node ?: (int)first->cpu - (int)second->cpu;
}

/* Keeps the busiest rows, which are then the members of @own. */
static void fold_rows(struct matrix *matrix, size_t most_rows, struct cpulist *own)
{
	size_t kept = MIN(most_rows, matrix->row_count), count = kept;
	struct row *rows = matrix->rows;

	qsort(rows, matrix->row_count, sizeof(*rows), by_samples);
	for (size_t i = 0; i < kept; i++)
		if (rows[i].cpu != CPU_UNKNOWN)
			cpulist_add(own, rows[i].cpu);
	qsort(rows + kept, matrix->row_count - kept, sizeof(*rows), by_place);
	for (size_t i = kept; i < matrix->row_count; i++) {
		struct row row = rows[i];

		if (count == kept || rows[count - 1].node != row.node)
			rows[count++] =
				(struct row){ .cpu = shared_row(row.node), .node = row.node };
		rows[count - 1].folded++;
		rows[count - 1].samples += row.samples;
	}
	matrix->row_count = count;
	qsort(rows, count, sizeof(*rows), by_place);
}

static int build(struct matrix *matrix, const struct cell *cells, size_t count, size_t most_rows)
{
	const struct cell *cell, *end = cells + count;
	struct cpulist own = {};

	for (cell = cells; cell < end;)
		if (array_append(matrix->rows, matrix->row_count, take_row(&cell, end)))
			return -ENOMEM;
	if (matrix->row_count)
		fold_rows(matrix, most_rows, &own);
	for (cell = cells; cell < end; cell++) {
		bool has_row = cpulist_has(&own, cell->cpu) || cell->cpu == CPU_UNKNOWN;
		uint64_t *samples = idmap_slot(
			&matrix->counts,
			place(has_row ? cell->cpu : shared_row(cell->cpu_node), cell->memory_node));

		if (!samples)
			return error_nomem();
		*samples += cell->samples;
		cpulist_add(&matrix->memory_nodes, cell->memory_node);
	}
	return 0;
}

struct units_text node_title(unsigned int node)
{
	struct units_text title;

	if (node < NODE_LIMIT)
		snprintf(title.text, sizeof(title.text), "Node %u", node);
	else
		snprintf(title.text, sizeof(title.text),
			 node == NODE_UNKNOWN ? "Unknown" : "No access");
	return title;
}

static void add_row(struct table *table, const struct matrix *matrix, const struct row *row,
		    const struct cpulist *nodes)
{
	json_t *values = json_pack("{s:o, s:o, s:o}", "cpu",
				   row->folded ? json_sprintf("%u more", row->folded) :
						 number_below(row->cpu, CPU_UNKNOWN),
				   "node", number_below(row->node, NODE_LIMIT), "samples",
				   value_count(row->samples));

	table_row(table, json_incref(values));
	cpulist_for_each(node, nodes) {
		uint64_t samples = idmap_get(&matrix->counts, place(row->cpu, node));

		json_object_set_new(values, node_title(node).text, value_count(samples));
		if (samples && node < NODE_LIMIT && row->node < NODE_LIMIT)
			table_tone(table, node_title(node).text,
				   node == row->node ? TONE_GOOD : TONE_BAD);
	}
	json_decref(values);
}

static void add_table(struct result *result, const char *title, const struct matrix *matrix,
		      const struct cpulist *nodes)
{
	struct table *table = result_table(result, NULL, title);

	table_column(table, "cpu", "CPU", UNIT_COUNT);
	table_column(table, "node", "Node", UNIT_NONE);
	table_column(table, "samples", "Samples", UNIT_COUNT);
	cpulist_for_each(node, nodes)
		table_column(table, node_title(node).text, node_title(node).text, UNIT_COUNT);
	for (size_t i = 0; i < matrix->row_count; i++)
		add_row(table, matrix, &matrix->rows[i], nodes);
}

static size_t nodes_per_table(const struct matrix *matrix)
{
	size_t width = TITLE_WIDTH;

	for (size_t i = 0; i < matrix->row_count; i++)
		width = MAX(width, strlen(units_count(matrix->rows[i].samples).text));
	return MAX(1, (SCREEN_WIDTH - CPU_WIDTH - GAP - NODE_WIDTH) / (width + GAP) - 1);
}

int matrix_table(struct result *result, const char *title, const struct cell *cells, size_t count,
		 size_t most_rows)
{
	struct matrix matrix = {};
	struct cpulist nodes = {};
	int err = build(&matrix, cells, count, most_rows);
	size_t fitting = nodes_per_table(&matrix);

	cpulist_for_each(node, &matrix.memory_nodes) {
		cpulist_add(&nodes, node);
		if (cpulist_count(&nodes) < fitting &&
		    cpulist_next(&matrix.memory_nodes, node + 1) < CPULIST_MAX)
			continue;
		add_table(result, title, &matrix, &nodes);
		nodes = (struct cpulist){};
		title = "(continued)";
	}
	free(matrix.rows);
	idmap_free(&matrix.counts);
	return err;
}
