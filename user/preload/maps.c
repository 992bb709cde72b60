// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* mmap and its family. */
#include <stdarg.h>
#include <sys/param.h>
#include <sys/user.h>

#include "preload/tracker.h"

static size_t whole_pages(size_t size)
{
	return roundup(size, PAGE_SIZE);
}

EXPORT void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
	struct frame caller = CALLER_FRAME();
	enum nesting outer = tracker_enter();
	void *start = NEXT(mmap)(addr, len, prot, flags, fd, offset);

	if (start != MAP_FAILED && outer == OUTSIDE)
		log_begin(ALLOC_MAP, start, whole_pages(len), &caller, NULL);
	nesting = outer;
	return start;
}

EXPORT __typeof__(mmap) mmap64 __attribute__((alias("mmap")));

EXPORT int munmap(void *addr, size_t len)
{
	enum nesting outer = tracker_enter();
	uint64_t before = log_time();
	int failed = NEXT(munmap)(addr, len);

	if (!failed && outer == OUTSIDE)
		log_end(ALLOC_UNMAP, (uintptr_t)addr, whole_pages(len), before);
	nesting = outer;
	return failed;
}

EXPORT void *mremap(void *addr, size_t old_len, size_t new_len, int flags, ...)
{
	uint64_t before = log_time(), old[sizeof(struct pool_slot) / 8] = { (uintptr_t)addr };
	struct frame caller = CALLER_FRAME();
	enum nesting outer = tracker_enter();
	va_list rest;
	void *start;

	va_start(rest, flags);
	start = NEXT(mremap)(addr, old_len, new_len, flags, va_arg(rest, void *));
	va_end(rest);
	if (start != MAP_FAILED && outer == OUTSIDE) {
		if (old_len && !(flags & MREMAP_DONTUNMAP))
			log_end(ALLOC_UNMAP, (uintptr_t)addr, whole_pages(old_len), before);
		log_begin(ALLOC_REMAP, start, whole_pages(new_len), &caller, old);
	}
	nesting = outer;
	return start;
}
