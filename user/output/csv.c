// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Results as RFC 4180 CSV. A value that was not measured is "n/a". */
#include <string.h>

#include "output/output.h"

void output_csv_text(FILE *file, const char *text)
{
	/* A spreadsheet would run such a cell as a formula; the apostrophe keeps it text. */
	bool formula = *text && strchr("=+-@\t\r", *text);
	bool quoted = formula || strpbrk(text, ",\"\r\n");

	if (quoted)
		fputs(formula ? "\"'" : "\"", file);
	for (; *text; text++) {
		if (*text == '"')
			fputc('"', file);
		fputc(*text, file);
	}
	if (quoted)
		fputc('"', file);
}

static void put_scalar(FILE *file, const json_t *value)
{
	if (json_is_string(value))
		output_csv_text(file, json_string_value(value));
	else if (json_is_null(value))
		fputs("n/a", file);
	else if (value)
		json_dumpf(value, file, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

/* An array of numbers is one cell, with blanks between them. */
static void put_value(FILE *file, const json_t *value)
{
	json_t *item;
	size_t i;

	if (!json_is_array(value))
		put_scalar(file, value);
	json_array_foreach(value, i, item) {
		fputs(i ? " " : "", file);
		put_scalar(file, item);
	}
}

void output_csv(FILE *file, const struct result *result, bool header)
{
	const struct table *table = result->csv ?: result->tables;
	json_t *row;
	size_t r;

	while (table && !table->key && !result->csv)
		table = table->next;
	if (!table)
		return;

	for (size_t i = 0; header && i < table->column_count; i++) {
		output_csv_text(file, table->columns[i].key);
		fputc(i + 1 < table->column_count ? ',' : '\n', file);
	}
	json_array_foreach(table->rows, r, row) {
		for (size_t i = 0; i < table->column_count; i++) {
			put_value(file, json_object_get(row, table->columns[i].key));
			fputc(i + 1 < table->column_count ? ',' : '\n', file);
		}
	}
}
