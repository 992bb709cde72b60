/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Rows too many to keep: a feature hands them on one by one. */
#ifndef BASE_ROWS_H
#define BASE_ROWS_H

#include <stddef.h>
#include <stdint.h>

struct field {
	enum {
		FIELD_UNKNOWN,
		FIELD_NUMBER,
		FIELD_ADDRESS,
		FIELD_TEXT
	} kind;
	union {
		uint64_t number;
		const char *text;
	};
};

struct row_sink {
	/* @keys last until the last row, which has a field for each. */
	int (*begin)(struct row_sink *sink, const char *const *keys, size_t count);
	int (*put)(struct row_sink *sink, const struct field *fields);
};

#endif
