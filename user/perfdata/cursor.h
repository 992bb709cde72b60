/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Reading bytes that cannot be trusted: past the end everything is 0, and @overrun says so. */
#ifndef PERFDATA_CURSOR_H
#define PERFDATA_CURSOR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

struct cursor {
	const uint8_t *at;
	size_t left;
	bool overrun;
};

/* Splits off the next @count items of @size bytes. */
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t count, size_t size)
{
	struct cursor part = { .at = cursor->at };

	if (__builtin_mul_overflow(count, size, &part.left) || part.left > cursor->left) {
		cursor->left = part.left = 0;
		cursor->overrun = part.overrun = true;
	}
	cursor->at += part.left;
	cursor->left -= part.left;
	return part;
}

static inline void cursor_copy(struct cursor *cursor, void *to, size_t size)
{
	struct cursor part = cursor_take(cursor, 1, size);

	if (part.overrun)
		memset(to, 0, size);
	else
		memcpy(to, part.at, size);
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
	uint32_t value;

	cursor_copy(cursor, &value, sizeof(value));
	return value;
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
	uint64_t value;

	cursor_copy(cursor, &value, sizeof(value));
	return value;
}

/* Copies the text at the cursor, or as much as fits. */
static inline void cursor_text(struct cursor cursor, char *text, size_t size)
{
	size_t length = strnlen((const char *)cursor.at, MIN(cursor.left, size - 1));

	memcpy(text, cursor.at, length);
	text[length] = '\0';
}

#endif
