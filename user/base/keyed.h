/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Items of one type, found by an integer key, and kept in the order in which they came. */
#ifndef BASE_KEYED_H
#define BASE_KEYED_H

#include "base/idmap.h"

/* Zero-initialise one to begin. An item never moves. */
struct keyed {
	struct idmap by_key;
	void **items;
	size_t count;
	struct keyed_chunk *chunk;
};

static inline void *keyed_find(const struct keyed *keyed, uint64_t key)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): an index would cost another cache miss */
	return (void *)idmap_get(&keyed->by_key, key);
}

/* For a key that is not there yet. */
void *keyed_add(struct keyed *keyed, uint64_t key, size_t size);

/* The key's item, which starts as @size zero bytes. NULL without memory. */
static inline void *keyed_get(struct keyed *keyed, uint64_t key, size_t size)
{
	return keyed_find(keyed, key) ?: keyed_add(keyed, key, size);
}

void keyed_free(struct keyed *keyed);

/* A hash of two numbers or pointers, to be a key. Two pairs get the same once in 2^64. */
static inline uint64_t key_mix(uint64_t first, uint64_t second)
{
	first *= 0xd6e8feb86659fd93;
	return (first ^ first >> 32) * 0xff51afd7ed558ccd + second;
}

#define key_pair(first, second) key_mix((uintptr_t)(first), (uintptr_t)(second))

/* The one copy of @text in @texts, so that pointers can stand for it. NULL without memory. */
const char *keyed_text(struct keyed *texts, const char *text);

#endif
