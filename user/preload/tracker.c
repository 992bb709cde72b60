// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The life of the tracker in a process, and the calls other than allocations that bear on it. */
#include <errno.h>
#include <string.h>

#include "preload/names.h"
#include "preload/tracker.h"

_Thread_local enum nesting nesting;

struct originals originals;

void tracker_find(void)
{
	static bool begun;
	int saved = errno;

	/* Before glibc 2.34 dlsym() calls calloc(), and copes if that fails. */
	if (begun)
		return;
	begun = true;
#define FIND(function) originals.next_##function = dlsym(RTLD_NEXT, #function);
	PASSED_ON(FIND)
	log_attach();
	errno = saved;
}

/* A malloc in the executable comes before ours. Ours, when called, ends IN_OPERATOR. */
static bool is_in_use(void)
{
	void *(*volatile allocate)(size_t) = malloc;
	void (*volatile release)(void *) = free;
	void *block;
	bool used;

	nesting = IN_OPERATOR;
	block = allocate(1);
	used = nesting == OUTSIDE;
	nesting = INSIDE;
	release(block);
	return used;
}

static __attribute__((constructor)) void start(void)
{
	int saved = errno;

	nesting = INSIDE;
	tracker_find();
	operators_find();
	/* Again, as a sanitizer allocates before there is an environment. */
	log_attach();
	/* At once, since a child's first call could come from a vfork of its own. */
	pthread_atfork(NULL, NULL, log_renew);
	if (is_in_use())
		log_start();
	nesting = OUTSIDE;
	errno = saved;
}

/* AddressSanitizer stops a program in which another library comes before it. */
const char *__asan_default_options(void);

EXPORT const char *__asan_default_options(void)
{
	return "verify_asan_link_order=0";
}

EXPORT int dlclose(void *handle)
{
	int result = NEXT(dlclose)(handle);

	unwind_forget();
	log_renew();
	return result;
}

/* A server that root records gives up its rights, and may then execute the real program. */

EXPORT int setuid(uid_t uid)
{
	log_admit(uid);
	return NEXT(setuid)(uid);
}

EXPORT int setreuid(uid_t ruid, uid_t euid)
{
	log_admit(euid);
	return NEXT(setreuid)(ruid, euid);
}

EXPORT int setresuid(uid_t ruid, uid_t euid, uid_t suid)
{
	log_admit(euid);
	return NEXT(setresuid)(ruid, euid, suid);
}

/* Also from inside an allocator, which may well name its own parts. */
EXPORT void pmubench_allocs_name(const void *start, size_t size, const char *name,
				 const struct frame *caller)
{
	char text[ALLOC_NAME_SIZE] = "";
	enum nesting outer = tracker_enter();

	if (name)
		strncpy(text, name, sizeof(text) - 1);
	if (size && !(((uintptr_t)start | size) >> POOL_SIZE_BITS))
		log_begin(ALLOC_NAME, start, size, caller, text);
	nesting = outer;
}
