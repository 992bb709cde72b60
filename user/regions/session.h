/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The tool's side of named regions: open a session, run the command, and report. */
#ifndef REGIONS_SESSION_H
#define REGIONS_SESSION_H

#include "base/result.h"
#include "counters/ticks.h"
#include "events/metric.h"
#include "regions/arena.h"

struct region_session {
	/* The caller's */
	enum source_kind wanted;
	bool per_thread;
	struct event_list *events; /* empty for the default ones */
	const struct metric_list *metrics;

	bool defaulted;
	struct source source;
	struct arena arena;
	struct ticks_mark opened;
};

/* Programs that this process starts from now on gather their regions, for as long as it lives. */
int region_session_open(struct region_session *session);
int region_session_report(const struct region_session *session, struct result *result);
/* An error if something went unmeasured that should have been measured. */
int region_session_outcome(const struct region_session *session);

#endif
