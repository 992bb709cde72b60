/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Which accesses a report keeps: those that pass every filter. */
#ifndef ANALYSIS_FILTER_H
#define ANALYSIS_FILTER_H

#include "analysis/memory.h"

/* What a recording's samples may tell. */
enum tells {
	TELLS_ADDRESS = 1 << 0,
	TELLS_CPU = 1 << 1,
	TELLS_PHYSICAL = 1 << 2,
	TELLS_NODES = 1 << 3,
	TELLS_LEVEL = 1 << 4,
	TELLS_LATENCY = 1 << 5,
	TELLS_TLB = 1 << 6,
	TELLS_OPERATION = 1 << 7,
	TELLS_TRAFFIC = 1 << 8, /* which page faults do not */
};

enum resolve {
	RESOLVE_CODE = 1 << 0,
	RESOLVE_OBJECTS = 1 << 1,
};

/* From @start up to, but without, @end. An @end of 0 is no filter. */
struct span {
	uint64_t start, end;
};

/* Any one of them will do; none is no filter. */
struct patterns {
	char **items;
	size_t count;
};

/* Zero-initialised, it passes everything. */
struct filter {
	uint64_t set; /* a bit for each filter */
	struct patterns programs, functions, sites;
	struct idmap pids, tids;
	struct cpulist *cpus, *cpu_nodes, *memory_nodes;
	bool user, kernel, local, remote, loads, stores;
	unsigned int levels; /* a bit for each enum level */
	uint64_t min_latency;
	struct span virtual, physical, time;
};

/* Sets the filter that the command line calls @name, as in "pid". @value must last. */
int filter_set(struct filter *filter, const char *name, char *value);
unsigned int filter_resolves(const struct filter *filter);
/* The name of a filter that needs more than @tells, and what is *@missing; or NULL. */
const char *filter_unsupported(const struct filter *filter, unsigned int tells,
			       unsigned int *missing);
/* @verdicts remembers which functions and sites matched. */
bool filter_passes(const struct filter *filter, struct idmap *verdicts,
		   const struct access *access);
void filter_free(struct filter *filter);

#endif
