/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Samples by CPU and memory node, as a table that fits 80 columns on any machine. */
#ifndef VIEWS_MATRIX_H
#define VIEWS_MATRIX_H

#include "analysis/access.h"
#include "base/result.h"
#include "base/units.h"

#define CPU_UNKNOWN CPULIST_MAX

struct cell {
	unsigned int cpu, cpu_node, memory_node;
	uint64_t samples;
};

/* "Node 2", "Unknown" or "No access" */
struct units_text node_title(unsigned int node);

/* In all of these, the cells of a CPU are adjacent. */

/* Adds "cpus" and "matrix" to @row. */
int matrix_json(json_t *row, const struct cell *cells, size_t count);
/* With more than @most_rows CPUs, the less busy ones of each node share a row. */
int matrix_table(struct result *result, const char *title, const struct cell *cells, size_t count,
		 size_t most_rows);

#endif
