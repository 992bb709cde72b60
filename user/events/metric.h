/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Figures worked out from counts: formulas, the named groups, and each event's natural ratio. */
#ifndef EVENTS_METRIC_H
#define EVENTS_METRIC_H

#include "events/event.h"

#define METRIC_LIST_MAX 32
#define METRIC_STEPS_MAX 64

enum metric_unit {
	METRIC_PLAIN,
	METRIC_PERCENT, /* the value is in percent already */
};

/* A formula in postfix order. */
struct metric_step {
	char operation; /* + - * /, or a METRIC_PUSH_* of formula.c */
	unsigned int event;
	double number;
};

/* Plain data, like an event. */
struct metric {
	char name[64];
	char formula[512];
	enum metric_unit unit;
	uint64_t events; /* bit n: it needs event n of the list */
	size_t step_count;
	struct metric_step steps[METRIC_STEPS_MAX];
};

/* Zero-initialise one to begin. */
struct metric_list {
	size_t count;
	struct metric metrics[METRIC_LIST_MAX];
};

/*
 * Appends "NAME=EXPR" to @metrics, and to @events those that it needs and the list lacks. EXPR
 * has numbers, + - * / and parentheses, events (in braces if the spelling has a slash or blank),
 * and duration_time, in seconds. A NAME that ends in % is a percentage.
 */
int metrics_parse(const struct event_cpu *cpu, const char *text, struct event_list *events,
		  struct metric_list *metrics);
/*
 * @counts is in the order of the event list, with NaN for what was not measured. The value is
 * NaN, for n/a, if it needs such a count or a divisor is zero.
 */
double metric_value(const struct metric *metric, const double *counts, double seconds);

/* Does nothing if the list has the same metric already. */
int metrics_append(struct metric_list *list, const struct metric *metric);
/* For another list of events, in which event n has the index @indices[n]. */
void metric_renumber(struct metric *metric, const unsigned int *indices);

#define GROUP_NAMES "ipc, branch, cache, tlb, numa and topdown"

/* Appends the events and metrics of each group in @names, as in "ipc,cache:u". */
int groups_parse(const struct event_cpu *cpu, const char *names, struct event_list *events,
		 struct metric_list *metrics);

/* Appends the metrics of the groups whose events are all in @events. */
int groups_recognize(const struct event_cpu *cpu, const struct event_list *events,
		     struct metric_list *metrics);

/* Shown as @scale * count / the base's count, then @label: "3.1% of branches", "2.4 per cycle". */
struct event_ratio {
	size_t base; /* in the list */
	double scale;
	enum metric_unit unit;
	const char *label;
};

/* Whether @list holds, in the same modes, an event that event @index is naturally divided by. */
bool event_ratio(const struct event_cpu *cpu, const struct event_list *list, size_t index,
		 struct event_ratio *ratio);

#endif
