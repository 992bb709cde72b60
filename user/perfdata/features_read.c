// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "base/array.h"
#include "perfdata/features.h"

#define MAX_PHYSICAL BIT(60)

static void take_string(struct cursor *section, char *text, size_t size)
{
	cursor_text(cursor_take(section, cursor_u32(section), 1), text, size);
}

/* "AuthenticAMD,25,17,1". Other architectures write other things, and stay VENDOR_OTHER. */
static void take_cpuid(struct cursor *section, struct cpu_model *model)
{
	char text[64];

	take_string(section, text, sizeof(text));
	if (sscanf(text, "%12[^,],%u,%u,%u", model->vendor_id, &model->family, &model->model,
		   &model->stepping) == 4)
		model->vendor = cpu_vendor_of(model->vendor_id);
}

static void take_event_names(struct cursor *section, struct preamble *preamble)
{
	uint32_t count = cursor_u32(section), attr_size = cursor_u32(section);

	for (size_t i = 0; i < count && i < preamble->event_count; i++) {
		struct file_event *event = &preamble->events[i];
		uint32_t ids;

		cursor_take(section, attr_size, 1);
		ids = cursor_u32(section);
		take_string(section, event->name, sizeof(event->name));
		cursor_take(section, ids, sizeof(uint64_t));
	}
}

static void take_pmus(struct cursor *section, struct preamble *preamble)
{
	for (uint32_t left = cursor_u32(section); left && !section->overrun; left--) {
		char name[sizeof(preamble->events->pmu)];
		uint32_t type = cursor_u32(section);

		take_string(section, name, sizeof(name));
		for (size_t i = 0; i < preamble->event_count; i++)
			if (preamble->events[i].attr.type == type)
				memcpy(preamble->events[i].pmu, name, sizeof(name));
	}
}

static int take_nodes(struct cursor *section, struct machine *machine)
{
	uint32_t count = cursor_u32(section);
	int err = count > NODE_LIMIT ? -EBADMSG : 0;

	while (!err && count--) {
		struct machine_node node = { .id = cursor_u32(section) };
		char cpus[CPULIST_MAX * 5];

		node.total_kib = cursor_u64(section);
		node.free_kib = cursor_u64(section);
		take_string(section, cpus, sizeof(cpus));
		if (section->overrun || node.id >= NODE_LIMIT || cpulist_parse(cpus, &node.cpus))
			return -EBADMSG;
		err = array_append(machine->nodes, machine->node_count, node);
	}
	return err;
}

static int add_block(struct machine *machine, struct memory_range block)
{
	if (machine->range_count) {
		struct memory_range *last = &machine->ranges[machine->range_count - 1];

		if (last->node == block.node && last->end == block.start) {
			last->end = block.end;
			return 0;
		}
	}
	return array_append(machine->ranges, machine->range_count, block);
}

static int take_node_memory(struct cursor *section, struct machine *machine, uint64_t block_size)
{
	uint64_t node = cursor_u64(section), blocks;
	struct cursor bitmap;
	int err = 0;

	cursor_u64(section); /* the count of blocks, which the bitmap repeats */
	blocks = cursor_u64(section);
	bitmap = cursor_take(section, howmany(blocks, 64), sizeof(uint64_t));
	if (section->overrun || node >= NODE_LIMIT || blocks > MAX_PHYSICAL / block_size)
		return -EBADMSG;
	for (uint64_t i = 0; i < blocks && !err; i++)
		if (isset(bitmap.at, i))
			err = add_block(machine,
					(struct memory_range){ i * block_size, (i + 1) * block_size,
							       node });
	return err;
}

static int take_memory(struct cursor *section, struct machine *machine)
{
	uint64_t version = cursor_u64(section), block_size = cursor_u64(section);
	int err = version != 1 || !block_size ? -EBADMSG : 0;

	for (uint64_t left = cursor_u64(section); left && !err; left--)
		err = take_node_memory(section, machine, block_size);
	return err;
}

int feature_read(struct cursor section, enum file_feature feature, struct preamble *preamble)
{
	struct machine *machine = &preamble->machine;
	int err = 0;

	if (feature == FEATURE_HOSTNAME)
		take_string(&section, machine->hostname, sizeof(machine->hostname));
	else if (feature == FEATURE_OSRELEASE)
		take_string(&section, machine->release, sizeof(machine->release));
	else if (feature == FEATURE_CPUID)
		take_cpuid(&section, &machine->model);
	else if (feature == FEATURE_EVENT_DESC)
		take_event_names(&section, preamble);
	else if (feature == FEATURE_PMU_MAPPINGS)
		take_pmus(&section, preamble);
	else if (feature == FEATURE_NUMA_TOPOLOGY)
		err = take_nodes(&section, machine);
	else if (feature == FEATURE_MEM_TOPOLOGY)
		err = take_memory(&section, machine);
	return err ?: section.overrun ? -EBADMSG : 0;
}

void preamble_free(struct preamble *preamble)
{
	for (size_t i = 0; i < preamble->event_count; i++)
		free(preamble->events[i].ids);
	free(preamble->events);
	json_decref(preamble->settings);
	machine_free(&preamble->machine);
}
