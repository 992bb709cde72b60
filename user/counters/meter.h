/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Counts of the calling thread. A read takes the same instructions every time, unless it is
 * interrupted and retried, so its cost can be measured once and subtracted.
 *
 * A forked child does not get the pages that a meter reads. Keep meters in meter_memory(), which
 * the child finds zeroed.
 */
#ifndef COUNTERS_METER_H
#define COUNTERS_METER_H

#include "counters/perf_groups.h"
#include "counters/source.h"

#define METER_EVENTS PMUBENCH_MAX_EVENTS
#define PAGE_BYTES 4096
/* How often a cost is measured. */
#define METER_TRIES 31

enum meter_way {
	METER_NONE,
	METER_MODULE_PAGE, /* rdpmc */
	METER_PERF_PAGES,  /* rdpmc, of counters with the usual 48 bits */
	METER_PERF_OTHER_WIDTH,
	METER_PERF_CALLS,
};

/* A descriptor that the program may close, and use again for something else. */
struct meter_file {
	int fd; /* 0: none */
	uint64_t id;
};

struct meter {
	/* How to read hardware events; @whole repeats one of the first two if there are no others.
	 */
	enum meter_way hardware, whole;
	unsigned int count, hardware_count;
	/* Its missing, gaps and ever_missing, with the bits in the order of the event list. */
	const struct pmubench_thread *status;
	/* Changes when the thread is switched out. */
	const uint32_t *switches;

	const struct pmubench_thread *page;
	const struct perf_event_mmap_page *switch_page;
	char *pages; /* of perf's events, one after another */
	size_t page_count;
	uint64_t sign;		      /* the top bit of perf's counters */
	uint8_t places[METER_EVENTS]; /* of hardware events, in the list */
	struct perf_groups groups;    /* which events; the descriptors are closed */
	struct meter_file files[PERF_GROUPS];
	uint32_t hardware_events,
		one_core_type; /* the latter: those that a hybrid's other cores lack */

	bool rusage;
	uint32_t rusage_events, rusage_clocks, rusage_switches;
	enum perf_sw_ids software[METER_EVENTS];
	struct pmubench_thread own_status;
};

struct meter_reading {
	uint64_t counts[METER_EVENTS];
	uint64_t ticks;
	uint64_t retries;
	uint32_t switches;
};

/* @size bytes of zeros, of which the first @wiped, in whole pages, are zero again after a fork. */
void *meter_memory(size_t size, size_t wiped);

/* Admits and assigns @events. An empty list gets some common ones that this machine has. */
int meter_prepare(const struct source *source, struct event_list *events);
int meter_open(struct meter *meter, const struct source *source, const struct event_list *events);
/* Accepts one that is all zeros, and leaves it so. */
void meter_close(struct meter *meter);
/* Closes those of a meter's descriptors that the program has not closed itself. */
void meter_close_files(const struct meter_file files[PERF_GROUPS]);

/*
 * What costs a system call is read before the counters, or after them if @closing. Calls no
 * library, and touches no vector register.
 */
void meter_read(struct meter *meter, struct meter_reading *reading, bool closing);
/* Only the counts, from perf's pages; returns the retries. NULL if @meter needs meter_read(). */
typedef uint64_t meter_reader(struct meter *meter, uint64_t *counts);
meter_reader *meter_fast_reader(const struct meter *meter);
bool meter_file_is_ours(const struct meter_file *file);

/* The median. Sorts @tries. */
uint64_t meter_cost(uint64_t tries[METER_TRIES]);
/* Why @event is among @missing, which is from the status. */
const char *meter_why_missing(const struct source *source, const struct event *event,
			      uint32_t missing);

#endif
