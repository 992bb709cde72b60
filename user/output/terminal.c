// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/text.h"
#include "output/terminal.h"

#define NARROWEST_WRAP 24

/* C0, DEL, and the C1 controls, which UTF-8 spells C2 80 to C2 9F. */
static bool is_control(const char *text)
{
	unsigned char first = text[0];

	return first < 0x20 || first == 0x7f || (first == 0xc2 && (text[1] & 0xe0) == 0x80);
}

/* Returns the next character. */
static const char *put_char(FILE *file, const char *text)
{
	size_t length = text_char_length(text);

	if (!length || is_control(text))
		fputc('?', file);
	else
		fwrite(text, 1, length, file);
	return text + MAX(length, 1);
}

void terminal_put(FILE *file, const char *text)
{
	while (*text)
		text = put_char(file, text);
}

void terminal_put_wrapped(FILE *file, const char *text, size_t indent)
{
	size_t edge = strchr(text, ' ') ? terminal_columns(file) : 0, column = indent;
	bool wrap = edge >= indent + NARROWEST_WRAP;

	while (*text) {
		if (wrap && *text == ' ' && column + 1 + strcspn(text + 1, " ") >= edge) {
			fprintf(file, "\n%*s", (int)indent, "");
			column = indent;
			text++;
		} else {
			text = put_char(file, text);
			column++;
		}
	}
}

size_t terminal_length(const char *text)
{
	size_t length = 0;

	for (; *text; text += MAX(text_char_length(text), 1))
		length++;
	return length;
}

size_t terminal_columns(FILE *file)
{
	struct winsize size;

	if (ioctl(fileno(file), TIOCGWINSZ, &size))
		return 0;
	return size.ws_col ? size.ws_col : 80;
}

bool terminal_has_colour(FILE *file)
{
	const char *refusal = getenv("NO_COLOR"), *term = getenv("TERM");

	return isatty(fileno(file)) && !(refusal && *refusal) && !(term && !strcmp(term, "dumb"));
}
