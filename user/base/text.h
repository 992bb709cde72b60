/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Text that came from users or from other programs. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stddef.h>

/* The length of the well-formed UTF-8 character at @text, or 0. */
size_t text_char_length(const char *text);

/* Keeps the candidate that is nearest to a mistyped word, if any is near enough. */
struct text_guess {
	const char *typed;
	const char *best;
	size_t distance;
};

void text_guess_try(struct text_guess *guess, const char *candidate);

#endif
