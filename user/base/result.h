/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What a feature returns: facts, tables and notes, in no particular output format. Values are
 * jansson's, and every call here takes over the references that it is given.
 *
 * The builders accept NULL and remember a failed allocation, so a feature checks once, with
 * result_check(). A value that was not measured is null, never 0.
 */
#ifndef BASE_RESULT_H
#define BASE_RESULT_H

#include <jansson.h>
#include <stdbool.h>

#include "base/util.h"

/* How a number is shown to people. CSV and JSON always hold the unscaled value. */
enum unit_kind {
	UNIT_NONE,    /* as it is: text, ids */
	UNIT_COUNT,   /* 1,234,567; a real keeps one decimal */
	UNIT_BYTES,   /* 2 MiB */
	UNIT_NS,      /* 1.5 ms */
	UNIT_PERCENT, /* 12.5% */
};

enum tone {
	TONE_PLAIN,
	TONE_GOOD,
	TONE_BAD
};

struct column {
	const char *key;   /* in a row, and in the CSV header */
	const char *title; /* on screen; NULL leaves the column to CSV and JSON */
	enum unit_kind unit;
};

struct table {
	struct table *next;
	struct result *result;
	const char *key;
	const char *title;
	struct column *columns;
	size_t column_count;
	json_t *rows;  /* objects; a member that is no column appears in JSON only */
	json_t *tones; /* for each row, column key -> enum tone */
	json_t *strings;
};

struct fact {
	struct fact *next;
	struct column column;
	json_t *value;
};

/* Zero-initialise one to begin. */
struct result {
	struct fact *facts;
	struct table *tables, *last_table;
	struct table *csv; /* one of the tables, if CSV is not to hold the first that has a key */
	json_t *notes;
	bool failed;
};

/* @key and @title are string constants. Without a title, the fact appears in JSON only. */
void result_fact(struct result *result, const char *key, const char *title, enum unit_kind unit,
		 json_t *value);
/* Something that the reader of the numbers should know. */
void result_note(struct result *result, const char *fmt, ...) PRINTF(2, 3);
/*
 * @key, a string constant, names the rows in JSON; without one the table appears on screen only.
 * CSV holds the first table that has a key. @title may be NULL, and is copied.
 */
struct table *result_table(struct result *result, const char *key, const char *title);
int result_check(const struct result *result);
/* Leaves @result empty, ready for reuse. */
void result_free(struct result *result);

/* The strings are copied. */
void table_column(struct table *table, const char *key, const char *title, enum unit_kind unit);
void table_columns(struct table *table, const struct column *columns, size_t count);
void table_row(struct table *table, json_t *row);
/* Colours a cell of the newest row. */
void table_tone(struct table *table, const char *key, enum tone tone);

/* Any bytes as a string, with U+FFFD for what is not UTF-8; NULL gives null. */
json_t *value_text(const char *text);
json_t *value_count(uint64_t count);
/* NaN and infinity give null. */
json_t *value_real(double real);

#endif
