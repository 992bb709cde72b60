// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/units.h"

struct unit {
	uint64_t scale;
	const char *names[4]; /* the first is the one printed */
};

struct quantity {
	const char *example;
	uint64_t bare_scale;
	struct unit units[7]; /* a zero scale ends them */
};

static const struct quantity counts = {
	"a whole number such as 65536 or 100K",
	1,
	{ { 1000, { "K" } },
	  { 1000000, { "M" } },
	  { 1000000000, { "G" } },
	  { BIT(10), { "Ki" } },
	  { BIT(20), { "Mi" } },
	  { BIT(30), { "Gi" } } },
};

static const struct quantity sizes = {
	"a size such as 64K or 2MiB",
	1,
	{ { 1, { "B" } },
	  { BIT(10), { "KiB", "K", "KB", "Ki" } },
	  { BIT(20), { "MiB", "M", "MB", "Mi" } },
	  { BIT(30), { "GiB", "G", "GB", "Gi" } },
	  { BIT(40), { "TiB", "T", "TB", "Ti" } } },
};

static const struct quantity times = {
	"a time such as 10ms or 2s",
	NSEC_PER_SEC,
	{ { 1, { "ns" } },
	  { 1000, { "us", "µs" } },
	  { NSEC_PER_MSEC, { "ms" } },
	  { NSEC_PER_SEC, { "s", "sec" } },
	  { 60 * NSEC_PER_SEC, { "min", "m" } },
	  { 3600 * NSEC_PER_SEC, { "h" } } },
};

static uint64_t scale_of(const struct quantity *quantity, const char *suffix)
{
	if (!*suffix)
		return quantity->bare_scale;
	for (const struct unit *unit = quantity->units; unit->scale; unit++)
		for (size_t i = 0; i < ARRAY_SIZE(unit->names) && unit->names[i]; i++)
			if (!strcasecmp(suffix, unit->names[i]))
				return unit->scale;
	return 0;
}

static int parse(const struct quantity *quantity, const char *what, const char *text,
		 uint64_t *result)
{
	const char *start = text + strspn(text, " ");
	char *end;
	/* A long double holds every 64-bit integer exactly. */
	long double value = strtold(start, &end);
	uint64_t scale = scale_of(quantity, end + strspn(end, " "));

	value *= scale;
	if (!(isdigit(*start) || *start == '.') || end == start || !scale ||
	    fabsl(value - roundl(value)) > 1e-3L)
		return error_input("%s '%s' is not %s", what, text, quantity->example);
	if (value > UINT64_MAX)
		return error_input("%s '%s' is too large", what, text);
	*result = (uint64_t)roundl(value);
	return 0;
}

int units_parse_count(const char *what, const char *text, uint64_t *count)
{
	return parse(&counts, what, text, count);
}

int units_parse_bytes(const char *what, const char *text, uint64_t *bytes)
{
	return parse(&sizes, what, text, bytes);
}

int units_parse_ns(const char *what, const char *text, uint64_t *ns)
{
	return parse(&times, what, text, ns);
}

struct units_text units_count(uint64_t count)
{
	struct units_text out = {};
	char digits[24], *next = out.text;
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);

	/* Not printf's ' flag: the output is the same in every locale. */
	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*next++ = ',';
		*next++ = digits[i];
	}
	return out;
}

static struct units_text format(const struct quantity *quantity, uint64_t value)
{
	const struct unit *unit = quantity->units;
	struct units_text out;

	while (unit[1].scale && unit[1].scale <= value)
		unit++;
	snprintf(out.text, sizeof(out.text), "%.4g %s", (double)value / (double)unit->scale,
		 unit->names[0]);
	return out;
}

struct units_text units_bytes(uint64_t bytes)
{
	return format(&sizes, bytes);
}

struct units_text units_ns(uint64_t ns)
{
	return format(&times, ns);
}
