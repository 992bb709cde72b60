/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What lies where in an address space, at one moment. */
#ifndef ANALYSIS_RANGES_H
#define ANALYSIS_RANGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum object_kind {
	OBJECT_BLOCK, /* of malloc or new */
	OBJECT_NAMED,
	OBJECT_GLOBAL,
	OBJECT_STACK,
	OBJECT_MAPPING,
	OBJECT_KERNEL,
	OBJECT_UNKNOWN,
};

struct range {
	uint64_t start, end;
	uint64_t origin; /* where its object, or its file, has offset 0 */
	uint64_t id;	 /* which the pieces of a split range keep */
	uint64_t time;
	enum object_kind kind;
	bool is_hinted;
	const char *name;
	struct object *object; /* once a sample has hit it */
	union {
		struct {		     /* a mapping */
			struct image *image; /* if it is executable */
			uint64_t shared_id;  /* the same in each process that maps it, or 0 */
			bool is_guard;
			bool has_no_variables; /* which spares a search */
		};
		struct { /* an allocation */
			struct call_stack *stack;
			const struct thread *allocator;
			unsigned int node; /* of the allocator's CPU */
		};
	};
};

/* Recent finds are kept by their address: in coarse steps, or in fine ones if they are small. */
#define RANGE_HINTS 2048
#define COARSE_SHIFT 18
#define FINE_SHIFT 8

/* Zero-initialise one to begin. */
struct ranges {
	void *tree;
	struct range **hints; /* NULL until the first find */
};

struct range *ranges_search(struct ranges *ranges, uint64_t address);

static inline struct range **ranges_hint(const struct ranges *ranges, uint64_t address,
					 unsigned int shift)
{
	uint64_t step = address >> shift;

	return &ranges->hints[(step + step / RANGE_HINTS * 331) % RANGE_HINTS];
}

static inline bool range_holds(const struct range *range, uint64_t address)
{
	return range && address - range->start < range->end - range->start;
}

static inline struct range *ranges_find(struct ranges *ranges, uint64_t address)
{
	struct range *hint = ranges->hints ? *ranges_hint(ranges, address, COARSE_SHIFT) : NULL;

	if (range_holds(hint, address))
		return hint;
	return ranges->tree ? ranges_search(ranges, address) : NULL;
}

/* Adds a copy of @range, in place of what lay there. A block goes whole; others are trimmed. */
int ranges_put(struct ranges *ranges, const struct range *range);
int ranges_erase(struct ranges *ranges, uint64_t start, uint64_t end);
void ranges_remove(struct ranges *ranges, struct range *range);
/* As a fork does. The copies hold other objects, whose ids are mixed with @salt. */
int ranges_copy(struct ranges *to, const struct ranges *from, uint64_t salt);
void ranges_free(struct ranges *ranges);

#endif
