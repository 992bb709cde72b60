/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The recorder's end of the allocation tracker. */
#ifndef RECORD_ALLOC_LOG_H
#define RECORD_ALLOC_LOG_H

#include "perfdata/writer.h"
#include "record/scope.h"

struct alloc_log;

/* Changes the environment, so that a command that is started afterwards is tracked. */
int alloc_log_open(struct alloc_log **log, struct writer *writer, struct scope *scope);
/* Returns how many milliseconds may pass before the next drain. */
int alloc_log_drain(struct alloc_log *log);
/* Drains what is left, and adds to @statistics. The side band must have stopped. */
int alloc_log_stop(struct alloc_log *log, json_t *statistics);
/* Programs that are still running stop tracking. Accepts NULL. */
void alloc_log_close(struct alloc_log *log);

#endif
