/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Prints rows as they come: as CSV, as JSON, or else separated by tabs. */
#ifndef OUTPUT_ROWS_H
#define OUTPUT_ROWS_H

#include "base/rows.h"
#include "output/output.h"

struct row_printer {
	struct row_sink sink;
	struct output *output;
	const char *const *keys;
	size_t count, used;
	bool has_begun;
	char buffer[1 << 16];
};

void rows_open(struct row_printer *printer, struct output *output);
/* In place of output_print(): JSON gets the facts of @result after the rows. */
int rows_close(struct row_printer *printer, const struct result *result);

#endif
