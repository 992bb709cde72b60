/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Counts of a process: its threads, and whatever they and their descendants create. */
#ifndef COUNTERS_FAMILY_H
#define COUNTERS_FAMILY_H

#include <sys/types.h>

#include "counters/source.h"

enum family_start {
	FAMILY_NOW,
	FAMILY_ON_EXEC, /* of a process that has one thread and is held before its exec */
};

/* In the order of the event list. */
struct family_totals {
	uint64_t counts[EVENT_LIST_MAX];
	const char *missing[EVENT_LIST_MAX]; /* NULL, or a constant that says why it is n/a */
};

struct family;

/*
 * @events are admitted and assigned; they and @source must outlive the family. They count all at
 * once, all the time, or are reported as missing: nothing is scaled.
 */
int family_open(struct family **family, const struct source *source,
		const struct event_list *events, pid_t pid, enum family_start start);
/*
 * The totals so far, those of dead threads included. Events of SOURCE_RUSAGE come from @usage, as
 * wait4() gave it, and are missing if that is NULL.
 */
int family_read(const struct family *family, const struct rusage *usage,
		struct family_totals *totals);
/* Accepts NULL. */
void family_close(struct family *family);

#endif
