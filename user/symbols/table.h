/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Symbols by address. */
#ifndef SYMBOLS_TABLE_H
#define SYMBOLS_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct symbol {
	uint64_t start, end;
	const char *raw;
	char *name;	 /* see symbol_name() */
	uint8_t binding; /* 0 weak, 1 local, 2 global */
	bool sized;	 /* if not, it ends where the next begins, or at @end */
};

struct symbol_table {
	struct symbol *symbols;
	size_t count;
};

/* Prepares look-ups. Of several names for one address, keeps the one that perf keeps. */
void symbols_index(struct symbol_table *table);
struct symbol *symbols_find(const struct symbol_table *table, uint64_t address);
void symbols_free(struct symbol_table *table);

/* As the programmer wrote it, without parameters. */
const char *symbol_name(struct symbol *symbol);
/* Likewise, for the caller to free. NULL if @raw is not mangled. */
char *symbol_demangle(const char *raw);

#endif
