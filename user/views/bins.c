// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "views/bins.h"

static struct bin *get_bin(struct keyed *cells, uint64_t index, const void *who)
{
	struct bin *bin = keyed_get(cells, key_pair(who, index), sizeof(*bin));

	if (bin) {
		bin->index = index;
		bin->who = who;
	}
	return bin;
}

static int widen(struct bins *bins)
{
	struct keyed narrow = bins->cells;
	int err = 0;

	bins->cells = (struct keyed){};
	bins->shift++;
	for (size_t i = 0; i < narrow.count && !err; i++) {
		const struct bin *old = narrow.items[i];
		struct bin *bin = get_bin(&bins->cells, old->index / 2, old->who);

		if (bin)
			tally_merge(&bin->tally, &old->tally);
		else
			err = error_nomem();
	}
	keyed_free(&narrow);
	return err;
}

int bins_add(struct bins *bins, uint64_t position, const void *who, const struct access *access)
{
	struct bin *bin;

	bins->lowest = bins->cells.count ? MIN(bins->lowest, position) : position;
	bins->highest = MAX(bins->highest, position);
	while ((bins->highest >> bins->shift) - (bins->lowest >> bins->shift) >= bins->most)
		if (widen(bins))
			return -ENOMEM;
	bin = get_bin(&bins->cells, position >> bins->shift, who);
	if (!bin)
		return error_nomem();
	tally_add(&bin->tally, access);
	return 0;
}

static int by_index(const void *a, const void *b)
{
	const struct bin *first = *(struct bin *const *)a, *second = *(struct bin *const *)b;

	if (first->index != second->index)
		return first->index < second->index ? -1 : 1;
	return (first->tally.samples < second->tally.samples) -
	       (first->tally.samples > second->tally.samples);
}

void bins_sort(struct bins *bins)
{
	if (bins->cells.count)
		qsort(bins->cells.items, bins->cells.count, sizeof(*bins->cells.items), by_index);
}

size_t bins_sum(const struct bins *bins, size_t first, struct tally *sum)
{
	const struct bin *leader = bins->cells.items[first];

	*sum = (struct tally){};
	for (; first < bins->cells.count; first++) {
		const struct bin *bin = bins->cells.items[first];

		if (bin->index != leader->index)
			break;
		tally_merge(sum, &bin->tally);
	}
	return first;
}
