// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Each section is laid out as in Linux's tools/perf/Documentation/perf.data-file-format.txt. */
#include <stdlib.h>

#include "base/error.h"
#include "perfdata/features.h"
#include "perfdata/ibs.h"

/* Far finer than the kernel's memory blocks, of up to 2 GiB, which two nodes can share. */
#define MEMORY_BLOCK BIT(24)

static void put_u32(FILE *file, uint32_t value)
{
	fwrite(&value, sizeof(value), 1, file);
}

static void put_u64(FILE *file, uint64_t value)
{
	fwrite(&value, sizeof(value), 1, file);
}

static void put_string(FILE *file, const char *text)
{
	static const char padding[8];
	size_t length = strlen(text), size = roundup(length + 1, sizeof(padding));

	put_u32(file, size);
	fwrite(text, 1, length, file);
	fwrite(padding, 1, size - length, file);
}

static int put_cpulist(FILE *file, const struct cpulist *cpus)
{
	char *text = cpulist_format(cpus);

	if (!text)
		return error_nomem();
	put_string(file, text);
	free(text);
	return 0;
}

static void put_cpu_counts(FILE *file, const struct machine *machine)
{
	uint32_t online = 0;

	for (size_t cpu = 0; cpu < machine->cpu_count; cpu++)
		online += machine->cpus[cpu].core >= 0;
	put_u32(file, machine->cpu_count);
	put_u32(file, online);
}

static void put_cpuid(FILE *file, const struct cpu_model *model)
{
	char text[64];

	snprintf(text, sizeof(text), "%s,%u,%u,%u", model->vendor_id, model->family, model->model,
		 model->stepping);
	put_string(file, text);
}

static void put_command(FILE *file, const json_t *words)
{
	json_t *word;
	size_t i;

	put_u32(file, json_array_size(words));
	json_array_foreach(words, i, word)
		put_string(file, json_string_value(word));
}

static void put_events(FILE *file, const struct file_event *events, size_t count)
{
	put_u32(file, count);
	put_u32(file, sizeof(events->attr));
	for (const struct file_event *event = events; event < events + count; event++) {
		fwrite(&event->attr, sizeof(event->attr), 1, file);
		put_u32(file, event->id_count);
		put_string(file, event->name);
		for (size_t i = 0; i < event->id_count; i++)
			put_u64(file, event->ids[i]);
	}
}

/* The CPUs in @cpu's socket, or in its core. */
static struct cpulist siblings(const struct machine *machine, size_t cpu, bool of_core)
{
	const struct machine_cpu *cpus = machine->cpus;
	struct cpulist list = {};

	for (size_t other = 0; other < machine->cpu_count; other++)
		if (cpus[other].core >= 0 && cpus[other].socket == cpus[cpu].socket &&
		    (!of_core || cpus[other].core == cpus[cpu].core))
			cpulist_add(&list, other);
	return list;
}

static int put_siblings(FILE *file, const struct machine *machine, bool of_core)
{
	struct cpulist leaders = {}, list;
	int err = 0;

	for (size_t cpu = 0; cpu < machine->cpu_count; cpu++) {
		list = siblings(machine, cpu, of_core);
		if (cpulist_next(&list, 0) == cpu)
			cpulist_add(&leaders, cpu);
	}
	put_u32(file, cpulist_count(&leaders));
	cpulist_for_each(cpu, &leaders) {
		list = siblings(machine, cpu, of_core);
		err = err ?: put_cpulist(file, &list);
	}
	return err;
}

static int put_cpu_topology(FILE *file, const struct machine *machine)
{
	int err = put_siblings(file, machine, false) ?: put_siblings(file, machine, true);

	fwrite(machine->cpus, sizeof(*machine->cpus), machine->cpu_count, file);
	return err;
}

static int put_nodes(FILE *file, const struct machine *machine)
{
	int err = 0;

	put_u32(file, machine->node_count);
	for (size_t i = 0; i < machine->node_count && !err; i++) {
		put_u32(file, machine->nodes[i].id);
		put_u64(file, machine->nodes[i].total_kib);
		put_u64(file, machine->nodes[i].free_kib);
		err = put_cpulist(file, &machine->nodes[i].cpus);
	}
	return err;
}

static int put_node_memory(FILE *file, const struct machine *machine, unsigned int node)
{
	const struct memory_range *range, *end = machine->ranges + machine->range_count;
	uint64_t words = 1, *bitmap;

	for (range = machine->ranges; range < end; range++)
		if (range->node == node)
			words = MAX(words, howmany(range->end, MEMORY_BLOCK * 64));
	bitmap = calloc(words, sizeof(*bitmap));
	if (!bitmap)
		return error_nomem();
	for (range = machine->ranges; range < end; range++)
		for (uint64_t block = range->start / MEMORY_BLOCK;
		     range->node == node && block * MEMORY_BLOCK < range->end; block++)
			bitmap[block / 64] |= BIT(block % 64);

	put_u64(file, node);
	put_u64(file, words * 64);
	put_u64(file, words * 64);
	fwrite(bitmap, sizeof(*bitmap), words, file);
	free(bitmap);
	return 0;
}

static int put_memory(FILE *file, const struct machine *machine)
{
	int err = 0;

	put_u64(file, 1); /* the section's version */
	put_u64(file, MEMORY_BLOCK);
	put_u64(file, machine->node_count);
	for (size_t i = 0; i < machine->node_count && !err; i++)
		err = put_node_memory(file, machine, machine->nodes[i].id);
	return err;
}

/* The events of one PMU are next to each other. */
static bool begins_pmu(const struct file_event *events, size_t index)
{
	return !index || events[index].attr.type != events[index - 1].attr.type;
}

static void put_pmus(FILE *file, const struct file_event *events, size_t count)
{
	uint32_t pmus = 0;

	for (size_t i = 0; i < count; i++)
		pmus += begins_pmu(events, i);
	put_u32(file, pmus);
	for (size_t i = 0; i < count; i++) {
		if (!begins_pmu(events, i))
			continue;
		put_u32(file, events[i].attr.type);
		put_string(file, *events[i].pmu ? events[i].pmu : "software");
	}
}

/* perf looks here, not in the samples, for how to print Zen 4's data sources. */
static void put_pmu_caps(FILE *file, const json_t *settings)
{
	if (!(json_integer_value(json_object_get(settings, "ibs_caps")) & IBS_CAP_ZEN4))
		return;
	put_u32(file, 1);
	put_u32(file, 1);
	put_string(file, "zen4_ibs_extensions");
	put_string(file, "1");
	put_string(file, IBS_OP_PMU);
}

int feature_write(FILE *file, enum file_feature feature, const struct preamble *preamble)
{
	const struct machine *machine = &preamble->machine;

	switch (feature) {
	case FEATURE_HOSTNAME:
		put_string(file, machine->hostname);
		return 0;
	case FEATURE_OSRELEASE:
		put_string(file, machine->release);
		return 0;
	case FEATURE_ARCH:
		put_string(file, "x86_64");
		return 0;
	case FEATURE_NRCPUS:
		put_cpu_counts(file, machine);
		return 0;
	case FEATURE_CPUID:
		put_cpuid(file, &machine->model);
		return 0;
	case FEATURE_CMDLINE:
		put_command(file, json_object_get(preamble->settings, "command"));
		return 0;
	case FEATURE_EVENT_DESC:
		put_events(file, preamble->events, preamble->event_count);
		return 0;
	case FEATURE_CPU_TOPOLOGY:
		return put_cpu_topology(file, machine);
	case FEATURE_NUMA_TOPOLOGY:
		return put_nodes(file, machine);
	case FEATURE_PMU_MAPPINGS:
		put_pmus(file, preamble->events, preamble->event_count);
		return 0;
	case FEATURE_MEM_TOPOLOGY:
		return put_memory(file, machine);
	case FEATURE_PMU_CAPS:
		put_pmu_caps(file, preamble->settings);
		return 0;
	default:
		return 0;
	}
}
