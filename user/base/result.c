// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/result.h"
#include "base/text.h"

void result_fact(struct result *result, const char *key, const char *title, enum unit_kind unit,
		 json_t *value)
{
	struct fact *fact = value ? malloc(sizeof(*fact)) : NULL, **last = &result->facts;

	if (!fact) {
		json_decref(value);
		result->failed = true;
		return;
	}
	*fact = (struct fact){ .column = { key, title, unit }, .value = value };
	while (*last)
		last = &(*last)->next;
	*last = fact;
}

void result_note(struct result *result, const char *fmt, ...)
{
	va_list args;
	char *text;
	int length;

	va_start(args, fmt);
	length = vasprintf(&text, fmt, args);
	va_end(args);
	if (length < 0) {
		result->failed = true;
		return;
	}
	if (!result->notes)
		result->notes = json_array();
	if (json_array_append_new(result->notes, value_text(text)))
		result->failed = true;
	free(text);
}

/* A copy of @text that lives as long as the table. */
static const char *keep(struct table *table, const char *text)
{
	json_t *copy = value_text(text);

	if (!json_array_append_new(table->strings, copy))
		return json_string_value(copy);
	table->result->failed = true;
	return NULL;
}

struct table *result_table(struct result *result, const char *key, const char *title)
{
	struct table *table = calloc(1, sizeof(*table));

	if (!table) {
		result->failed = true;
		return NULL;
	}
	table->result = result;
	table->key = key;
	table->strings = json_array();
	table->title = keep(table, title);
	table->rows = json_array();
	table->tones = json_array();
	if (!table->rows || !table->tones)
		result->failed = true;

	*(result->last_table ? &result->last_table->next : &result->tables) = table;
	result->last_table = table;
	return table;
}

int result_check(const struct result *result)
{
	return result->failed ? error_nomem() : 0;
}

static void table_free(struct table *table)
{
	json_decref(table->strings);
	json_decref(table->rows);
	json_decref(table->tones);
	free(table->columns);
	free(table);
}

void result_free(struct result *result)
{
	for (struct fact *fact = result->facts, *next; fact; fact = next) {
		next = fact->next;
		json_decref(fact->value);
		free(fact);
	}
	for (struct table *table = result->tables, *next; table; table = next) {
		next = table->next;
		table_free(table);
	}
	json_decref(result->notes);
	memset(result, 0, sizeof(*result));
}

void table_column(struct table *table, const char *key, const char *title, enum unit_kind unit)
{
	struct column *columns;

	if (!table)
		return;
	columns = reallocarray(table->columns, table->column_count + 1, sizeof(*columns));
	if (!columns) {
		table->result->failed = true;
		return;
	}
	columns[table->column_count++] =
		(struct column){ keep(table, key), keep(table, title), unit };
	table->columns = columns;
}

void table_columns(struct table *table, const struct column *columns, size_t count)
{
	for (size_t i = 0; i < count; i++)
		table_column(table, columns[i].key, columns[i].title, columns[i].unit);
}

void table_row(struct table *table, json_t *row)
{
	if (!table)
		json_decref(row);
	else if (json_array_append_new(table->rows, row) ||
		 json_array_append_new(table->tones, json_null()))
		table->result->failed = true;
}

void table_tone(struct table *table, const char *key, enum tone tone)
{
	size_t row;

	if (!table)
		return;
	row = json_array_size(table->tones) - 1;
	if (json_is_null(json_array_get(table->tones, row)))
		json_array_set_new(table->tones, row, json_object());
	if (json_object_set_new(json_array_get(table->tones, row), key, json_integer(tone)))
		table->result->failed = true;
}

json_t *value_text(const char *text)
{
	static const char replacement[] = "\uFFFD";
	char *valid, *end;
	json_t *value;

	if (!text)
		return json_null();
	valid = malloc(strlen(text) * strlen(replacement) + 1);
	if (!valid)
		return NULL;
	for (end = valid; *text;) {
		size_t length = text_char_length(text);

		end = length ? mempcpy(end, text, length) : stpcpy(end, replacement);
		text += length ? length : 1;
	}
	value = json_stringn_nocheck(valid, end - valid);
	free(valid);
	return value;
}

json_t *value_count(uint64_t count)
{
	return count > INT64_MAX ? json_real((double)count) : json_integer((json_int_t)count);
}

json_t *value_real(double real)
{
	return isfinite(real) ? json_real(real) : json_null();
}
