// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "views/tally.h"

void tally_merge(struct tally *sum, const struct tally *part)
{
	sum->samples += part->samples;
	sum->cycles += part->cycles;
	sum->squares += part->squares;
	sum->local += part->local;
	sum->remote += part->remote;
	sum->loads += part->loads;
	sum->stores += part->stores;
	sum->contended += part->contended;
	sum->walks += part->walks;
	sum->moved += part->moved;
}

const void *subject_what(const struct slice *slice, void *context UNUSED)
{
	return slice->what;
}

const void *subject_who(const struct slice *slice, void *context UNUSED)
{
	return slice->who;
}

const void *subject_site(const struct slice *slice, void *context UNUSED)
{
	const struct object *object = slice->what;

	return object->site;
}

static int by_rank(const void *a, const void *b, void *by_cycles)
{
	const struct group *first = *(struct group *const *)a, *second = *(struct group *const *)b;

	if (*(bool *)by_cycles && first->tally.cycles != second->tally.cycles)
		return first->tally.cycles > second->tally.cycles ? -1 : 1;
	if (first->tally.samples != second->tally.samples)
		return first->tally.samples > second->tally.samples ? -1 : 1;
	return first->order < second->order ? -1 : 1;
}

static void rank(struct keyed *groups, bool by_cycles)
{
	if (groups->count)
		qsort_r(groups->items, groups->count, sizeof(*groups->items), by_rank, &by_cycles);
}

static struct group *join(struct keyed *groups, const void *subject, const struct slice *slice)
{
	struct group *group = keyed_get(groups, (uintptr_t)subject, sizeof(*group));

	if (!group)
		return NULL;
	group->subject = subject;
	group->order = group->order ?: groups->count;
	tally_merge(&group->tally, &slice->tally);
	return group;
}

int groups_build(struct keyed *groups, const struct keyed *slices, subject_of *subject,
		 void *context, bool by_cycles)
{
	for (size_t i = 0; i < slices->count; i++) {
		struct slice *slice = slices->items[i];
		const void *found = subject(slice, context);
		struct group *group;

		if (!found)
			continue;
		group = join(groups, found, slice);
		if (!group)
			return error_nomem();
		slice->next = group->slices;
		group->slices = slice;
	}
	rank(groups, by_cycles);
	return 0;
}

int groups_within(struct keyed *groups, const struct group *group, subject_of *subject)
{
	for (const struct slice *slice = group->slices; slice; slice = slice->next)
		if (!join(groups, subject(slice, NULL), slice))
			return error_nomem();
	rank(groups, false);
	return 0;
}

void slices_free(void *slices)
{
	keyed_free(slices);
}
