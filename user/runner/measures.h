/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What is measured of each run, and in which passes. */
#ifndef RUNNER_MEASURES_H
#define RUNNER_MEASURES_H

#include "base/result.h"
#include "counters/source.h"
#include "events/metric.h"

/* These come first, in every list. */
enum usage_measure {
	MEASURE_WALL,
	MEASURE_USER,
	MEASURE_SYSTEM,
	MEASURE_MEMORY,
	USAGE_MEASURES
};

#define PASSES_MAX (EVENT_LIST_MAX + METRIC_LIST_MAX)
#define MEASURES_MAX (USAGE_MEASURES + PASSES_MAX)

enum measure_kind {
	MEASURE_USAGE,
	MEASURE_EVENT,
	MEASURE_METRIC,
	MEASURE_UNAVAILABLE, /* an event that nobody asked for and the machine lacks */
};

/* One row of a result. */
struct measure {
	enum measure_kind kind;
	const char *name;  /* for scripts */
	const char *title; /* for people */
	enum unit_kind unit;
	size_t index; /* among the events or metrics */
	size_t pass;
	bool has_ratio;
	struct event_ratio ratio;
	const char *lack; /* why it is unavailable; NULL: the CPU has no such event */
};

/* Events that count together, in one execution of the command. */
struct pass {
	uint64_t members;	  /* bit n: event n of the whole list */
	struct event_list events; /* in that order, with their counters */
};

/* Zero-initialise one, open @source and put the user's choice in @events and @metrics. */
struct measures {
	struct source source;
	struct event_list events;
	struct metric_list metrics;
	struct measure rows[MEASURES_MAX];
	size_t count;
	struct pass *passes;
	size_t pass_count;
	const struct event *anchor; /* counted in every pass that has room; NULL with one pass */
};

/* Fails if an event of the user's choice cannot be counted. */
int measures_admit(struct measures *measures);
/* Adds an event or else, unless @required, an unavailable row that keeps @name. */
int measures_add_event(struct measures *measures, const char *name, bool required);
int measures_add_defaults(struct measures *measures);
/* Last: adds the metrics' rows, and arranges the passes. */
int measures_arrange(struct measures *measures);
void measures_free(struct measures *measures);

/* By name, title or short name, or an event without its ":u"; NULL if there is none. */
const struct measure *measures_find(const struct measures *measures, const char *name);
/* Whether two events have the same name, but for a mode at its end. */
bool measures_same_event(const char *a, const char *b);
/* "u", "k" or "uk" for an event, or else NULL. */
const char *measure_mode(const struct measures *measures, const struct measure *measure);

#endif
