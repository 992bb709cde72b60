// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <ctype.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"

#define MAX_WORD 128

size_t text_char_length(const char *text)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	uint32_t code = (unsigned char)*text;
	size_t length = __builtin_clz(~(code << 24));

	if (code < 0x80)
		return 1;
	if (length < 2 || length > 4)
		return 0;
	code &= 0x7f >> length;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return length;
}

/* Levenshtein's distance, ignoring case. @b is shorter than MAX_WORD. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t row[MAX_WORD], length = strlen(b);

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			size_t change = diagonal + (tolower(*a) != tolower(b[j - 1]));

			diagonal = row[j];
			row[j] = MIN(change, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

void text_guess_try(struct text_guess *guess, const char *candidate)
{
	size_t length = strlen(guess->typed), distance;

	if (length >= MAX_WORD)
		return;
	distance = edit_distance(candidate, guess->typed);
	if (distance <= MAX(2, length / 3) && (!guess->best || distance < guess->distance)) {
		guess->best = candidate;
		guess->distance = distance;
	}
}
