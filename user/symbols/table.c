// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/table.h"

static int by_start_then_merit(const void *a, const void *b)
{
	const struct symbol *first = a, *second = b;
	int order;

	if (first->start != second->start)
		return first->start < second->start ? -1 : 1;
	order = second->sized - first->sized ?: second->binding - first->binding;
	order = order ?: (int)strspn(first->raw, "_") - (int)strspn(second->raw, "_");
	return order ?: (int)strlen(second->raw) - (int)strlen(first->raw);
}

void symbols_index(struct symbol_table *table)
{
	struct symbol *symbols = table->symbols;
	size_t kept = 0;

	if (!table->count)
		return;
	qsort(symbols, table->count, sizeof(*symbols), by_start_then_merit);
	for (size_t i = 1; i < table->count; i++) {
		struct symbol *last = &symbols[kept];
		bool is_label = !symbols[i].sized && last->sized && symbols[i].start < last->end;

		if (symbols[i].start == last->start || is_label) {
			free(symbols[i].name);
			continue;
		}
		if (!last->sized && last->end > symbols[i].start)
			last->end = symbols[i].start;
		symbols[++kept] = symbols[i];
	}
	table->count = kept + 1;
}

struct symbol *symbols_find(const struct symbol_table *table, uint64_t address)
{
	size_t low = 0, high = table->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (address < table->symbols[middle].start)
			high = middle;
		else
			low = middle + 1;
	}
	return low && address < table->symbols[low - 1].end ? &table->symbols[low - 1] : NULL;
}

void symbols_free(struct symbol_table *table)
{
	for (size_t i = 0; i < table->count; i++)
		free(table->symbols[i].name);
	free(table->symbols);
	*table = (struct symbol_table){};
}

char *symbol_demangle(const char *raw)
{
	return cplus_demangle(raw, DMGL_AUTO);
}

const char *symbol_name(struct symbol *symbol)
{
	if (!symbol->name)
		symbol->name = symbol_demangle(symbol->raw) ?: strdup(symbol->raw);
	return symbol->name ?: symbol->raw;
}
