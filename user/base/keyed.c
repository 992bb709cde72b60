// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <string.h>
#include <sys/param.h>

#include "base/array.h"
#include "base/keyed.h"

#define LARGEST_CHUNK BIT(15) /* words */

struct keyed_chunk {
	struct keyed_chunk *older;
	size_t size, used;
	uint64_t words[];
};

/* Side by side, the items take fewer cache lines and pages than malloc's would. */
static void *take_room(struct keyed *keyed, size_t bytes)
{
	size_t words = howmany(bytes, sizeof(uint64_t));
	struct keyed_chunk *chunk = keyed->chunk;

	if (!chunk || chunk->size - chunk->used < words) {
		size_t size = MAX(words, chunk ? MIN(chunk->size * 2, LARGEST_CHUNK) : 0);

		chunk = calloc(1, sizeof(*chunk) + size * sizeof(uint64_t));
		if (!chunk)
			return NULL;
		chunk->older = keyed->chunk;
		chunk->size = size;
		keyed->chunk = chunk;
	}
	chunk->used += words;
	return &chunk->words[chunk->used - words];
}

void *keyed_add(struct keyed *keyed, uint64_t key, size_t size)
{
	void *item = take_room(keyed, size);
	uint64_t *slot = item ? idmap_slot(&keyed->by_key, key) : NULL;

	if (!slot || array_append(keyed->items, keyed->count, item))
		return NULL;
	*slot = (uintptr_t)item;
	return item;
}

void keyed_free(struct keyed *keyed)
{
	for (struct keyed_chunk *chunk = keyed->chunk, *older; chunk; chunk = older) {
		older = chunk->older;
		free(chunk);
	}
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
