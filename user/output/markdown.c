// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What the screen would show, and the notes, as GitHub's Markdown. */
#include <string.h>

#include "output/output.h"

static void put_text(FILE *file, const char *text)
{
	for (; *text; text++) {
		if (strchr("\\`*_[]<>|&~$#@", *text))
			fputc('\\', file);
		fputc((unsigned char)*text < ' ' ? ' ' : *text, file);
	}
}

static void put_value(FILE *file, const json_t *value, enum unit_kind unit)
{
	struct output_cell cell;

	put_text(file, output_value(&cell, value, unit));
}

/* Prints the titles when @row is NULL. */
static void put_row(FILE *file, const struct table *table, const json_t *row)
{
	for (size_t i = 0; i < table->column_count; i++) {
		const struct column *column = &table->columns[i];

		if (!column->title)
			continue;
		fputs("| ", file);
		if (row)
			put_value(file, json_object_get(row, column->key), column->unit);
		else
			put_text(file, column->title);
		fputc(' ', file);
	}
	fputs("|\n", file);
}

static void put_table(FILE *file, const struct table *table)
{
	json_t *row;
	size_t i;

	if (table->title) {
		fputs("#### ", file);
		put_text(file, table->title);
		fputs("\n\n", file);
	}
	put_row(file, table, NULL);
	for (i = 0; i < table->column_count; i++)
		if (table->columns[i].title)
			fputs(table->columns[i].unit == UNIT_NONE ? "|---" : "|--:", file);
	fputs("|\n", file);
	json_array_foreach(table->rows, i, row)
		put_row(file, table, row);
}

void output_markdown(FILE *file, const struct result *result)
{
	json_t *note;
	size_t i;

	for (const struct fact *fact = result->facts; fact; fact = fact->next) {
		if (!fact->column.title)
			continue;
		fprintf(file, "- %s: ", fact->column.title);
		put_value(file, fact->value, fact->column.unit);
		fputc('\n', file);
	}
	for (const struct table *table = result->tables; table; table = table->next) {
		if (!output_shows(table))
			continue;
		fputc('\n', file);
		put_table(file, table);
	}
	json_array_foreach(result->notes, i, note) {
		fputs("\n> Note: ", file);
		put_text(file, json_string_value(note));
		fputc('\n', file);
	}
}
