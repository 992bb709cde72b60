// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "base/idmap.h"

static struct idmap_entry *find(const struct idmap *map, uint64_t key)
{
	/* Fibonacci hashing: the top bits of the product depend on every bit of the key. */
	size_t i = key * 0x9e3779b97f4a7c15 >> (__builtin_clzl(map->capacity) + 1);

	while (map->slots[i].value && map->slots[i].key != key)
		i = (i + 1) & (map->capacity - 1);
	return &map->slots[i];
}

static int grow(struct idmap *map)
{
	struct idmap larger = { NULL, map->count, map->capacity ? map->capacity * 2 : 64 };

	larger.slots = calloc(larger.capacity, sizeof(*larger.slots));
	if (!larger.slots)
		return -1;
	for (size_t i = 0; i < map->capacity; i++)
		if (map->slots[i].value)
			*find(&larger, map->slots[i].key) = map->slots[i];
	free(map->slots);
	*map = larger;
	return 0;
}

uint64_t idmap_get(const struct idmap *map, uint64_t key)
{
	return map->count ? find(map, key)->value : 0;
}

uint64_t *idmap_slot(struct idmap *map, uint64_t key)
{
	struct idmap_entry *entry;

	if (map->count >= map->capacity / 2 && grow(map))
		return NULL;
	entry = find(map, key);
	entry->key = key;
	map->count += !entry->value;
	return &entry->value;
}

static int by_key(const void *a, const void *b)
{
	const struct idmap_entry *first = a, *second = b;

	return (first->key > second->key) - (first->key < second->key);
}

void idmap_sort(struct idmap *map)
{
	map->count = 0;
	for (size_t i = 0; i < map->capacity; i++)
		if (map->slots[i].value)
			map->slots[map->count++] = map->slots[i];
	if (map->count)
		qsort(map->slots, map->count, sizeof(*map->slots), by_key);
}

void idmap_free(struct idmap *map)
{
	free(map->slots);
	*map = (struct idmap){};
}
