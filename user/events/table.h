/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The vendors' event names. They are kept as text, which needs no relocation and no set-up:
 *
 *	@TABLE BIT
 *	name TABLES CONFIG COUNTERS [MSR[+] VALUE]
 *
 * Numbers are hexadecimal and names in lower case. TABLES is the sum of the BITs of the tables
 * that have the event. COUNTERS is a mask of general counters, or 0 if the vendor gives none.
 * A + says that the other offcore MSR serves as well.
 */
#ifndef EVENTS_TABLE_H
#define EVENTS_TABLE_H

#include "events/core.h"

struct table_event {
	char name[PMUBENCH_NAME_SIZE];
	struct event_encoding encoding; /* not yet completed */
};

struct table_cursor {
	const char *next, *built_in;
	uint64_t bit, built_in_bit;
};

/* Goes through a core's events: those of --event-table, then the built-in ones. */
struct table_cursor event_table_begin(const struct core *core);
bool event_table_next(struct table_cursor *cursor, struct table_event *event);

/* In any letter case. */
bool event_table_find(const struct core *core, const char *name, struct event_encoding *encoding);
/* Whether any processor has it; if so, @table names the first. */
bool event_table_elsewhere(const char *name, char *table, size_t size);

#endif
