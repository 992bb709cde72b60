/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Prints results, in the format and to the file that the user chose. */
#ifndef OUTPUT_OUTPUT_H
#define OUTPUT_OUTPUT_H

#include <stdio.h>

#include "base/result.h"
#include "output/replacement.h"

enum output_format {
	OUTPUT_TABLE,
	OUTPUT_CSV,
	OUTPUT_JSON,
	OUTPUT_MARKDOWN,
	OUTPUT_HTML /* of a recording; --format does not offer it */
};

struct output {
	enum output_format format;
	const char *path; /* NULL: standard output */
	FILE *file;
	bool continued; /* a result has been printed already */
	/* A regular file is replaced in one step, by output_close(), or not at all. */
	bool whole;
	struct replacement replacement;
};

int output_parse_format(const char *name, enum output_format *format);
/*
 * Lets a command that takes long, or changes something, fail early on a bad path. An existing
 * file keeps its contents until there is a result to replace them.
 */
int output_open(struct output *output);
/*
 * Prints and flushes; notes go to standard error. Further results continue the stream: CSV
 * repeats no header, and JSON has one object on each line.
 */
int output_print(struct output *output, const struct result *result);
/* For those who write to the file themselves: opens it, and empties it the first time. */
int output_begin(struct output *output);
int output_flush(struct output *output);
void output_notes(const struct result *result);
int output_close(struct output *output);

/* One line on standard error, after the program's name, with control characters made harmless. */
void output_message(const char *fmt, ...) PRINTF(1, 2);

/* The formats, for output_print(). */
int output_text(FILE *file, const struct result *result);
void output_csv(FILE *file, const struct result *result, bool header);
void output_csv_text(FILE *file, const char *text);
int output_json(FILE *file, const struct result *result);
/* NULL without memory. */
json_t *output_json_object(const struct result *result);
int output_html(FILE *file, const struct result *result);
void output_markdown(FILE *file, const struct result *result);

/* For the formats that people read. */
struct output_cell {
	char buffer[48];
};

const char *output_value(struct output_cell *cell, const json_t *value, enum unit_kind unit);
bool output_shows(const struct table *table);

#endif
