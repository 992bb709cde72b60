// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* There are millions, and so numbers and plain text bypass printf and the escapers. */
#include <string.h>

#include "base/error.h"
#include "output/rows.h"
#include "output/terminal.h"

#define LONGEST_PLAIN 1024
#define FIELD_ROOM (LONGEST_PLAIN + 128)

/* What none of the formats treats specially. */
static const char plain[] =
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 _.:/()[]<>*&~+-=@";
static bool is_plain[UINT8_MAX + 1];

static char *spill(struct row_printer *printer, const char *end)
{
	fwrite(printer->buffer, 1, end - printer->buffer, printer->output->file);
	return printer->buffer;
}

static char *put_decimal(char *to, uint64_t number)
{
	char digits[40], *first = digits + 20;

	do
		*--first = (char)('0' + number % 10);
	while (number /= 10);
	memcpy(to, first, 20);
	return to + (digits + 20 - first);
}

static char *put_hex(char *to, uint64_t number)
{
	*to++ = '0';
	*to++ = 'x';
	for (int shift = (63 - __builtin_clzll(number | 1)) & ~3; shift >= 0; shift -= 4)
		*to++ = "0123456789abcdef"[number >> shift & 0xf];
	return to;
}

static void put_escaped(const struct output *output, const char *text)
{
	json_t *value;

	if (output->format != OUTPUT_CSV && output->format != OUTPUT_JSON) {
		terminal_put(output->file, text);
		return;
	}
	value = value_text(text);
	if (value && output->format == OUTPUT_CSV)
		output_csv_text(output->file, json_string_value(value));
	else
		json_dumpf(value, output->file, JSON_ENCODE_ANY);
	json_decref(value);
}

static char *put_text(struct row_printer *printer, char *start, const char *text, bool quoted)
{
	char *to = start + quoted;
	size_t length = 0;

	*start = '"';
	for (; is_plain[(unsigned char)text[length]] && length < LONGEST_PLAIN; length++)
		to[length] = text[length];
	if (text[length] || *text == '=' || *text == '+' || *text == '-' || *text == '@') {
		to = spill(printer, start);
		put_escaped(printer->output, text);
		return to;
	}
	to[length] = '"';
	return to + length + quoted;
}

static char *put_field(struct row_printer *printer, char *to, const struct field *field, bool json)
{
	switch (field->kind) {
	case FIELD_NUMBER:
		return put_decimal(to, field->number);
	case FIELD_ADDRESS:
		*to = '"';
		to = put_hex(to + json, field->number);
		*to = '"';
		return to + json;
	case FIELD_TEXT:
		return put_text(printer, to, field->text, json);
	default:
		return json ? stpcpy(to, "null") : stpcpy(to, "n/a");
	}
}

static char separator(const struct row_printer *printer)
{
	enum output_format format = printer->output->format;

	return format == OUTPUT_CSV || format == OUTPUT_JSON ? ',' : '\t';
}

/* Not before the first row, so that a recording that cannot be read leaves -o's file alone. */
static int put_header(struct row_printer *printer)
{
	struct output *output = printer->output;
	int err = output_begin(output);

	printer->has_begun = true;
	if (!err && output->format == OUTPUT_JSON)
		return fputs("{\"rows\": [", output->file) < 0 ? output_flush(output) : 0;
	for (size_t i = 0; i < printer->count && !err; i++)
		fprintf(output->file, "%s%c", printer->keys[i],
			i + 1 < printer->count ? separator(printer) : '\n');
	return err;
}

static int put(struct row_sink *sink, const struct field *fields)
{
	struct row_printer *printer = (struct row_printer *)sink;
	bool json = printer->output->format == OUTPUT_JSON, is_first = !printer->has_begun;
	char *to = printer->buffer + printer->used, between = separator(printer);
	int err = is_first ? put_header(printer) : 0;

	if (err)
		return err;
	if (json)
		to = stpcpy(to, is_first ? "\n{" : ",\n{");
	for (size_t i = 0; i < printer->count; i++) {
		if (to + FIELD_ROOM > printer->buffer + sizeof(printer->buffer)) {
			to = spill(printer, to);
			err = output_flush(printer->output);
		}
		if (json)
			to = stpcpy(stpcpy(stpcpy(to, "\""), printer->keys[i]), "\":");
		to = put_field(printer, to, &fields[i], json);
		*to++ = between;
	}
	to[-1] = json ? '}' : '\n';
	printer->used = to - printer->buffer;
	return err;
}

static int begin(struct row_sink *sink, const char *const *keys, size_t count)
{
	struct row_printer *printer = (struct row_printer *)sink;

	printer->keys = keys;
	printer->count = count;
	return 0;
}

void rows_open(struct row_printer *printer, struct output *output)
{
	for (const char *c = plain; *c; c++)
		is_plain[(unsigned char)*c] = true;
	*printer = (struct row_printer){ { begin, put }, .output = output };
}

int rows_close(struct row_printer *printer, const struct result *result)
{
	struct output *output = printer->output;
	int err = result_check(result) ?: printer->has_begun ? 0 : put_header(printer);

	if (err)
		return err;
	spill(printer, printer->buffer + printer->used);
	if (output->format == OUTPUT_JSON) {
		json_t *rest = output_json_object(result);

		fputs("], ", output->file);
		err = rest ? 0 : error_nomem();
		json_dumpf(rest, output->file, JSON_EMBED);
		fputs("}\n", output->file);
		json_decref(rest);
	}
	err = err ?: output_flush(output);
	output_notes(result);
	return err;
}
