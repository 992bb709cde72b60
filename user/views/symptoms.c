// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "views/symptoms.h"

#define PAGE_SHIFT 12
/* An object has up to 2^this parts, of a page or more. */
#define PARTS_SHIFT 8

struct part {
	uint32_t samples, from_node[NODE_SLOTS];
};

static void charge(struct cost *cost, uint64_t cycles)
{
	cost->samples++;
	cost->cycles += cycles;
}

static int add_to_part(struct examination *examination, struct symptoms *symptoms,
		       const struct access *access, unsigned int node)
{
	int size_shift = 64 - __builtin_clzll(access->object->size | 1);
	uint64_t number = access->offset >> MAX(PAGE_SHIFT, size_shift - PARTS_SHIFT);
	struct part *part =
		keyed_get(&examination->parts, key_pair(access->object, number), sizeof(*part));

	if (!part)
		return error_nomem();
	symptoms->pairs += part->samples++;
	symptoms->pairs_of_one_node += part->from_node[node % NODE_SLOTS]++;
	return 0;
}

static bool is_remote(const struct access *access)
{
	return access->kind.level == LEVEL_REMOTE_DRAM || access->locality == LOCALITY_REMOTE;
}

static int add_to_memory(struct examination *examination, struct symptoms *symptoms,
			 const struct access *access, bool moved)
{
	const struct object *object = access->object;

	symptoms->to_memory++;
	symptoms->on_node[access->memory_node % NODE_SLOTS]++;
	if (is_remote(access)) {
		charge(&symptoms->remote, access->sample.latency);
		symptoms->moved += moved;
		symptoms->foreign += access->thread != object->first_thread ||
				     (object->allocator && access->thread != object->allocator);
	}
	/* Filling an object is no use of it, and a thread that moved is still one user. */
	if ((access->kind.stores && !object->has_second_thread) || !object->size)
		return 0;
	return add_to_part(examination, symptoms, access,
			   moved ? access->memory_node : access->cpu_node);
}

/* Where the hardware does not time the walk, the access's cycles stand in, unless they are taken.
 */
static void add_translation(struct symptoms *symptoms, const struct access *access)
{
	bool taken = access->kind.contended || access->kind.level == LEVEL_REMOTE_DRAM;

	if (!access->kind.tlb || access->sample.page_size > BIT(PAGE_SHIFT))
		return;
	symptoms->on_small_pages++;
	if (access->kind.tlb == TLB_WALK)
		charge(&symptoms->walks, access->tlb_cycles ?: taken ? 0 : access->sample.latency);
}

int symptoms_add(void *context, const struct access *access)
{
	struct examination *examination = context;
	const struct object *object = access->object;
	enum level level = access->kind.level;
	struct symptoms *symptoms;
	int moved, watched;

	charge(&examination->total, access->sample.latency + access->tlb_cycles);
	if (!object)
		return 0;
	symptoms = keyed_get(&examination->sites, (uintptr_t)object->site, sizeof(*symptoms));
	moved = usage_add(&examination->usage, access);
	watched = contention_add(&examination->contention, access);
	if (!symptoms || moved < 0 || watched < 0)
		return error_nomem();
	symptoms->object = object;
	symptoms->samples++;
	symptoms->in_common += object->has_second_thread;
	symptoms->stores_in_common += object->has_second_thread & access->kind.stores;
	add_translation(symptoms, access);
	if (level <= LEVEL_L2 && access->kind.tlb != TLB_WALK)
		return 0;
	if (!slices_add(&examination->misses, access->location, object->site, access))
		return error_nomem();
	/* A store's source is not told. On a contended line it was a cache. */
	if (level_is_memory(level) || (level == LEVEL_MISS && access->locality && !watched))
		return add_to_memory(examination, symptoms, access, moved);
	return 0;
}

void symptoms_finish(struct examination *examination)
{
	const struct keyed *lines = &examination->contention.lines;

	contention_judge(&examination->contention);
	for (size_t i = 0; i < lines->count; i++) {
		const struct line *line = lines->items[i];
		struct symptoms *symptoms =
			keyed_find(&examination->sites, (uintptr_t)line->busiest->object->site);

		if (line->sharing != SHARING_FALSE)
			continue;
		symptoms->false_sharing.samples += line->tally.contended;
		symptoms->false_sharing.cycles += line->contended_cycles;
		symptoms->false_lines++;
		symptoms->worst_line = symptoms->worst_line ?: line;
	}
}

void symptoms_free(void *context)
{
	struct examination *examination = context;

	keyed_free(&examination->sites);
	keyed_free(&examination->usage);
	keyed_free(&examination->parts);
	keyed_free(&examination->misses);
	contention_free(&examination->contention);
}
