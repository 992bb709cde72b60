/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A sample as the views see it: who touched what, from where. */
#ifndef ANALYSIS_ACCESS_H
#define ANALYSIS_ACCESS_H

#include "analysis/tasks.h"
#include "perfdata/ibs.h"

/* The memory node of an op that neither loads nor stores. */
#define NODE_NO_ACCESS (NODE_UNKNOWN + 1)

/* What served an access. */
enum level {
	LEVEL_L1,
	LEVEL_L2,
	LEVEL_L3,
	LEVEL_SOME_CACHE, /* the hardware does not say which */
	LEVEL_NEAR_CACHE, /* of another CCX on the same node */
	LEVEL_FAR_CACHE,  /* on another node */
	LEVEL_LOCAL_DRAM,
	LEVEL_REMOTE_DRAM,
	LEVEL_SLOW_MEMORY, /* CXL and persistent memory */
	LEVEL_FILL_BUFFER, /* a miss that was already in flight */
	LEVEL_DEVICE,
	LEVEL_MISS, /* a cache missed, and nothing says who answered */
	LEVEL_UNKNOWN,
	LEVEL_NO_ACCESS,
	LEVELS
};

enum tlb_outcome {
	TLB_UNKNOWN,
	TLB_HIT, /* at a level that the hardware does not name */
	TLB_L1_HIT,
	TLB_L2_HIT,
	TLB_WALK,
	TLB_OUTCOMES
};

/* The page's node beside the CPU's, whatever served the access. */
enum locality {
	LOCALITY_UNKNOWN,
	LOCALITY_LOCAL,
	LOCALITY_REMOTE
};

/* What perf's data source says. */
struct access_kind {
	uint8_t level; /* enum level */
	uint8_t tlb;   /* enum tlb_outcome */
	bool loads, stores;
	bool contended;	       /* another core held the line, perhaps modified */
} __attribute__((aligned(8))); /* to be copied as one word */

struct access {
	struct sample sample;
	uint64_t time; /* since the recording's first sample */
	const struct thread *thread;
	unsigned int cpu_node, memory_node;
	enum locality locality;
	struct access_kind kind;
	bool in_kernel;
	unsigned int width;	 /* in bytes, or 0 */
	unsigned int tlb_cycles; /* that a refill took, or 0 */

	/* With RESOLVE_CODE. */
	struct location *location;
	/* With RESOLVE_OBJECTS, if the sample has an address; else NULL. */
	struct object *object;
	uint64_t offset;     /* in the object */
	const char *mapping; /* its name, or NULL; equal names are one pointer */
	/* Equal for the same byte, even if processes map it at different addresses. */
	uint64_t space, place;
};

#define DECODER_MEMO_BITS 8

struct access_decoder {
	const struct preamble *preamble;
	struct ibs_decoder ibs;
	struct {
		uint64_t data_source;
		struct access_kind kind;
	} memo[1 << DECODER_MEMO_BITS];
};

void access_decoder_begin(struct access_decoder *decoder, const struct preamble *preamble);
/* Fills in what the record alone tells. False: it is damaged. */
bool access_decode(struct access_decoder *decoder, const struct record *record,
		   struct access *access);

/* As --data-source takes it, and for people. */
const char *level_key(enum level level);
const char *level_name(enum level level);

static inline bool level_is_cache(enum level level)
{
	return level <= LEVEL_FAR_CACHE;
}

static inline bool level_is_memory(enum level level)
{
	return level >= LEVEL_LOCAL_DRAM && level <= LEVEL_SLOW_MEMORY;
}

#endif
