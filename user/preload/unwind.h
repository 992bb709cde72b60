/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The calling thread's stack, without frame pointers. */
#ifndef PRELOAD_UNWIND_H
#define PRELOAD_UNWIND_H

#include <stddef.h>
#include <stdint.h>

/* A function's registers when its call returns. */
struct frame {
	void *ip;
	void **sp, **bp;
};

/* Of the function that called this one. */
#define CALLER_FRAME()                                        \
	({                                                    \
		void **own_ = __builtin_frame_address(0);     \
		(struct frame){ own_[1], own_ + 2, own_[0] }; \
	})

/* Stores the return addresses from @first outwards, and gives their number. */
size_t unwind(const struct frame *first, uint64_t *addresses, size_t limit);
/* Due when code has been unloaded. */
void unwind_forget(void);

#endif
