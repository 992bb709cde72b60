/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The module as a source: sets of events that follow threads. */
#ifndef COUNTERS_MODULE_SET_H
#define COUNTERS_MODULE_SET_H

#include <sys/types.h>

#include "counters/source.h"

/* Makes the module @source. -ENOENT: it is not loaded; -ENODATA: it does not hold the counters. */
int module_probe(struct source *source);

/* Returns the descriptor of a set that has the hardware events of @events, in their order. */
int module_set_open(const struct source *source, const struct event_list *events,
		    enum pmubench_scope scope, unsigned int flags, pid_t pid);

#endif
