// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <string.h>

#include "base/array.h"
#include "base/keyed.h"

void *keyed_find(const struct keyed *keyed, uint64_t key)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): an index would cost another cache miss */
	return (void *)idmap_get(&keyed->by_key, key);
}

void *keyed_get(struct keyed *keyed, uint64_t key, size_t size)
{
	void *item = keyed_find(keyed, key);
	uint64_t *slot;

	if (item)
		return item;
	item = calloc(1, size);
	slot = item ? idmap_slot(&keyed->by_key, key) : NULL;
	if (!slot || array_append(keyed->items, keyed->count, item)) {
		free(item);
		return NULL;
	}
	*slot = (uintptr_t)item;
	return item;
}

void keyed_free(struct keyed *keyed)
{
	for (size_t i = 0; i < keyed->count; i++)
		free(keyed->items[i]);
	free(keyed->items);
	idmap_free(&keyed->by_key);
	*keyed = (struct keyed){};
}

const char *keyed_text(struct keyed *texts, const char *text)
{
	size_t size = strlen(text) + 1;
	uint64_t key = 0;
	char *copy;

	for (size_t i = 0; i < size; i++)
		key = key_mix(key, (unsigned char)text[i]);
	while ((copy = keyed_find(texts, key)) && strcmp(copy, text))
		key++;
	if (copy)
		return copy;
	copy = keyed_get(texts, key, size);
	return copy ? memcpy(copy, text, size) : NULL;
}
