/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The spellings of one event. Their errors leave naming the event to event_parse(). */
#ifndef EVENTS_SPELLING_H
#define EVENTS_SPELLING_H

#include "events/core.h"

#define BLANKS " \t\r\n"
#define HEX_DIGITS "0123456789abcdefABCDEF"
#define SPELLING_MAX 512

/* What a spelling gives on one type of core. */
struct spelled {
	struct event_encoding encoding; /* not yet completed */
	unsigned int modes;		/* 0: not stated */
	bool raw; /* by number, so it may mean another event on another core */
	char label[PMUBENCH_NAME_SIZE]; /* the name that it gives itself, if any */
};

/* Each returns this, with a reason, if the core has no such event, though another type may. */
#define NOT_ON_CORE (-ENOENT)
#define error_not_on_core(...) (error_record(ERROR_INPUT, __VA_ARGS__), NOT_ON_CORE)

/* parse.c */

int event_parse(const struct event_cpu *cpu, const char *text, struct event *event);
/* A generic name, a vendor's name, or a raw code such as r01c2. */
int spell_name(const struct core *core, const char *name, struct spelled *spelled);
/* Cuts off the blanks at both ends, in place. */
char *trim(char *text);

/* list.c */

/* The index of the equal event in @list; appends @event if there is none. */
int events_merge(struct event_list *list, const struct event *event);
/* The index of the event in @list that has the name or meaning of @text; appends it if none has. */
int events_find_or_add(const struct event_cpu *cpu, const char *text, struct event_list *list);

/* fields.c: these change their text */

/* What stands between the slashes of "cpu/event=0xd1,umask=1/". */
int spell_terms(const struct core *core, char *terms, struct spelled *spelled);
/* "A3.0C.CMSK=12 NAME" */
bool is_nanobench(const char *text);
int spell_nanobench(const struct core *core, char *text, struct spelled *spelled);
/* Adds to @modes those of perf's letters. */
int spell_modes(const char *letters, unsigned int *modes);
/* "u", or "c1:k": adds to what is spelled. */
int spell_modifiers(const struct core *core, char *modifiers, struct spelled *spelled);

/* libpfm.c */

int spell_libpfm(const struct core *core, const char *text, struct spelled *spelled);

/* generic.c */

enum generic_answer {
	GENERIC_FOUND,
	GENERIC_NOT_HERE,
	GENERIC_UNKNOWN
};

bool generic_software(const char *typed, enum perf_sw_ids *id);
enum generic_answer generic_hardware(const struct core *core, const char *typed,
				     struct event_encoding *encoding);
/* The names of all CPUs, hardware first; NULL at the end. *@position starts at 0. */
const char *generic_next_name(size_t *position);

/* unknown.c */

/* Records why no core has @name, with the nearest names. */
int explain_unknown(const struct event_cpu *cpu, const char *name);

#endif
