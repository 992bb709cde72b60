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

/* 0 if there is no such key. */
uint64_t idmap_get(const struct idmap *map, uint64_t key);
/* Where the key's value is, or NULL without memory. If it is 0, the caller must make it non-zero.
 */
uint64_t *idmap_slot(struct idmap *map, uint64_t key);
/* Puts the @map->count entries at the start of @map->slots, by key. No look-up may follow. */
void idmap_sort(struct idmap *map);
void idmap_free(struct idmap *map);

#endif
