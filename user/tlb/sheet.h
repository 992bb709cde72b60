/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Lines and cells of a text table, as programs and spreadsheets save one. */
#ifndef TLB_SHEET_H
#define TLB_SHEET_H

#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"

#define SHEET_MAX_LINE 65536
#define SHEET_MAX_CELLS 1024

struct sheet {
	const char *path;
	FILE *file;
	char *buffer, *next, *end;
	char newline;
	char separator; /* ' ' stands for any run of blanks */
	size_t line_number;
	char *line; /* valid until the next is read; splitting changes it */
	char *cells[SHEET_MAX_CELLS];
	size_t cell_count;
};

/* "-" is standard input. Close the sheet after a failure too. */
int sheet_open(struct sheet *sheet, const char *path);
void sheet_close(struct sheet *sheet);
/* Reads the next line that holds anything. Returns 1, or 0 at the end. */
int sheet_next(struct sheet *sheet);
/* Takes the separator from the current line, which is a header. */
void sheet_choose_separator(struct sheet *sheet);
/*
 * Splits @text into the cells from @first up to @end, trimmed and unquoted. Returns the rest of
 * the text, or NULL if there is none.
 */
char *sheet_split(struct sheet *sheet, char *text, size_t first, size_t end);
/* A finite number, not negative. Unless commas separate cells, one may be the decimal mark. */
bool sheet_number(const struct sheet *sheet, const char *cell, double *number);

#define sheet_error(sheet, fmt, ...) \
	error_input("%s:%zu: " fmt, (sheet)->path, (sheet)->line_number, ##__VA_ARGS__)

#endif
