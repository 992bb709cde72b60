/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The mappings and allocations of recordings, replayed, and the object at an address. */
#ifndef ANALYSIS_MEMORY_H
#define ANALYSIS_MEMORY_H

#include "analysis/access.h"
#include "analysis/sites.h"

#define ANONYMOUS "[anon]"

/* One life of a heap block, named range, variable, stack or mapping that a sample has hit. */
struct object {
	uint64_t id; /* from 1, in the order of their first samples, whatever the filters */
	const struct site *site;
	const struct process *process;
	uint64_t start, size; /* in that process; a size of 0 is not known */
	bool is_shared;	      /* processes map the same memory */
	/* From the allocation log; else NULL and 0. Times are the recording's own. */
	const struct call_stack *stack;
	const struct thread *allocator;
	unsigned int allocator_node;
	uint64_t allocated_at, freed_at;
	uint64_t epoch; /* the time of its recording's first sample */
	const struct thread *first_thread;
	bool has_second_thread; /* so far */
};

/* Zero-initialise one, and set @tasks and @sites. */
struct memory {
	struct tasks *tasks;
	struct sites sites;
	struct keyed objects, stacks;
	uint64_t ids;
	bool wants_objects; /* and not only code */
	/* Of the current recording. */
	const struct recording *recording;
	uint64_t recording_number, epoch;
};

/* Applies an MMAP or MMAP2 record. */
int memory_map(struct memory *memory, const struct record *record);
int memory_apply(struct memory *memory, const struct alloc_event *event);
/* Fills in the object and what goes with it. */
int memory_resolve(struct memory *memory, struct access *access);
void memory_free(struct memory *memory);

#endif
