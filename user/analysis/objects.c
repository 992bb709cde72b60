// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The object that lives at an address. */
#include "analysis/memory.h"
#include "base/error.h"
#include "base/units.h"

/* The object of @key, which is new if it has no site. */
static struct object *get_object(struct memory *memory, uint64_t key, const struct access *access)
{
	struct object *object = keyed_get(&memory->objects, key, sizeof(*object));

	if (object && !object->id)
		*object = (struct object){
			.id = memory->objects.count,
			.process = access->thread->process,
			.epoch = memory->epoch,
			.allocator_node = NODE_UNKNOWN,
			.first_thread = access->thread,
		};
	return object;
}

static const struct site *site_of_mapping(struct sites *sites, const struct range *mapping)
{
	char name[64];

	if (mapping->kind == OBJECT_STACK)
		return site_named(sites, OBJECT_STACK, "[stack]");
	if (strcmp(mapping->name, ANONYMOUS))
		return site_named(sites, OBJECT_MAPPING, mapping->name);
	/* Unlike its address, its size is the same in the next run. */
	snprintf(name, sizeof(name), "[anon %s]", units_bytes(mapping->end - mapping->start).text);
	return site_named(sites, OBJECT_MAPPING, name);
}

static void describe_allocation(struct sites *sites, struct object *object,
				const struct range *range)
{
	object->site = range->kind == OBJECT_NAMED ?
			       site_named(sites, range->kind, range->name) :
			       site_of_stack(sites, range->kind, range->stack);
	object->stack = range->stack;
	object->allocator = range->allocator;
	object->allocator_node = range->node;
	object->allocated_at = range->time;
}

/* Processes agree on the offsets of a shared file; a private mapping counts from its start. */
static uint64_t origin_of(const struct range *range, const struct object *object)
{
	return object->is_shared || object->allocator ? range->origin : range->start;
}

/* @range is @mapping itself, or an allocation over it. */
static struct object *object_of_range(struct memory *memory, struct range *range,
				      const struct range *mapping, const struct access *access)
{
	bool is_shared = mapping && mapping->shared_id && range->kind != OBJECT_BLOCK;
	uint64_t key = is_shared ? mapping->shared_id : range->id;
	struct object *object;

	if (is_shared && range->kind == OBJECT_NAMED)
		key = key_mix(key, key_pair(range->name, range->origin - mapping->origin));
	else if (is_shared)
		range->origin = mapping->origin;
	object = get_object(memory, key, access);
	if (!object)
		return NULL;
	object->is_shared = is_shared;
	if (range != mapping && !object->allocator)
		describe_allocation(&memory->sites, object, range);
	else if (!object->site)
		object->site = site_of_mapping(&memory->sites, range);
	/* The stack and the heap grow. */
	if (range->end - origin_of(range, object) > object->size) {
		object->start = origin_of(range, object);
		object->size = range->end - object->start;
		object->process = access->thread->process;
	}
	return range->object = object;
}

static struct object *object_of_variable(struct memory *memory, const struct range *image,
					 struct symbol *variable, const struct access *access)
{
	struct object *object = get_object(memory, key_pair(image->id, variable), access);

	if (object && !object->site) {
		object->site = site_named(&memory->sites, OBJECT_GLOBAL, symbol_name(variable));
		object->start = image->origin + variable->start;
		object->size = variable->end - variable->start;
	}
	return object;
}

/* One for all of the kernel's memory, and one for what a process has no mapping for. */
static struct object *object_of_rest(struct memory *memory, const struct access *access)
{
	bool in_kernel = access->sample.address >> 63;
	struct object *object = get_object(memory,
					   in_kernel ? key_pair(memory, memory->recording_number) :
						       key_pair(access->thread->process, 0),
					   access);

	if (object && !object->site)
		object->site = in_kernel ? site_named(&memory->sites, OBJECT_KERNEL, "[kernel]") :
					   site_named(&memory->sites, OBJECT_UNKNOWN, "[unknown]");
	return object;
}

static struct object *find_object(struct memory *memory, struct ranges *layers,
				  struct range *mapping, struct access *access)
{
	uint64_t address = access->sample.address;
	struct symbol *variable = NULL;
	struct range *range = NULL;
	struct object *object;

	for (enum layer layer = 0; layer < LAYER_IMAGES && !range; layer++)
		range = ranges_find(&layers[layer], address);
	if (!range && !(mapping && mapping->has_no_variables))
		range = ranges_find(&layers[LAYER_IMAGES], address);
	if (range && range->kind == OBJECT_GLOBAL) {
		variable = image_variable(range->image, address - range->origin);
		if (variable) {
			access->offset = address - range->origin - variable->start;
			return object_of_variable(memory, range, variable, access);
		}
		range = NULL;
	}
	range = range ?: mapping;
	access->offset = address;
	if (!range)
		return object_of_rest(memory, access);
	object = range->object ?: object_of_range(memory, range, mapping, access);
	access->offset -= object ? origin_of(range, object) : 0;
	return object;
}

int memory_resolve(struct memory *memory, struct access *access)
{
	struct process *process = access->thread->process;
	struct ranges *layers = process->layers ?: process_layers(process);
	uint64_t address = access->sample.address;
	struct object *object;
	struct range *mapping;

	if (!layers)
		return error_nomem();
	mapping = ranges_find(&layers[LAYER_MAPPINGS], address);
	object = find_object(memory, layers, mapping, access);
	if (!object || !object->site)
		return error_nomem();
	object->has_second_thread |= access->thread != object->first_thread;
	access->object = object;
	access->mapping = mapping ? mapping->name : NULL;
	access->space = address >> 63 ? ~memory->recording_number : process->number;
	access->place = address;
	if (mapping && object->is_shared) {
		access->space = mapping->shared_id;
		access->place -= mapping->origin;
	}
	return 0;
}

void memory_free(struct memory *memory)
{
	keyed_free(&memory->objects);
	keyed_free(&memory->stacks);
	keyed_free(&memory->sites.all);
}
