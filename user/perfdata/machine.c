// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sys/param.h>

#include "base/array.h"
#include "perfdata/machine.h"

static int by_start(const void *a, const void *b)
{
	const struct memory_range *first = a, *second = b;

	return (first->start > second->start) - (first->start < second->start);
}

static int remove_overlaps(struct machine *machine)
{
	struct memory_range *ranges = NULL;
	uint64_t claimed = 0;
	size_t count = 0;
	int err = 0;

	qsort(machine->ranges, machine->range_count, sizeof(*ranges), by_start);
	for (size_t i = 0; i < machine->range_count && !err; i++) {
		struct memory_range range = machine->ranges[i];

		if (count && ranges[count - 1].end > range.start) {
			struct memory_range *last = &ranges[count - 1], rest = *last;

			last->end = MAX(last->start, range.start);
			rest.start = MAX(rest.start, range.end);
			if (rest.start < rest.end)
				err = array_append(ranges, count, rest);
		}
		range.start = MAX(range.start, claimed);
		claimed = MAX(claimed, range.end);
		if (!err && range.start < range.end)
			err = array_append(ranges, count, range);
	}
	free(machine->ranges);
	machine->ranges = ranges;
	machine->range_count = count;
	return err;
}

int machine_index(struct machine *machine)
{
	for (unsigned int cpu = 0; cpu < CPULIST_MAX; cpu++)
		machine->cpu_nodes[cpu] = NODE_UNKNOWN;
	for (size_t i = 0; i < machine->node_count; i++)
		cpulist_for_each(cpu, &machine->nodes[i].cpus)
			machine->cpu_nodes[cpu] = machine->nodes[i].id;
	return machine->range_count ? remove_overlaps(machine) : 0;
}

unsigned int machine_memory_node(const struct machine *machine, uint64_t physical)
{
	size_t low = 0, high = physical ? machine->range_count : 0;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (physical < machine->ranges[middle].start)
			high = middle;
		else if (physical >= machine->ranges[middle].end)
			low = middle + 1;
		else
			return machine->ranges[middle].node;
	}
	return NODE_UNKNOWN;
}

void machine_free(struct machine *machine)
{
	free(machine->cpus);
	free(machine->nodes);
	free(machine->ranges);
}
