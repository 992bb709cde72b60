// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/ranges.h"
#include "base/error.h"
#include "base/keyed.h"

/* Ranges that overlap are equal, and so a search finds any that is in the way. */
static int compare(const void *a, const void *b)
{
	const struct range *first = a, *second = b;

	return first->end <= second->start ? -1 : first->start >= second->end;
}

static struct range *overlapping(const struct ranges *ranges, uint64_t start, uint64_t end)
{
	struct range key, **found;

	key.start = start;
	key.end = end;
	found = start < end ? tfind(&key, &ranges->tree, compare) : NULL;
	return found ? *found : NULL;
}

static unsigned int hint_shift(const struct range *range)
{
	return (range->end - range->start) >> (COARSE_SHIFT - 2) ? COARSE_SHIFT : FINE_SHIFT;
}

struct range *ranges_search(struct ranges *ranges, uint64_t address)
{
	struct range *range = ranges->hints ? *ranges_hint(ranges, address, FINE_SHIFT) : NULL;

	if (range_holds(range, address))
		return range;
	range = overlapping(ranges, address, address + 1);
	if (range && !ranges->hints)
		ranges->hints = calloc(RANGE_HINTS, sizeof(struct range *));
	if (range && ranges->hints) {
		*ranges_hint(ranges, address, hint_shift(range)) = range;
		range->is_hinted = true;
	}
	return range;
}

/* Due before a range shrinks or goes. */
static void drop_hints(struct ranges *ranges, struct range *range)
{
	unsigned int shift = hint_shift(range);
	uint64_t first = range->start >> shift, steps = ((range->end - 1) >> shift) - first + 1;

	if (!range->is_hinted || !ranges->hints)
		return;
	range->is_hinted = false;
	if (steps >= RANGE_HINTS)
		memset(ranges->hints, 0, RANGE_HINTS * sizeof(struct range *));
	else
		for (uint64_t step = first; step < first + steps; step++)
			*ranges_hint(ranges, step << shift, shift) = NULL;
}

void ranges_remove(struct ranges *ranges, struct range *range)
{
	drop_hints(ranges, range);
	tdelete(range, &ranges->tree, compare);
	free(range);
}

/* Returns NULL without memory, and else the copy or whatever is in its way. */
static struct range *insert(struct ranges *ranges, const struct range *range, bool *inserted)
{
	struct range *copy = malloc(sizeof(*copy)), **node;

	*inserted = false;
	if (!copy)
		return NULL;
	*copy = *range;
	node = tsearch(copy, &ranges->tree, compare);
	*inserted = node && *node == copy;
	if (!*inserted)
		free(copy);
	return node ? *node : NULL;
}

static int cut(struct ranges *ranges, struct range *range, uint64_t start, uint64_t end)
{
	struct range tail = *range;
	bool inserted;

	drop_hints(ranges, range);
	tail.start = end;
	if (range->kind == OBJECT_BLOCK || (range->start >= start && range->end <= end)) {
		ranges_remove(ranges, range);
	} else if (range->start >= start) {
		range->start = end;
	} else {
		range->end = start;
		if (tail.start < tail.end && !insert(ranges, &tail, &inserted))
			return error_nomem();
	}
	return 0;
}

int ranges_erase(struct ranges *ranges, uint64_t start, uint64_t end)
{
	struct range *range;
	int err = 0;

	while (!err && (range = overlapping(ranges, start, end)))
		err = cut(ranges, range, start, end);
	return err;
}

int ranges_put(struct ranges *ranges, const struct range *range)
{
	bool inserted = range->start >= range->end;
	int err = 0;

	while (!inserted && !err) {
		struct range *found = insert(ranges, range, &inserted);

		if (!found)
			return error_nomem();
		if (!inserted)
			err = cut(ranges, found, range->start, range->end);
	}
	return err;
}

struct copying {
	struct ranges *to;
	uint64_t salt;
	int err;
};

static void copy_node(const void *node, VISIT visit, void *context)
{
	struct range range = **(struct range *const *)node;
	struct copying *copying = context;

	if ((visit != postorder && visit != leaf) || copying->err)
		return;
	range.id = key_mix(range.id, copying->salt);
	range.object = NULL;
	copying->err = ranges_put(copying->to, &range);
}

int ranges_copy(struct ranges *to, const struct ranges *from, uint64_t salt)
{
	struct copying copying = { to, salt, 0 };

	twalk_r(from->tree, copy_node, &copying);
	return copying.err;
}

void ranges_free(struct ranges *ranges)
{
	tdestroy(ranges->tree, free);
	free(ranges->hints);
	*ranges = (struct ranges){};
}
