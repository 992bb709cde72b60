// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "base/idmap.h"

static int grow(struct idmap *map)
{
	struct idmap larger = { NULL, map->count, map->capacity ? map->capacity * 2 : 64 };

	larger.slots = calloc(larger.capacity, sizeof(*larger.slots));
	if (!larger.slots)
		return -1;
	for (size_t i = 0; i < map->capacity; i++)
		if (map->slots[i].value)
			*idmap_find(&larger, map->slots[i].key) = map->slots[i];
	free(map->slots);
	*map = larger;
	return 0;
}

uint64_t *idmap_slot(struct idmap *map, uint64_t key)
{
	struct idmap_entry *entry;

	if (map->count >= map->capacity / 2 && grow(map))
		return NULL;
	entry = idmap_find(map, key);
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
