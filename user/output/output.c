// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "output/output.h"
#include "output/terminal.h"

int output_parse_format(const char *name, enum output_format *format)
{
	static const char *const names[] = {
		[OUTPUT_TABLE] = "table",
		[OUTPUT_CSV] = "csv",
		[OUTPUT_JSON] = "json",
		[OUTPUT_MARKDOWN] = "markdown",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcasecmp(name, names[i])) {
			*format = i;
			return 0;
		}
	}
	return error_input("--format '%s' is not table, csv, json or markdown", name);
}

static int write_failed(const struct output *output)
{
	return error_sys("cannot write %s", output->path ? output->path : "the output");
}

static bool is_replaced(const struct output *output)
{
	return output->whole && output->path && !output->file && replacement_suits(output->path);
}

int output_open(struct output *output)
{
	if (is_replaced(output))
		return replacement_check(output->path);
	if (!output->file)
		output->file = output->path ? fopen(output->path, "ae") : stdout;
	return output->file ? 0 : write_failed(output);
}

int output_begin(struct output *output)
{
	int err = is_replaced(output) ?
			  replacement_open(&output->replacement, output->path, &output->file) :
			  output_open(output);

	if (err)
		return err;
	/* EINVAL: a pipe or a device, which has nothing to replace. */
	if (output->path && !output->continued && ftruncate(fileno(output->file), 0) &&
	    errno != EINVAL)
		return write_failed(output);
	output->continued = true;
	return 0;
}

int output_flush(struct output *output)
{
	return fflush(output->file) || ferror(output->file) ? write_failed(output) : 0;
}

int output_print(struct output *output, const struct result *result)
{
	bool continued = output->continued;
	int err = result_check(result);

	if (!err)
		err = output_begin(output);
	if (err)
		return err;

	switch (output->format) {
	case OUTPUT_TABLE:
		if (continued)
			fputc('\n', output->file);
		err = output_text(output->file, result);
		break;
	case OUTPUT_CSV:
		output_csv(output->file, result, !continued);
		break;
	case OUTPUT_JSON:
		err = output_json(output->file, result);
		break;
	case OUTPUT_MARKDOWN:
		if (continued)
			fputc('\n', output->file);
		output_markdown(output->file, result);
		break;
	case OUTPUT_HTML:
		err = output_html(output->file, result);
		break;
	}
	err = err ?: output_flush(output);
	if (!err)
		output_notes(result);
	return err;
}

void output_notes(const struct result *result)
{
	json_t *note;
	size_t i;

	json_array_foreach(result->notes, i, note)
		output_message("note: %s", json_string_value(note));
}

int output_close(struct output *output)
{
	FILE *file = output->file;

	output->file = NULL;
	if (output->replacement.written)
		return replacement_close(&output->replacement, file);
	return file && file != stdout && fclose(file) ? write_failed(output) : 0;
}

void output_message(const char *fmt, ...)
{
	char text[2048];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	fputs("pmubench-ctl: ", stderr);
	terminal_put(stderr, text);
	fputc('\n', stderr);
}
