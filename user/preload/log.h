/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The tracker's end of the pool. Nothing here allocates, or changes errno. */
#ifndef PRELOAD_LOG_H
#define PRELOAD_LOG_H

#include <sys/types.h>

#include "preload/pool.h"
#include "preload/unwind.h"

/* Finds the pool. Until that has succeeded, and once the recorder has gone, nothing is logged. */
void log_attach(void);
/* Says that this program is tracked. */
void log_start(void);
/* After a fork, or when code has been unloaded: the same addresses are then other stacks. */
void log_renew(void);
/* Lets the programs that @uid runs from now on find the pool. */
void log_admit(uid_t uid);

/* For an event that is logged only once its call has succeeded. */
uint64_t log_time(void);
/* @extra is as large as pool_extra_slots() says. */
void log_begin(enum alloc_kind kind, const void *address, size_t size, const struct frame *caller,
	       const void *extra);
void log_end(enum alloc_kind kind, uintptr_t address, size_t size, uint64_t time);

#endif
