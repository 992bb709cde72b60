/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Numbers as people type and read them. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include <stdint.h>

/* @what names the value in the error message, as in "--period". */

/* "65536", "0x10000", "1e6", "64K" (decimal: 64,000), "64Ki" (binary). */
int units_parse_count(const char *what, const char *text, uint64_t *count);
/* "4096", "64K", "2MiB", "1.5 GB": every prefix is binary. */
int units_parse_bytes(const char *what, const char *text, uint64_t *bytes);
/* "10ms", "1.5s", "2min"; seconds without a unit. */
int units_parse_ns(const char *what, const char *text, uint64_t *ns);

/* Returned by value, so that a call can stand in an argument list. */
struct units_text {
	char text[32];
};

struct units_text units_count(uint64_t count); /* 1,234,567 */
struct units_text units_bytes(uint64_t bytes); /* 1.5 MiB */
struct units_text units_ns(uint64_t ns);       /* 10 ms */

#endif
