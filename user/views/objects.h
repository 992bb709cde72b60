/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the views of objects share. Their slices are those of usage_add(). */
#ifndef VIEWS_OBJECTS_H
#define VIEWS_OBJECTS_H

#include "views/ranking.h"

/* An access_visitor whose state is the slices. */
int objects_add(void *slices, const struct access *access);
/* A row's own members, for a group that is one object or a site's. */
json_t *objects_describe(const struct group *group, const struct report *report);
/* For each thread of @group, the busiest first. */
json_t *objects_users(const struct group *group, const struct report *report);

/* Its name, kind, function and line. */
json_t *site_row(const struct site *site);

#endif
