/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the accesses to each site's objects look like: the evidence that advice rests on. */
#ifndef VIEWS_SYMPTOMS_H
#define VIEWS_SYMPTOMS_H

#include "views/contention.h"

/* Nodes are counted by their last bits: more of them only blur the picture a little. */
#define NODE_SLOTS 16

struct cost {
	uint64_t samples, cycles;
};

struct symptoms {
	const struct object *object; /* one of the site's */
	uint64_t samples;

	/* Of the accesses that went to memory. */
	uint64_t to_memory;
	struct cost remote;
	uint64_t moved;	  /* remote, by a thread that had been on that node */
	uint64_t foreign; /* remote, by another thread than set the object up */
	uint64_t on_node[NODE_SLOTS];
	/* Pairs of samples in one part of an object, and those of them from one node. */
	double pairs, pairs_of_one_node;
	/* Since a second thread came. */
	uint64_t in_common, stores_in_common;

	uint64_t on_small_pages;
	struct cost walks;
	struct cost false_sharing; /* after symptoms_finish() */
	uint64_t false_lines;
	const struct line *worst_line;
};

struct examination {
	struct keyed sites; /* of struct symptoms */
	struct keyed usage, parts;
	struct keyed misses; /* slices by instruction and site */
	struct contention contention;
	struct cost total;
};

/* An access_visitor, whose context is a struct examination. */
int symptoms_add(void *context, const struct access *access);
void symptoms_finish(struct examination *examination);
void symptoms_free(void *context);

#endif
