/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Names and mappings without perf_event: the names that the module puts in its samples, and
 * /proc/PID/maps as it is when a sample of the process is drained.
 */
#ifndef RECORD_PROC_TRACKER_H
#define RECORD_PROC_TRACKER_H

#include "perfdata/writer.h"
#include "pmubench_uapi.h"

/* A short one, so that /proc is read before the process has changed much or gone. */
#define PROC_TRACKER_ROUND_MS 20

struct proc_tracker *proc_tracker_new(void);
/* Writes what has changed about the task of @record, a sample that is about to be written. */
void proc_tracker_see(struct proc_tracker *tracker, struct writer *writer,
		      const struct pmubench_record *record);
void proc_tracker_end_round(struct proc_tracker *tracker, struct writer *writer);
void proc_tracker_free(struct proc_tracker *tracker);

#endif
