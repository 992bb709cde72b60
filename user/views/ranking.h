/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The table that most views share: samples, their share, miss cycles and locality. */
#ifndef VIEWS_RANKING_H
#define VIEWS_RANKING_H

#include "views/tally.h"

struct ranking {
	const char *key, *title;
	const char *plural; /* "functions" */
	/* These follow the common ones. The last is the name. */
	const struct column *columns;
	size_t column_count;
	/* Gives the row's own members, or NULL without memory. */
	json_t *(*describe)(const struct group *group, const struct report *report);
	bool shows_nodes; /* in a second table on screen */
};

/* Gives the table in *@made, unless that is NULL. */
int ranking_add(const struct ranking *ranking, const struct keyed *groups,
		const struct report *report, struct result *result, struct table **made);
/* Groups @slices first. */
int ranking_of(const struct ranking *ranking, const struct keyed *slices, subject_of *subject,
	       const struct report *report, struct result *result);

/* The common columns, and their members for @tally. */
void ranking_columns(struct table *table, const struct report *report);
json_t *ranking_row(const struct tally *tally, const struct report *report);

/* These give null for what is not known. */
json_t *value_percent(double part, double whole);
json_t *value_share_error(const struct report *report, uint64_t part, uint64_t whole);
json_t *value_if(const struct report *report, enum tells needs, uint64_t count);
json_t *value_thread(const struct thread *thread); /* "name/tid" */
json_t *value_address(uint64_t address);
json_t *value_line(const char *line); /* of code_line() */
json_t *value_function(struct symbol *function);

/* @row with the members of @more, which it takes over. NULL if either is. */
json_t *row_join(json_t *row, json_t *more);

#endif
