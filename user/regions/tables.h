/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Summaries of regions, as JSON and as tables. */
#ifndef REGIONS_TABLES_H
#define REGIONS_TABLES_H

#include "base/result.h"
#include "events/metric.h"
#include "regions/summary.h"

struct region_tables {
	const struct source *source;
	const struct event_list *events;
	const struct metric_list *metrics;
	double period_ns; /* of a tick */
	struct result *result;
	struct table *flat;
};

/* Starts @tables->result with the table for CSV. */
void region_tables_begin(struct region_tables *tables);
/* The JSON object for @summary. */
json_t *region_describe(const struct region_tables *tables, const struct region_summary *summary);
/* These two show such an object. @thread is NULL for all threads together. */
void region_show(const struct region_tables *tables, const char *name, const char *thread,
		 const json_t *region);
void region_show_tails(const struct region_tables *tables, const json_t *regions);

#endif
