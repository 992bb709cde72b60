// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Replaying the kernel's mappings. It tells of no unmapping: a mapping lasts until it is covered.
 */
#include <sys/mman.h>

#include "analysis/memory.h"
#include "base/error.h"

#define MAX_GUARD_BYTES BIT(16)

struct mapping {
	struct mmap2_body body;
	struct build_id build_id;
	char name[PATH_MAX];
};

static void parse(const struct record *record, struct mapping *mapping)
{
	struct mmap2_body *body = &mapping->body;
	struct cursor rest = record->body;

	*body = (struct mmap2_body){};
	mapping->build_id = (struct build_id){};
	if (record->header.type == PERF_RECORD_MMAP2) {
		cursor_copy(&rest, body, sizeof(*body));
	} else {
		cursor_copy(&rest, body, offsetof(struct mmap2_body, major));
		body->protection = PROT_READ;
		if (!(record->header.misc & PERF_RECORD_MISC_MMAP_DATA))
			body->protection |= PROT_EXEC;
	}
	if (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		mapping->build_id.size = MIN(body->build_id_size, BUILD_ID_SIZE);
		memcpy(mapping->build_id.bytes, body->build_id, mapping->build_id.size);
	}
	cursor_text(rest, mapping->name, sizeof(mapping->name));
	if (!strcmp(mapping->name, "//anon") || !*mapping->name)
		strcpy(mapping->name, ANONYMOUS);
}

static bool is_guard_below(const struct range *guard, uint64_t start)
{
	return guard && guard->is_guard && start - guard->start <= MAX_GUARD_BYTES;
}

/* A thread's stack is what lies right above a few pages that nobody may touch. */
static void recognise_stack(struct ranges *mappings, struct range *range)
{
	const struct range *guard = ranges_find(mappings, range->start - 1);

	if (!is_guard_below(guard, range->start))
		return;
	/* It was reserved with its guard, and the kernel may have merged it with a neighbour. */
	if (guard->end > range->start)
		range->end = MIN(range->end, guard->end);
	range->kind = OBJECT_STACK;
}

static void identify(struct memory *memory, const struct process *process,
		     const struct mapping *mapping, struct range *range)
{
	const struct mmap2_body *body = &mapping->body;
	bool is_stack = !strcmp(range->name, "[stack]");

	if (is_stack)
		range->kind = OBJECT_STACK;
	/* These two are told again whenever they grow. */
	range->id = is_stack || !strcmp(range->name, "[heap]") ? key_pair(range->name, process) :
								 ++memory->ids;
	if (range->name[0] == '/')
		range->origin -= body->offset;
	if (body->flags & MAP_SHARED)
		range->shared_id = key_mix(key_pair(range->name, memory->recording_number),
					   key_mix(body->inode, key_mix(body->major, body->minor)));
}

static int add_image(struct ranges *images, const struct range *code, uint64_t offset)
{
	struct image_layout layout;

	if (!image_layout(code->image, code->start, offset, &layout))
		return 0;
	return ranges_put(images, &(struct range){
					  .start = layout.start + layout.bias,
					  .end = layout.end + layout.bias,
					  .origin = layout.bias,
					  .id = code->id,
					  .kind = OBJECT_GLOBAL,
					  .name = code->name,
					  .image = code->image,
				  });
}

/* Whatever covers the start of a library's own pages has taken its place. */
static void forget_image(struct ranges *layers, const struct range *range)
{
	struct range *image = ranges_find(&layers[LAYER_IMAGES], range->start) ?:
				      ranges_find(&layers[LAYER_IMAGES], range->end - 1);
	const struct range *first;

	if (!image || image->name == range->name)
		return;
	first = ranges_find(&layers[LAYER_MAPPINGS], MAX(image->start, range->start));
	if (first && first->name == image->name && (first->image || range->start <= image->start))
		ranges_remove(&layers[LAYER_IMAGES], image);
}

static int add_mapping(struct memory *memory, const struct mapping *mapping)
{
	const struct mmap2_body *body = &mapping->body;
	struct process *process = tasks_process(memory->tasks, body->pid);
	struct ranges *layers = process ? process_layers(process) : NULL;
	struct code *code = memory->sites.code;
	struct range range = {
		.start = body->start,
		.end = body->start + body->length,
		.origin = body->start,
		.kind = OBJECT_MAPPING,
		.name = keyed_text(&code->texts, mapping->name),
	};

	if (!layers || !range.name)
		return error_nomem();
	identify(memory, process, mapping, &range);
	if (!strcmp(range.name, ANONYMOUS)) {
		range.is_guard = !body->protection;
		range.has_no_variables = !ranges_find(&layers[LAYER_IMAGES], range.start);
		if (body->protection & PROT_WRITE)
			recognise_stack(&layers[LAYER_MAPPINGS], &range);
	}
	forget_image(layers, &range);
	if (!(body->protection & PROT_EXEC))
		return ranges_put(&layers[LAYER_MAPPINGS], &range);

	process->code_version = ++memory->tasks->code_versions;
	range.image = code_image(code, range.name, &mapping->build_id);
	if (!range.image)
		return error_nomem();
	return ranges_put(&layers[LAYER_MAPPINGS], &range) ?:
		       memory->wants_objects ?
		       add_image(&layers[LAYER_IMAGES], &range, body->offset) :
		       0;
}

int memory_map(struct memory *memory, const struct record *record)
{
	unsigned int mode = record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct mapping mapping;

	parse(record, &mapping);
	if (mode != PERF_RECORD_MISC_KERNEL && mode != PERF_RECORD_MISC_GUEST_KERNEL)
		return add_mapping(memory, &mapping);
	/* The offset is the address of the symbol in the name, which on x86 is _text or its twin.
	 */
	if (mode == PERF_RECORD_MISC_KERNEL && strstr(mapping.name, "[kernel.kallsyms]"))
		return code_set_kernel(memory->sites.code, mapping.body.offset, &mapping.build_id);
	return 0;
}
