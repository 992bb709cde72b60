/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Putting text that we did not write on a terminal. */
#ifndef OUTPUT_TERMINAL_H
#define OUTPUT_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

/* Writes @text with '?' for each control character and each byte that is not UTF-8. */
void terminal_put(FILE *file, const char *text);
/* Likewise from column @indent on, going to a new line between words at the terminal's edge. */
void terminal_put_wrapped(FILE *file, const char *text, size_t indent);
/* The characters that terminal_put() would write. */
size_t terminal_length(const char *text);
/* The terminal's width, or 0 if @file is none. */
size_t terminal_columns(FILE *file);
bool terminal_has_colour(FILE *file);

#endif
