// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Replaying the allocation log. */
#include "analysis/memory.h"
#include "base/error.h"

/* Code may be unloaded before a sample hits the object, so the calls are placed at once. */
static int place_stack(struct memory *memory, struct process *process, uint32_t id,
		       struct call_stack **placed)
{
	const struct alloc_stack *logged = &memory->recording->stacks[id];
	struct call_stack *stack =
		keyed_get(&memory->stacks, memory->recording_number << 32 | id,
			  sizeof(*stack) + logged->depth * sizeof(struct location *));

	if (!stack)
		return error_nomem();
	for (; stack->depth < logged->depth; stack->depth++) {
		stack->calls[stack->depth] =
			code_locate(memory->sites.code, process, logged->frames[stack->depth] - 1);
		if (!stack->calls[stack->depth])
			return error_nomem();
	}
	*placed = stack;
	return 0;
}

static int begin(struct memory *memory, const struct thread *thread, enum layer layer,
		 const struct alloc_event *event)
{
	static const enum object_kind kinds[] = { [LAYER_NAMES] = OBJECT_NAMED,
						  [LAYER_BLOCKS] = OBJECT_BLOCK,
						  [LAYER_MAPS] = OBJECT_MAPPING };
	struct range range = {
		.start = event->address,
		.end = event->address + event->size,
		.origin = event->address,
		.id = ++memory->ids,
		.time = event->time,
		.kind = kinds[layer],
		.allocator = thread,
		.node = machine_cpu_node(&memory->recording->preamble.machine, event->cpu),
	};
	int err =
		event->stack ? place_stack(memory, thread->process, event->stack, &range.stack) : 0;

	if (layer == LAYER_NAMES) {
		range.name = keyed_text(&memory->sites.code->texts, event->name);
		if (!range.name)
			return error_nomem();
	}
	return err ?: ranges_put(&thread->process->layers[layer], &range);
}

static int free_block(struct ranges *layers, const struct alloc_event *event)
{
	struct range *block = ranges_find(&layers[LAYER_BLOCKS], event->address);
	int err;

	if (!block || block->start != event->address || block->time > event->time)
		return 0;
	if (block->object)
		block->object->freed_at = event->time;
	err = ranges_erase(&layers[LAYER_NAMES], block->start, block->end);
	ranges_remove(&layers[LAYER_BLOCKS], block);
	return err;
}

static int unmap(struct ranges *layers, const struct alloc_event *event)
{
	const struct range *map = ranges_find(&layers[LAYER_MAPS], event->address);
	uint64_t start = event->address, end = start + event->size;

	if (map && map->time > event->time)
		return 0;
	if (map && map->object && start <= map->start && end >= map->end)
		map->object->freed_at = event->time;
	return ranges_erase(&layers[LAYER_NAMES], start, end) ?:
		       ranges_erase(&layers[LAYER_MAPS], start, end);
}

/* The kernel does not tell of a mapping that moves. */
static int move_mapping(struct ranges *mappings, const struct alloc_event *event)
{
	const struct range *old = ranges_find(mappings, event->old_address);
	struct range moved;

	if (!old)
		return 0;
	moved = *old;
	moved.start = event->address;
	moved.end = event->address + event->size;
	moved.origin += event->address - event->old_address;
	return ranges_put(mappings, &moved);
}

int memory_apply(struct memory *memory, const struct alloc_event *event)
{
	const struct thread *thread = tasks_sampled(memory->tasks, event->pid, event->tid);
	struct ranges *layers = thread ? process_layers(thread->process) : NULL;

	if (!layers)
		return error_nomem();
	switch (event->kind) {
	case ALLOC_BLOCK:
		return begin(memory, thread, LAYER_BLOCKS, event);
	case ALLOC_FREE:
		return free_block(layers, event);
	case ALLOC_MAP:
		return begin(memory, thread, LAYER_MAPS, event);
	case ALLOC_UNMAP:
		return unmap(layers, event);
	case ALLOC_REMAP:
		return move_mapping(&layers[LAYER_MAPPINGS], event) ?:
			       begin(memory, thread, LAYER_MAPS, event);
	default:
		return *event->name ? begin(memory, thread, LAYER_NAMES, event) :
				      ranges_erase(&layers[LAYER_NAMES], event->address,
						   event->address + event->size);
	}
}
