/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The memory that the tracker and the recorder share. A thread takes a block, appends to it and
 * seals it when it is full; the recorder reads blocks as they grow and hands them back. So an
 * event is safe once it is written, whatever then happens to its process.
 *
 * It is a System V segment, as that needs no descriptor in the program and no file to clean up.
 */
#ifndef PRELOAD_POOL_H
#define PRELOAD_POOL_H

#include <pthread.h>

#include "perfdata/allocs.h"

/* "ID:COOKIE". The cookie tells our segment from a later one with its id. */
#define POOL_VARIABLE "PMUBENCH_ALLOCS"
#define POOL_PID_NAMESPACE "/proc/self/ns/pid"

#define POOL_BLOCKS 8192
#define POOL_BLOCK_SLOTS 254
#define POOL_SIZE_BITS 48

/* Beside those of enum alloc_kind. */
enum {
	POOL_STACK = ALLOC_KINDS, /* the frames behind the hash @stack; @size is their number */
	POOL_START,		  /* a program has begun, and its allocations come to us */
};

struct pool_slot {
	uint64_t time, address;
	uint64_t stack; /* a hash of the frames, or 0 */
	uint64_t kind : 3, cpu : 13, size : POOL_SIZE_BITS;
};

/* How many slots after an event hold its frames, its name or its old address. */
static inline unsigned int pool_extra_slots(unsigned int kind)
{
	static const uint8_t slots[] = {
		[ALLOC_REMAP] = 1,
		[ALLOC_NAME] = ALLOC_NAME_SIZE / sizeof(struct pool_slot),
		[POOL_STACK] = ALLOC_MAX_FRAMES * sizeof(uint64_t) / sizeof(struct pool_slot),
		[POOL_START] = 1,
	};

	return slots[kind];
}

struct pool_block {
	_Atomic uint32_t pid, tid;
	_Atomic uint32_t used; /* slots; stored with release order */
	_Atomic bool sealed;
	_Alignas(64) struct pool_slot slots[POOL_BLOCK_SLOTS];
};

struct pool {
	uint64_t cookie, pid_namespace;
	pthread_mutex_t recorder; /* robust, and held for as long as someone drains */
	_Atomic bool closed;
	_Atomic bool exhausted; /* each block is some live thread's, so waiting would not help */
	_Atomic uint64_t lost;
	_Atomic uint64_t taken[POOL_BLOCKS / 64];
	_Alignas(4096) struct pool_block blocks[POOL_BLOCKS];
};

#endif
