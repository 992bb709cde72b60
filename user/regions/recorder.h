/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * One thread's named regions. marks.c is what every begin and end runs; recorder.c is the detour
 * that they take for anything else, such as the first call.
 *
 * A region is not charged for the marks inside it. Their known cost, and the measured cost of a
 * detour, go into a debt that is taken off every later reading.
 */
#ifndef REGIONS_RECORDER_H
#define REGIONS_RECORDER_H

#include "regions/arena.h"

/* What a mark's word holds. Region n of the arena is SITE_FIRST + n. */
enum {
	SITE_NEVER = -2, /* matches no mark */
	SITE_IDLE,
	SITE_UNKNOWN,
	SITE_TRIAL_OUTER, /* for measuring the costs */
	SITE_TRIAL_INNER,
	SITE_FIRST,
	SITE_END = SITE_FIRST + ARENA_REGIONS
};

struct frame {
	struct arena_cell *cell; /* NULL above the top */
	int site;
	uint32_t switches;
	uint64_t start[ARENA_MEASURES];
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): a fork wipes whole pages */
struct recorder {
	/* Zero before the set-up, and again in a forked child. Every mark then takes the detour. */
	void (*begin)(struct recorder *recorder, struct arena_cell *cell, int site);
	void (*end)(struct recorder *recorder, struct frame *frame);
	struct frame *top;
	size_t row_bytes;
	uint64_t debt[ARENA_MEASURES];
	/* What a region sees of its own marks, of a pair inside it, and of a detour's two ends. */
	uint64_t floor[ARENA_MEASURES], pair[ARENA_MEASURES], detours[2][ARENA_MEASURES];
	struct meter meter;
	int slot;
	struct arena_cell *cells[SITE_END - SITE_IDLE];
	bool refused[SITE_END]; /* there was no room for a cell */

	/* The first is below every region. */
	_Alignas(PAGE_BYTES) struct frame frames[1 + ARENA_DEPTH];
	uint32_t inherited[SITE_END];	      /* how many were open at the fork, and still are */
	struct meter_file files[PERF_GROUPS]; /* the meter's, for a forked child to close */
	uint64_t tries[ARENA_MEASURES][METER_TRIES]; /* of a cost; the stack may be small */
};

/* Another thread can make a word idle just after this one has tested it. */
#define recorder_cell(recorder, site) ((recorder)->cells[(site)-SITE_IDLE])

/* Never NULL. */
extern _Thread_local struct recorder *recorder_self;
/* Whether it is known that nobody measures. */
extern bool recorder_idle;

/* Returns the site with which the mark can go ahead, or SITE_UNKNOWN if it cannot. */
int recorder_detour(int *word, const char *name, bool ending);

/* Sets @begin and @end to what is fastest for the meter. */
void marks_choose(struct recorder *recorder);

/* What the macros of pmubench.h call. */
void pmubench_mark_begin(int *word, const char *name);
void pmubench_mark_end(int *word, const char *name);

#endif
