/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* From what people type to an encoding, and from encodings to counters. */
#ifndef EVENTS_EVENT_H
#define EVENTS_EVENT_H

#include <stddef.h>
#include <stdint.h>

#include "base/cpu_model.h"
#include "pmubench_uapi.h"

/* More than any CPU can count at once; a longer list is refused. */
#define EVENT_LIST_MAX 64
#define EVENT_NO_CONFIG UINT64_MAX

struct event {
	char name[PMUBENCH_NAME_SIZE]; /* as typed */
	/* Event select without USR, OS, INT and EN; EVENT_NO_CONFIG if only a fixed counter has it.
	 */
	uint64_t config;
	unsigned int modes;   /* PMUBENCH_MODE_* */
	uint64_t allowed;     /* a bit for each counter that can count it */
	unsigned int counter; /* once assigned */
};

struct event_list {
	size_t count;
	struct event events[EVENT_LIST_MAX];
};

/* Appends the comma-separated events of @text. */
int events_parse(const struct cpu_model *cpu, const char *text, struct event_list *list);
/* Gives each event a counter of its own among @counters, if there is any way to. */
int events_assign(struct event_list *list, uint64_t counters);

/* Looks up one of perf's generic names: config and allowed counters. -ENOENT if it is none. */
int event_generic(const struct cpu_model *cpu, const char *name, struct event *event);
/* The generic name nearest to @name, or NULL. */
const char *event_generic_guess(const char *name);
/* The config that counts on a general counter what fixed @counter does, or EVENT_NO_CONFIG. */
uint64_t event_config_of_fixed(unsigned int counter);

/* "u", "k" or "uk" */
const char *event_mode_name(unsigned int modes);

#endif
