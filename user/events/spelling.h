/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the files of this folder share to turn text into events. */
#ifndef EVENTS_SPELLING_H
#define EVENTS_SPELLING_H

#include "events/event.h"

#define BLANKS " \t\r\n"

/* Cuts off the blanks at both ends, in place. */
char *trim(char *text);

/* The index of the event in @list that has the name or meaning of @text; appends it if none has. */
int events_find_or_add(const struct event_cpu *cpu, const char *text, struct event_list *list);

/* Looks up one of perf's generic names. -ENOENT if it is none. */
int event_generic(const struct event_cpu *cpu, const char *name, struct event *event);
/* The generic name nearest to @name, or NULL. */
const char *event_generic_guess(const char *name);

#endif
