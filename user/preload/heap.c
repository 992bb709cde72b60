// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* malloc and its family. */
#include <sys/param.h>
#include <sys/user.h>

#include "base/util.h"
#include "preload/tracker.h"

/* A macro, so that the frame is that of the exported function. */
#define ALLOCATE(size, call)                                                  \
	({                                                                    \
		struct frame caller_ = CALLER_FRAME();                        \
		enum nesting outer_ = tracker_enter();                        \
		void *block_ = call;                                          \
		if (block_ && outer_ == OUTSIDE)                              \
			log_begin(ALLOC_BLOCK, block_, size, &caller_, NULL); \
		tracker_leave(outer_);                                        \
		block_;                                                       \
	})

EXPORT void *malloc(size_t size)
{
	return ALLOCATE(size, NEXT(malloc)(size));
}

EXPORT void *calloc(size_t nmemb, size_t size)
{
	__typeof__(&calloc) next = NEXT(calloc);

	return next ? ALLOCATE(nmemb * size, next(nmemb, size)) : NULL;
}

EXPORT void *memalign(size_t alignment, size_t size)
{
	return ALLOCATE(size, NEXT(memalign)(alignment, size));
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
	return ALLOCATE(size, NEXT(aligned_alloc)(alignment, size));
}

EXPORT void *valloc(size_t size)
{
	return ALLOCATE(size, NEXT(valloc)(size));
}

EXPORT void *pvalloc(size_t size)
{
	return ALLOCATE(roundup(size, PAGE_SIZE), NEXT(pvalloc)(size));
}

EXPORT int posix_memalign(void **memptr, size_t alignment, size_t size)
{
	int err;

	ALLOCATE(size, (err = NEXT(posix_memalign)(memptr, alignment, size)) ? NULL : *memptr);
	return err;
}

/* A failure leaves the old block; a size of 0 frees it. */
#define REALLOCATE(old, size, empty, call)                                   \
	ALLOCATE(size, ({                                                    \
			 uintptr_t old_ = (uintptr_t)(old);                  \
			 uint64_t before_ = old_ ? log_time() : 0;           \
			 void *new_ = call;                                  \
			 if (old_ && (new_ || (empty)) && outer_ == OUTSIDE) \
				 log_end(ALLOC_FREE, old_, 0, before_);      \
			 new_;                                               \
		 }))

EXPORT void *realloc(void *ptr, size_t size)
{
	return REALLOCATE(ptr, size, !size, NEXT(realloc)(ptr, size));
}

EXPORT void *reallocarray(void *ptr, size_t nmemb, size_t size)
{
	return REALLOCATE(ptr, nmemb * size, !nmemb || !size, NEXT(reallocarray)(ptr, nmemb, size));
}

EXPORT void free(void *ptr)
{
	enum nesting outer = tracker_enter();

	if (ptr && outer == OUTSIDE)
		log_end(ALLOC_FREE, (uintptr_t)ptr, 0, log_time());
	NEXT(free)(ptr);
	tracker_leave(outer);
}

/* C23's. Passing on to free() is always right, and not every allocator has them. */
void free_sized(void *ptr, size_t size);
void free_aligned_sized(void *ptr, size_t alignment, size_t size);

EXPORT void free_sized(void *ptr, size_t size UNUSED)
{
	free(ptr);
}

EXPORT void free_aligned_sized(void *ptr, size_t alignment UNUSED, size_t size UNUSED)
{
	free(ptr);
}
