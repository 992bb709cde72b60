/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Arrays that grow. */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include <stdlib.h>

#include "base/error.h"

/*
 * Appends to @items, which starts as NULL, and counts it in @count. The room doubles whenever the
 * count is 0 or a power of two, so that none has to be stored. Gives 0 or -ENOMEM.
 */
#define array_append(items, count, ...)                                                            \
	({                                                                                         \
		size_t used_ = (count);                                                            \
		__typeof__(items) grown_ = (items);                                                \
		if (!(used_ & (used_ - 1)))                                                        \
			grown_ = reallocarray(grown_, used_ * 2 + 1, sizeof(__typeof__(*grown_))); \
		if (grown_)                                                                        \
			((items) = grown_)[(count)++] = (__VA_ARGS__);                             \
		grown_ ? 0 : error_nomem();                                                        \
	})

#endif
