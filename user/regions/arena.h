/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The memory in which measured programs gather their regions. pmubench-ctl owns it, so it outlives
 * them. A thread holds a slot, and writes only to the cells of that slot, one for each region.
 * When the thread dies, however it does, another takes the slot over and adds to the same cells.
 */
#ifndef REGIONS_ARENA_H
#define REGIONS_ARENA_H

#include <pthread.h>

#include "counters/meter.h"
#include "stats/histogram.h"

#define ARENA_VARIABLE "PMUBENCH_REGIONS"
#define ARENA_REGIONS 1024
#define ARENA_SLOTS 4096
#define ARENA_CELLS 16384
#define ARENA_DEPTH 512
/* Measure 0 is time, in ticks; the events follow. */
#define ARENA_MEASURES (1 + METER_EVENTS)

/*
 * A row for each bin of the histograms. After @bins, one for each measure, come the sums of each
 * event over the calls whose *time* falls in this bin. They and @switched explain the tail.
 */
struct arena_row {
	uint64_t switched;
	struct histogram_bin bins[];
};

struct arena_cell {
	uint64_t begun, retries;
	uint32_t missing; /* as in a meter's status */
	uint64_t max[ARENA_MEASURES];
	uint64_t rows[];
};

struct arena_slot {
	pthread_mutex_t held;
	uint32_t threads; /* that have held it; the rest describes the first */
	pid_t pid, tid;
	char name[16];
};

struct arena_region {
	uint32_t name; /* in the header's names */
	uint64_t stray_ends, unmeasured;
};

struct arena_header {
	/* These two never move. A library that knows another layout sets the second. */
	uint32_t layout, misfit;

	struct source source;
	struct event_list events;
	bool per_thread;

	pthread_mutex_t lock;
	uint32_t processes, region_count, slot_count, cell_count, name_bytes;
	char failure[640]; /* the first reason why something went unmeasured */
	struct arena_region regions[ARENA_REGIONS];
	struct arena_slot slots[ARENA_SLOTS];
	struct arena_owner {
		uint16_t slot, region;
	} owners[ARENA_CELLS];
	char names[128 * ARENA_REGIONS];
};

struct arena {
	struct arena_header *header;
	size_t row_bytes, cell_bytes, cell_limit;
};

static inline size_t arena_row_bytes(size_t events)
{
	return sizeof(struct arena_row) + (1 + events) * sizeof(struct histogram_bin) +
	       events * sizeof(uint64_t);
}

static inline struct arena_row *arena_row(struct arena_cell *cell, size_t row_bytes, size_t bin)
{
	return (struct arena_row *)((char *)cell->rows + bin * row_bytes);
}

static inline uint64_t *arena_sums_by_time(struct arena_row *row, size_t events)
{
	return (uint64_t *)&row->bins[1 + events];
}

struct arena_cell *arena_cell(const struct arena *arena, size_t index);

/* For the tool: returns a descriptor, and names the arena in the environment. */
int arena_create(struct arena *arena, const struct source *source, const struct event_list *events,
		 bool per_thread);

/* For programs. A call that fails leaves the reason in the arena too. */

/* Whether the environment names an arena that can be used. */
bool arena_attach(struct arena *arena);
/* These two return an index. */
int arena_find_region(const struct arena *arena, const char *name);
int arena_claim_slot(const struct arena *arena);
void arena_release_slot(const struct arena *arena, int slot);
struct arena_cell *arena_find_cell(const struct arena *arena, int slot, int region);
/* Passes error_message() on to the tool. */
void arena_report_failure(const struct arena *arena);

#endif
