/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Recordings -> accesses -> a view's tables. */
#ifndef VIEWS_REPORT_H
#define VIEWS_REPORT_H

#include "analysis/stream.h"
#include "base/rows.h"

struct report_options {
	const struct view *view; /* NULL: the default */
	struct stream_options stream;
	size_t top;	/* rows of each table; 0: all */
	bool all;	/* leave nothing out of the tables on screen */
	bool by_cycles; /* rank by miss cycles, not by samples */
	bool single;	/* objects: each by itself, not by site */
	bool physical;	/* pages */
	uint64_t zone_gap;
	uint64_t object_id;
	struct patterns between, private_to; /* sharing */
	struct row_sink *sink;		     /* samples */
};

struct report {
	const struct report_options *options;
	struct stream *stream;
	const char *key; /* of the view's main table */
	size_t limit;	 /* of a table's rows */
	bool brief;	 /* the view is a part of another, and gives its main table alone */
};

struct view {
	const char *name;
	unsigned int resolve;					/* enum resolve */
	unsigned int needs;					/* enum tells */
	size_t state_size;					/* the state starts as zeros */
	int (*begin)(void *state, const struct report *report); /* may be NULL, as may @free */
	access_visitor *add;
	int (*finish)(void *state, const struct report *report, struct result *result);
	void (*free)(void *state);
};

extern const struct view summary_view, threads_view, nodes_view, functions_view, lines_view,
	mappings_view, objects_view, object_view, pages_view, sharing_view, sources_view,
	latency_view, tlb_view, samples_view, advice_view;
/* These two have no name on the command line: they are for --html. */
extern const struct view overview_view, plots_view;

/* NULL if there is none of that name, and then *@guess is the nearest, or NULL. */
const struct view *report_find_view(const char *name, const char **guess);
int report_run(const struct report_options *options, struct result *result);
/* Compares the second of @options' recordings with the first. */
int report_diff(const struct report_options *options, struct result *result);

/* For the views. */
int view_begin(const struct view *view, const struct report *report, void **state);
void view_free(const struct view *view, void *state);
/* Notes each file that was asked for symbols and has none. */
void report_note_symbols(const struct stream *stream, struct result *result);
/* Notes if a table of @count rows was cut, and says how many it has. */
size_t report_shown(const struct report *report, struct result *result, size_t count,
		    const char *what);

#endif
