/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A hash table from integer to integer, quick enough to consult for every sample. */
#ifndef BASE_IDMAP_H
#define BASE_IDMAP_H

#include <stddef.h>
#include <stdint.h>

struct idmap_entry {
	uint64_t key;
	uint64_t value; /* 0: the slot is free */
};

/* Zero-initialise one to begin. */
struct idmap {
	struct idmap_entry *slots;
	size_t count, capacity;
};

/* The key's slot, or the free one that it would take. The map has some. */
static inline struct idmap_entry *idmap_find(const struct idmap *map, uint64_t key)
{
	/* Fibonacci hashing: the top bits of the product depend on every bit of the key. */
	size_t i = key * 0x9e3779b97f4a7c15 >> (__builtin_clzl(map->capacity) + 1);

	while (map->slots[i].value && map->slots[i].key != key)
		i = (i + 1) & (map->capacity - 1);
	return &map->slots[i];
}

/* 0 if there is no such key. */
static inline uint64_t idmap_get(const struct idmap *map, uint64_t key)
{
	return map->count ? idmap_find(map, key)->value : 0;
}

/* Where the key's value is, or NULL without memory. If it is 0, the caller must make it non-zero.
 */
uint64_t *idmap_slot(struct idmap *map, uint64_t key);
/* Puts the @map->count entries at the start of @map->slots, by key. No look-up may follow. */
void idmap_sort(struct idmap *map);
void idmap_free(struct idmap *map);

#endif
