// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * C++'s new and delete, by their mangled names: in jemalloc and its like they never reach malloc.
 * Every form takes up to three words in registers, so one signature serves to pass any of them on.
 */
#include <dlfcn.h>
#include <stdlib.h>

#include "preload/tracker.h"

typedef void *new_function(size_t size, size_t second, size_t third);
typedef void delete_function(void *block, size_t second, size_t third);

enum {
	ALIGNED = 1,
	NOTHROW = 2
};

struct form {
	const char *name;
	unsigned int flags;
	void *_Atomic next;
};

/*
 * A C program that loads C++ with dlopen() has no operators that come after ours. We then do as
 * the standard ones do. That is settled once, so that a block is freed as it was allocated.
 */
static void *find_next(struct form *form)
{
	static void *_Atomic plain_new;
	static _Atomic bool absent;

	if (!absent && !plain_new)
		absent = !tracker_find(&plain_new, "_Znwm");
	return absent ? NULL : tracker_find(&form->next, form->name);
}

/* The operator that @code would have called without us, or NULL. */
static new_function *find_in_scope(const struct form *form, const void *code)
{
	Dl_info place, ours;
	void *library, *own;

	if (!dladdr(code, &place) || !dladdr(form, &ours))
		return NULL;
	library = dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
	own = library ? dlsym(library, form->name) : NULL;
	return own && dladdr(own, &place) && place.dli_fbase != ours.dli_fbase ? own : NULL;
}

/* Out of memory: the caller's own C++ library runs the new-handler, and throws. */
static void *new_in_library(const struct form *form, const void *code, size_t size, size_t second,
			    size_t third)
{
	/* One operator may jump to another, whose caller then seems to be us. */
	static _Thread_local const void *last_code;
	new_function *own = find_in_scope(form, code);

	if (own)
		last_code = code;
	else
		own = find_in_scope(form, last_code);
	if (own)
		return own(size, second, third);
	if (!(form->flags & NOTHROW))
		abort();
	return NULL;
}

static inline void *allocate(struct form *form, struct frame caller, size_t size, size_t second,
			     size_t third)
{
	new_function *next = form->next ?: find_next(form);
	enum nesting outer = nesting;
	void *block;

	if (outer == OUTSIDE)
		nesting = IN_OPERATOR;
	if (next) {
		block = next(size, second, third);
	} else {
		block = form->flags & ALIGNED ? aligned_alloc(second, size ?: 1) :
						malloc(size ?: 1);
		block = block ?: new_in_library(form, caller.ip, size, second, third);
	}
	if (outer == OUTSIDE) {
		nesting = INSIDE;
		if (block)
			log_begin(ALLOC_BLOCK, block, size, &caller, NULL);
		nesting = OUTSIDE;
	}
	return block;
}

static inline void release(struct form *form, void *block, size_t second, size_t third)
{
	delete_function *next = form->next ?: find_next(form);
	enum nesting outer = tracker_enter();

	if (block && outer == OUTSIDE)
		log_end(ALLOC_FREE, (uintptr_t)block, 0, log_time());
	if (next)
		next(block, second, third);
	else
		free(block);
	nesting = outer;
}

#define NEW(symbol, flags)                                                   \
	new_function symbol;                                                 \
	EXPORT void *symbol(size_t size, size_t second, size_t third)        \
	{                                                                    \
		static struct form form = { #symbol, flags, NULL };          \
		return allocate(&form, CALLER_FRAME(), size, second, third); \
	}

#define DELETE(symbol)                                               \
	delete_function symbol;                                      \
	EXPORT void symbol(void *block, size_t second, size_t third) \
	{                                                            \
		static struct form form = { #symbol, 0, NULL };      \
		release(&form, block, second, third);                \
	}

/* For single objects, and for arrays. */
#define NEWS(arguments, flags) NEW(_Znwm##arguments, flags) NEW(_Znam##arguments, flags)
#define DELETES(arguments) DELETE(_ZdlPv##arguments) DELETE(_ZdaPv##arguments)

NEWS(, 0)
NEWS(RKSt9nothrow_t, NOTHROW)
NEWS(St11align_val_t, ALIGNED)
NEWS(St11align_val_tRKSt9nothrow_t, ALIGNED | NOTHROW)
DELETES()
DELETES(m)
DELETES(RKSt9nothrow_t)
DELETES(St11align_val_t)
DELETES(mSt11align_val_t)
DELETES(St11align_val_tRKSt9nothrow_t)
