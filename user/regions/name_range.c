// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Passes names on to the allocation tracker, if `record --allocs` has loaded it. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

#include "pmubench.h"
#include "preload/names.h"

static __typeof__(&pmubench_allocs_name) tracker;

static void find_tracker(void)
{
	tracker = dlsym(RTLD_DEFAULT, "pmubench_allocs_name");
	if (!tracker)
		dlerror();
}

void pmubench_name_range(const void *start, size_t size, const char *name)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct frame caller = CALLER_FRAME();
	int saved = errno;

	pthread_once(&once, find_tracker);
	if (tracker)
		tracker(start, size, name, &caller);
	errno = saved;
}
