// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * C++'s new and delete, by their mangled names: in jemalloc and its like they never reach malloc.
 * Every form takes up to three words in registers, so one signature serves to pass any of them on.
 */
#include "base/util.h"
#include "preload/tracker.h"

typedef void *new_function(size_t size, size_t second, size_t third);
typedef void delete_function(void *block, size_t second, size_t third);

enum {
	ALIGNED = 1,
	NOTHROW = 2
};

/* clang-format off */
/* Each for single objects and for arrays. */
#define NEWS(X, arguments, flags) X(_Znwm##arguments, flags) X(_Znam##arguments, flags)
#define DELETES(X, arguments) X(_ZdlPv##arguments, 0) X(_ZdaPv##arguments, 0)
#define EACH_NEW(X) \
	NEWS(X, , 0) NEWS(X, RKSt9nothrow_t, NOTHROW) NEWS(X, St11align_val_t, ALIGNED) \
	NEWS(X, St11align_val_tRKSt9nothrow_t, ALIGNED | NOTHROW)
#define EACH_DELETE(X) \
	DELETES(X, ) DELETES(X, m) DELETES(X, RKSt9nothrow_t) DELETES(X, St11align_val_t) \
	DELETES(X, mSt11align_val_t) DELETES(X, St11align_val_tRKSt9nothrow_t)

#define INDEX(symbol, flags) FORM##symbol,
#define FORM(symbol, flags) { #symbol, flags, NULL },

enum { EACH_NEW(INDEX) EACH_DELETE(INDEX) };

static struct form {
	const char *name;
	unsigned int flags;
	void *next;
} forms[] = { EACH_NEW(FORM) EACH_DELETE(FORM) };
/* clang-format on */

/*
 * A C program that loads C++ with dlopen() has no operators that come after ours. We then do as
 * the standard ones do. That is settled once, so that a block is freed as it was allocated.
 */
void operators_find(void)
{
	static bool found;
	enum nesting outer;

	if (found)
		return;
	found = true;
	tracker_find();
	outer = tracker_enter();
	for (size_t i = 0; i < ARRAY_SIZE(forms) && (!i || forms->next); i++)
		forms[i].next = dlsym(RTLD_NEXT, forms[i].name);
	dlerror();
	nesting = outer;
}

static inline void *find_next(const struct form *form)
{
	if (!form->next)
		operators_find();
	return form->next;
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
	new_function *next = find_next(form);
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
	delete_function *next = find_next(form);
	enum nesting outer = tracker_enter();

	if (block && outer == OUTSIDE)
		log_end(ALLOC_FREE, (uintptr_t)block, 0, log_time());
	if (next)
		next(block, second, third);
	else
		free(block);
	nesting = outer;
}

#define NEW(symbol, flags)                                                                  \
	new_function symbol;                                                                \
	EXPORT void *symbol(size_t size, size_t second, size_t third)                       \
	{                                                                                   \
		return allocate(&forms[FORM##symbol], CALLER_FRAME(), size, second, third); \
	}

#define DELETE(symbol, flags)                                        \
	delete_function symbol;                                      \
	EXPORT void symbol(void *block, size_t second, size_t third) \
	{                                                            \
		release(&forms[FORM##symbol], block, second, third); \
	}

EACH_NEW(NEW)
EACH_DELETE(DELETE)
