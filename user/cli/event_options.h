/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef CLI_EVENT_OPTIONS_H
#define CLI_EVENT_OPTIONS_H

#include <argp.h>

#include "events/metric.h"

/* Zero-initialise one. It is complete by the time that the parent sees ARGP_KEY_END. */
struct event_options {
	struct event_cpu cpu;
	bool other_cpu;		  /* it is from --cpu-model */
	struct event_list events; /* empty if no option named any */
	struct metric_list metrics;

	/* Kept until every option is known, so that their order does not matter. */
	struct event_request {
		int key;
		const char *text;
	} requests[EVENT_LIST_MAX + METRIC_LIST_MAX];
	size_t request_count;
};

/* Children whose input is a struct event_options; a command takes one of them. */

/* -e, --event, --events, -g, --group and --event-table */
extern const struct argp event_argp;
/* The same, and --metric */
extern const struct argp event_metric_argp;
/* The same, and --cpu-model */
extern const struct argp event_any_cpu_argp;
/* Only --event-table and --cpu-model */
extern const struct argp event_cpu_argp;

/* As if the option @key had been given. */
int event_options_add(struct event_options *options, int key, const char *text);

#endif
