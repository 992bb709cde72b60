/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the functions that we stand in for have in common. Each passes its call on unchanged. */
#ifndef PRELOAD_TRACKER_H
#define PRELOAD_TRACKER_H

#include "preload/log.h"

#define EXPORT __attribute__((visibility("default")))

/* Only the outermost call is the program's: an allocator calls mmap, and new calls malloc. */
enum nesting {
	OUTSIDE,
	/*
	 * Ends with the first allocation inside the operator, since that may be followed by the
	 * program's new-handler, or by an exception that never returns to us.
	 */
	IN_OPERATOR,
	INSIDE,
};

extern _Thread_local enum nesting nesting;

/* The definition of @name that would be used without us, or NULL. It is kept in @cache. */
void *tracker_find(void *_Atomic *cache, const char *name);

#define NEXT(function)                                                               \
	({                                                                           \
		static void *_Atomic next_;                                          \
		(__typeof__(&(function)))(next_ ?: tracker_find(&next_, #function)); \
	})

/* Returns what tracker_leave() needs. Calls are to be logged if that is OUTSIDE. */
static inline enum nesting tracker_enter(void)
{
	enum nesting outer = nesting;

	nesting = INSIDE;
	return outer;
}

static inline void tracker_leave(enum nesting outer)
{
	nesting = outer == INSIDE ? INSIDE : OUTSIDE;
}

#endif
