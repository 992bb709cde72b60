// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Results for people: aligned columns, units, colour on a terminal. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/error.h"
#include "base/units.h"
#include "output/output.h"
#include "output/terminal.h"

#define GAP 2

struct layout {
	size_t width;
	bool numeric;
	bool wraps; /* the last column, if it is text */
};

static const char *format_number(struct output_cell *cell, const json_t *value, enum unit_kind unit)
{
	double real = json_number_value(value);
	bool whole = json_is_integer(value);
	uint64_t size = whole ? (uint64_t)llabs(json_integer_value(value)) :
				(uint64_t)roundl(fminl(fabsl(real), UINT64_MAX));
	const char *sign = real < 0 ? "-" : "";
	char *text = cell->buffer;
	size_t room = sizeof(cell->buffer);

	if (unit == UNIT_PERCENT)
		snprintf(text, room, "%.1f%%", real);
	else if (unit == UNIT_BYTES)
		snprintf(text, room, "%s%s", sign, units_bytes(size).text);
	else if (unit == UNIT_NS && (whole || size >= 1000))
		snprintf(text, room, "%s%s", sign, units_ns(size).text);
	else if (unit == UNIT_NS)
		snprintf(text, room, "%.1f ns", real);
	else if (unit == UNIT_COUNT && (whole || size >= 1000))
		snprintf(text, room, "%s%s", sign, units_count(size).text);
	else if (unit == UNIT_COUNT)
		snprintf(text, room, "%.1f", real);
	else if (whole)
		snprintf(text, room, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
	else
		snprintf(text, room, "%g", real);
	return text;
}

const char *output_value(struct output_cell *cell, const json_t *value, enum unit_kind unit)
{
	if (json_is_string(value))
		return json_string_value(value);
	if (json_is_number(value))
		return format_number(cell, value, unit);
	if (json_is_boolean(value))
		return json_is_true(value) ? "yes" : "no";
	return value ? "n/a" : "";
}

static void print_facts(FILE *file, const struct fact *facts)
{
	size_t width = 0;

	for (const struct fact *fact = facts; fact; fact = fact->next)
		if (fact->column.title)
			width = MAX(width, strlen(fact->column.title));

	for (const struct fact *fact = facts; fact; fact = fact->next) {
		struct output_cell cell;

		if (!fact->column.title)
			continue;
		fprintf(file, "%-*s", (int)width + GAP, fact->column.title);
		terminal_put_wrapped(file, output_value(&cell, fact->value, fact->column.unit),
				     width + GAP);
		fputc('\n', file);
	}
}

static struct layout measure(const struct table *table, const struct column *column)
{
	struct layout layout = {
		.width = terminal_length(column->title),
		.numeric = column->unit != UNIT_NONE,
	};
	json_t *row;
	size_t i;

	json_array_foreach(table->rows, i, row) {
		const json_t *value = json_object_get(row, column->key);
		struct output_cell cell;
		size_t length = terminal_length(output_value(&cell, value, column->unit));

		layout.width = MAX(layout.width, length);
		layout.numeric |= json_is_number(value);
	}
	return layout;
}

/* Prints the titles when @row is NULL. */
static void print_line(FILE *file, const struct table *table, const struct layout *layouts,
		       const json_t *row, const json_t *tones)
{
	static const char *const colours[] = { [TONE_GOOD] = "\033[32m", [TONE_BAD] = "\033[31m" };
	/* Padding waits for the next text, so that no line ends in blanks. */
	size_t padding = 0, indent = 0;

	for (size_t i = 0; i < table->column_count; i++) {
		const struct column *column = &table->columns[i];
		const char *text = column->title, *colour;
		struct output_cell cell;
		size_t spare;

		if (!column->title)
			continue;
		if (row)
			text = output_value(&cell, json_object_get(row, column->key), column->unit);
		colour = colours[json_integer_value(json_object_get(tones, column->key))];
		spare = layouts[i].width - terminal_length(text);

		padding += layouts[i].numeric ? spare : 0;
		if (*text) {
			fprintf(file, "%*s%s", (int)padding, "", colour ? colour : "");
			if (layouts[i].wraps)
				terminal_put_wrapped(file, text, indent);
			else
				terminal_put(file, text);
			fputs(colour ? "\033[0m" : "", file);
			padding = 0;
		}
		padding += (layouts[i].numeric ? 0 : spare) + GAP;
		indent += layouts[i].width + GAP;
	}
	fputc('\n', file);
}

static int print_table(FILE *file, const struct table *table, bool colour)
{
	struct layout *layouts = calloc(table->column_count, sizeof(*layouts));
	size_t i, last = 0;
	json_t *row;

	if (!layouts)
		return error_nomem();
	for (i = 0; i < table->column_count; i++) {
		if (table->columns[i].title) {
			layouts[i] = measure(table, &table->columns[i]);
			last = i;
		}
	}
	layouts[last].wraps = !layouts[last].numeric;

	if (table->title) {
		terminal_put(file, table->title);
		fputc('\n', file);
	}
	print_line(file, table, layouts, NULL, NULL);
	json_array_foreach(table->rows, i, row)
		print_line(file, table, layouts, row,
			   colour ? json_array_get(table->tones, i) : NULL);
	free(layouts);
	return 0;
}

bool output_shows(const struct table *table)
{
	for (size_t i = 0; i < table->column_count; i++)
		if (table->columns[i].title)
			return json_array_size(table->rows);
	return false;
}

int output_text(FILE *file, const struct result *result)
{
	bool colour = terminal_has_colour(file), begun = false;
	int err = 0;

	print_facts(file, result->facts);
	for (const struct fact *fact = result->facts; fact; fact = fact->next)
		begun |= fact->column.title != NULL;

	for (const struct table *table = result->tables; table && !err; table = table->next) {
		if (!output_shows(table))
			continue;
		if (begun)
			fputc('\n', file);
		err = print_table(file, table, colour);
		begun = true;
	}
	return err;
}
