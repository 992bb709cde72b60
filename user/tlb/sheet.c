// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tlb/sheet.h"

#define BUFFER_SIZE (4 * SHEET_MAX_LINE)
#define BOM "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

static int refill(struct sheet *sheet)
{
	size_t kept = sheet->end - sheet->next, got;

	memmove(sheet->buffer, sheet->next, kept);
	got = fread(sheet->buffer + kept, 1, BUFFER_SIZE - kept, sheet->file);
	sheet->next = sheet->buffer;
	sheet->end = sheet->buffer + kept + got;
	*sheet->end = '\0';
	if (ferror(sheet->file))
		return error_input("cannot read %s: %s", sheet->path, strerror(errno));
	if (memchr(sheet->buffer + kept, '\0', got))
		return error_input("%s is binary or UTF-16: save it as CSV in UTF-8", sheet->path);
	return 0;
}

int sheet_open(struct sheet *sheet, const char *path)
{
	int err;

	*sheet = (struct sheet){ .path = path, .buffer = malloc(BUFFER_SIZE + 1) };
	if (!sheet->buffer)
		return error_nomem();
	sheet->next = sheet->end = sheet->buffer;
	sheet->file = strcmp(path, "-") ? fopen(path, "re") : stdin;
	if (!sheet->file)
		return error_input("cannot open %s: %s", path, strerror(errno));
	err = refill(sheet);
	sheet->newline = strchr(sheet->buffer, '\n') ? '\n' : '\r';
	return err;
}

void sheet_close(struct sheet *sheet)
{
	if (sheet->file && sheet->file != stdin)
		fclose(sheet->file);
	free(sheet->buffer);
}

static int read_line(struct sheet *sheet)
{
	int err = sheet->end - sheet->next <= SHEET_MAX_LINE && !feof(sheet->file) ? refill(sheet) :
										     0;
	char *end;

	if (err || sheet->next == sheet->end)
		return err;
	sheet->line_number++;
	sheet->line = sheet->next;
	end = strchrnul(sheet->line, sheet->newline);
	if (end - sheet->line >= SHEET_MAX_LINE)
		return sheet_error(sheet, "the line is longer than %d bytes", SHEET_MAX_LINE);
	sheet->next = end + (end < sheet->end);
	*end = '\0';
	/* On any line, since files get joined. */
	if (!strncmp(sheet->line, BOM, strlen(BOM)))
		sheet->line += strlen(BOM);
	return 1;
}

int sheet_next(struct sheet *sheet)
{
	int got;

	do
		got = read_line(sheet);
	while (got > 0 && !isalnum(*sheet->line) &&
	       !sheet->line[strspn(sheet->line, " \t\r,;|\"" NO_BREAK_SPACE "\x1a")]);
	return got;
}

void sheet_choose_separator(struct sheet *sheet)
{
	const char *found = strpbrk(sheet->line, ",;|");

	if (!found)
		found = strchr(sheet->line, '\t');
	sheet->separator = found ? *found : ' ';
}

static char *skip_blanks(char *text, char separator)
{
	for (;;) {
		if (*text == ' ' || *text == '\r' || (*text == '\t' && separator != '\t'))
			text++;
		else if (*text == NO_BREAK_SPACE[0] && text[1] == NO_BREAK_SPACE[1])
			text += 2;
		else
			return text;
	}
}

/* Moves the next cell's text to its start. Returns where the following cell begins, or NULL. */
static char *take_cell(char *text, char separator)
{
	char *out = text, *kept = text, *next;
	bool quoted = false;

	for (; *text && (quoted || *text != separator); text++) {
		if (*text == '"' && !(quoted && text[1] == '"')) {
			quoted = !quoted;
			continue;
		}
		text += *text == '"';
		if (*text == NO_BREAK_SPACE[0] && text[1] == NO_BREAK_SPACE[1])
			*++text = ' ';
		*out++ = *text;
		if ((unsigned char)*text > ' ')
			kept = out;
	}
	next = *text ? text + 1 : NULL;
	*kept = '\0';
	return next;
}

char *sheet_split(struct sheet *sheet, char *text, size_t first, size_t end)
{
	for (sheet->cell_count = first; text && sheet->cell_count < end;) {
		char *cell = skip_blanks(text, sheet->separator);

		text = take_cell(cell, sheet->separator);
		sheet->cells[sheet->cell_count++] = skip_blanks(cell, ' ');
	}
	return text;
}

bool sheet_number(const struct sheet *sheet, const char *cell, double *number)
{
	char text[32], *end, *comma;
	uint64_t whole = 0;
	size_t digits = 0;

	/* Nearly every cell of a large file is a small integer, which strtod() is slow at. */
	for (; digits < 15 && cell[digits] >= '0' && cell[digits] <= '9'; digits++)
		whole = whole * 10 + (cell[digits] - '0');
	*number = (double)whole;
	if (!cell[digits])
		return digits;

	if (!memccpy(text, cell, '\0', sizeof(text)))
		return false;
	comma = strchr(text, ',');
	if (comma && sheet->separator != ',')
		*comma = '.';
	*number = strtod(text, &end);
	return !*end && isfinite(*number) && *number >= 0;
}
