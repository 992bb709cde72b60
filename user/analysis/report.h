/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Recordings -> accesses -> a view's tables. */
#ifndef ANALYSIS_REPORT_H
#define ANALYSIS_REPORT_H

#include "analysis/access.h"
#include "base/result.h"

/* From @start up to, but without, @end. An @end of 0 is no filter. */
struct address_range {
	uint64_t start, end;
};

struct report_options {
	const struct view *view; /* NULL: the default */
	char **paths;
	size_t path_count;
	struct address_range virtual;
	bool all; /* leave nothing out of the tables on screen */
};

/* What a view may ask once it has seen every access. */
struct report {
	const struct report_options *options;
	struct tasks tasks;
	uint64_t samples; /* that passed the filters */
	bool first_touches;
};

struct view {
	const char *name;
	size_t state_size; /* the state starts as zeros */
	int (*add)(void *state, const struct access *access);
	int (*finish)(void *state, const struct report *report, struct result *result);
	void (*free)(void *state);
};

extern const struct view threads_view;

/* NULL if there is none of that name, and then *@guess is the nearest, or NULL. */
const struct view *report_find_view(const char *name, const char **guess);
/* "0x7f00-0x7fff", or two decimal numbers. */
int report_parse_range(const char *what, const char *text, struct address_range *range);
int report_run(const struct report_options *options, struct result *result);

#endif
