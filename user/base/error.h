/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A function that fails returns a negative errno (or NULL) and leaves a sentence for the user
 * here. Only the command line prints it.
 */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <errno.h>
#include <stdbool.h>

#include "base/util.h"

enum error_kind {
	ERROR_FAILURE,
	ERROR_SYSTEM, /* a failure, whose message gains strerror() */
	ERROR_INPUT,  /* the user's mistake: exit status 2 */
};

/* The arguments may include error_message(), to add context to it. */
void error_record(enum error_kind kind, const char *fmt, ...) PRINTF(2, 3);
const char *error_message(void);
bool error_is_input(void);

/* If @err is an error, puts "@context: " before its message. Returns @err. */
static inline int error_prefix(int err, const char *context)
{
	if (err < 0)
		error_record(error_is_input() ? ERROR_INPUT : ERROR_FAILURE, "%s: %s", context,
			     error_message());
	return err;
}

static inline int error_errno(void)
{
	int err = -errno;

	return err < 0 ? err : -EIO;
}

/* Macros, so that the compiler and the analyser see that the value is negative. */
#define error_set(errnum, ...) (error_record(ERROR_FAILURE, __VA_ARGS__), -(errnum))
#define error_sys(...) (error_record(ERROR_SYSTEM, __VA_ARGS__), error_errno())
#define error_input(...) (error_record(ERROR_INPUT, __VA_ARGS__), -EINVAL)
#define error_nomem() error_set(ENOMEM, "out of memory")

#endif
