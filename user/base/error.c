// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

static _Thread_local struct {
	enum error_kind kind;
	char message[1024];
} last;

void error_record(enum error_kind kind, const char *fmt, ...)
{
	char text[sizeof(last.message) - 128];
	int saved = errno;
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);

	if (kind == ERROR_SYSTEM)
		snprintf(last.message, sizeof(last.message), "%s: %s", text, strerror(saved));
	else
		snprintf(last.message, sizeof(last.message), "%s", text);
	last.kind = kind;
	errno = saved;
}

const char *error_message(void)
{
	return last.message;
}

bool error_is_input(void)
{
	return last.kind == ERROR_INPUT;
}
