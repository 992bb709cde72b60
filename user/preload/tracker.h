/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the functions that we stand in for have in common. Each passes its call on unchanged. */
#ifndef PRELOAD_TRACKER_H
#define PRELOAD_TRACKER_H

#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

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

/* clang-format off */
#define PASSED_ON(X) \
	X(malloc) X(free) X(calloc) X(realloc) X(reallocarray) X(memalign) X(aligned_alloc) \
	X(posix_memalign) X(valloc) X(pvalloc) X(mmap) X(munmap) X(mremap) X(dlclose) X(setuid) \
	X(setreuid) X(setresuid)
/* clang-format on */
#define MEMBER(function) __typeof__(function) *next_##function;

/* The definitions that would be used without us. */
extern struct originals {
	PASSED_ON(MEMBER)
} originals;

/*
 * All are looked up at once, before main(): later, dlsym() would clear the program's dlerror().
 * Whichever comes first does it, a call from another library's constructor or our own.
 */
void tracker_find(void);
void operators_find(void);

#define NEXT(function) (originals.next_##function ?: (tracker_find(), originals.next_##function))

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
