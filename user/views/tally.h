/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Sums of accesses: in slices while the samples pass, and in ranked groups afterwards. */
#ifndef VIEWS_TALLY_H
#define VIEWS_TALLY_H

#include "base/error.h"
#include "views/report.h"

struct tally {
	uint64_t samples, cycles;
	double squares; /* of the cycles */
	uint64_t local, remote, loads, stores, contended, walks;
	uint64_t moved; /* of the remote ones; see usage_add() */
};

/* The accesses that have all three in common. */
struct slice {
	void *what;
	const void *who;
	unsigned int node; /* of the memory */
	struct tally tally;
	struct slice *next; /* in its group */
};

struct group {
	struct tally tally;
	struct slice *slices;
	const void *subject; /* what the key function made of them */
	size_t order;
};

static inline void tally_add(struct tally *tally, const struct access *access)
{
	double cycles = (double)(int64_t)access->sample.latency;

	tally->samples++;
	tally->cycles += access->sample.latency;
	tally->squares += cycles * cycles;
	tally->local += access->locality == LOCALITY_LOCAL;
	tally->remote += access->locality == LOCALITY_REMOTE;
	tally->loads += access->kind.loads;
	tally->stores += access->kind.stores;
	tally->contended += access->kind.contended;
	tally->walks += access->kind.tlb == TLB_WALK;
}

void tally_merge(struct tally *sum, const struct tally *part);

/* Counts @access in its slice, which it returns. NULL without memory. */
static inline struct slice *slices_add(struct keyed *slices, void *what, const void *who,
				       const struct access *access)
{
	uint64_t key = key_pair(what, who) + ((uint64_t)access->memory_node << 52);
	struct slice *slice = keyed_get(slices, key, sizeof(*slice));

	if (!slice)
		return NULL;
	slice->what = what;
	slice->who = who;
	slice->node = access->memory_node;
	tally_add(&slice->tally, access);
	return slice;
}

/*
 * Slices by object and thread. A remote access counts as moved, and gives 1, if the thread was on
 * the page's node when it allocated the object or used it earlier.
 */
static inline int usage_add(struct keyed *slices, const struct access *access)
{
	struct object *object = access->object;
	struct slice *slice = slices_add(slices, object, access->thread, access);
	bool moved;

	if (!slice)
		return error_nomem();
	moved = (access->locality == LOCALITY_REMOTE) &
		(slice->tally.local || (object->allocator == access->thread &&
					object->allocator_node == access->memory_node));
	slice->tally.moved += moved;
	return moved;
}

/* Slices with one subject form a group. NULL leaves the slice out. */
typedef const void *subject_of(const struct slice *slice, void *context);
subject_of subject_what, subject_who, subject_site;

/* Fills @groups, the largest first. A slice is in the groups that were built last. */
int groups_build(struct keyed *groups, const struct keyed *slices, subject_of *subject,
		 void *context, bool by_cycles);
/* Likewise from the slices of @group, which stay in it: these groups have only their sums. */
int groups_within(struct keyed *groups, const struct group *group, subject_of *subject);

/* For a view whose state is its slices. */
void slices_free(void *slices);

#endif
