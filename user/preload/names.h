/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the tracker exports for libpmubench. Programs built long ago use it, so it never changes. */
#ifndef PRELOAD_NAMES_H
#define PRELOAD_NAMES_H

#include "preload/unwind.h"

void pmubench_allocs_name(const void *start, size_t size, const char *name,
			  const struct frame *caller);

#endif
