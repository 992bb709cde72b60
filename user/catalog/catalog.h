/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Events as tables to show, and as the vendors' JSON. The library needs neither. */
#ifndef CATALOG_CATALOG_H
#define CATALOG_CATALOG_H

#include "base/result.h"
#include "events/metric.h"

/*
 * Adds the events of a JSON file, or of a folder of them, to @cpu->tables, which the caller
 * frees. Before @path, "core=" or "atom=" says which of a hybrid's cores they are for.
 */
int catalog_load(struct event_cpu *cpu, const char *path);

/* The events of @cpu whose names hold @pattern, which may have the shell's wildcards. */
int catalog_list(const struct event_cpu *cpu, const char *pattern, struct result *result);
/* Of assigned events. */
void catalog_describe(const struct event_cpu *cpu, const struct event_list *list,
		      const struct metric_list *metrics, struct result *result);

/* A table of assigned events, with the columns that they need, and the row of one of them. */
struct table *catalog_table(const struct event_list *list, struct result *result);
json_t *catalog_row(const struct event *event);
/* On screen only: extra MSRs, pairs, and what differs on efficient cores. */
void catalog_remarks(const struct event_list *list, struct result *result);

json_t *value_hex(uint64_t value);

#endif
