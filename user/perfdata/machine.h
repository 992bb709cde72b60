/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a report has to know of the machine that a recording was made on. */
#ifndef PERFDATA_MACHINE_H
#define PERFDATA_MACHINE_H

#include <stddef.h>
#include <stdint.h>

#include "base/cpu_model.h"
#include "base/cpulist.h"

/* Node ids are below this: the most that a kernel can be built for. */
#define NODE_LIMIT 1024
#define NODE_UNKNOWN NODE_LIMIT

struct machine_node {
	unsigned int id;
	uint64_t total_kib, free_kib;
	struct cpulist cpus;
};

struct memory_range {
	uint64_t start, end;
	unsigned int node;
};

struct machine_cpu {
	int32_t core, socket; /* -1 while offline */
};

/* Zero-initialise one to begin. */
struct machine {
	char hostname[65], release[65];
	struct cpu_model model;
	struct machine_cpu *cpus; /* only written, for perf's sake */
	size_t cpu_count;
	struct machine_node *nodes;
	size_t node_count;
	struct memory_range *ranges;
	size_t range_count;
	uint16_t cpu_nodes[CPULIST_MAX];
};

/* Prepares the look-ups below. Memory that two nodes claim then belongs to neither. */
int machine_index(struct machine *machine);
unsigned int machine_memory_node(const struct machine *machine, uint64_t physical);
void machine_free(struct machine *machine);

static inline unsigned int machine_cpu_node(const struct machine *machine, uint32_t cpu)
{
	return cpu < CPULIST_MAX ? machine->cpu_nodes[cpu] : NODE_UNKNOWN;
}

#endif
