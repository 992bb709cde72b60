/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Which tasks belong in a recording, for sources that see more than those. We never do. */
#ifndef RECORD_SCOPE_H
#define RECORD_SCOPE_H

#include "base/idmap.h"
#include "perfdata/features.h"

struct scope {
	uint32_t recorder;
	uint32_t command;   /* its pid, or 0 */
	uint64_t exec_time; /* until which that was a copy of us; UINT64_MAX until we know */
	/* A source samples whole CPUs for the sake of one process, so its threads are listed here.
	 */
	bool by_thread;
	struct idmap threads; /* the time of the last news of each, doubled, plus 1 if it lives */
	json_t *programs;     /* unless NULL: how often each name was executed */
	bool failed;
};

void scope_add_thread(struct scope *scope, uint32_t tid);
/* Takes a record of the side band. False: it is about us. */
bool scope_see(struct scope *scope, const struct perf_event_header *record, size_t trailer_words);
/* Holds for a sample only if the side band has been drained since it was taken. */
bool scope_has(const struct scope *scope, uint32_t pid, uint32_t tid, uint64_t time);
/* Adds @change to the count of @name in @programs. */
void scope_count_program(struct scope *scope, const char *name, int change);
void scope_free(struct scope *scope);

static inline bool scope_is_launching(const struct scope *scope, uint64_t time)
{
	return time < scope->exec_time;
}

#endif
