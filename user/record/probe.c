// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <sys/user.h>
#include <sys/utsname.h>

#include "base/array.h"
#include "base/sysfile.h"
#include "record/probe.h"

#define SYSTEM "/sys/devices/system"

static int32_t topology_id(unsigned int cpu, const char *name)
{
	char path[96];
	long id = -1;

	snprintf(path, sizeof(path), SYSTEM "/cpu/cpu%u/topology/%s", cpu, name);
	sysfile_read_long(path, &id);
	return id;
}

static int probe_cpus(struct machine *machine)
{
	struct cpulist present;
	int err = cpulist_read(SYSTEM "/cpu/present", &present);

	for (unsigned int cpu = 0; !err && cpulist_next(&present, cpu) < CPULIST_MAX; cpu++) {
		struct machine_cpu place = { topology_id(cpu, "core_id"),
					     topology_id(cpu, "physical_package_id") };

		err = array_append(machine->cpus, machine->cpu_count, place);
	}
	return err;
}

/* From the first page of each node's zones to the last. Other nodes' memory may lie between. */
static void read_spans(struct memory_range spans[NODE_LIMIT])
{
	FILE *zones = fopen("/proc/zoneinfo", "re");
	uint64_t pages = 0, first;
	unsigned int node = 0;
	char line[256];

	if (!zones)
		return;
	while (fgets(line, sizeof(line), zones)) {
		const char *word = line + strspn(line, " ");

		if (*word != 'N' && *word != 's')
			continue;
		sscanf(word, "Node %u", &node);
		sscanf(word, "spanned %" SCNu64, &pages);
		if (sscanf(word, "start_pfn: %" SCNu64, &first) != 1 || node >= NODE_LIMIT ||
		    !pages)
			continue;
		if (!spans[node].end || first * PAGE_SIZE < spans[node].start)
			spans[node].start = first * PAGE_SIZE;
		spans[node].end = MAX(spans[node].end, (first + pages) * PAGE_SIZE);
		spans[node].node = node;
	}
	fclose(zones);
}

/* The memory blocks that sysfs gives to the node, less what is outside its span. */
static int add_ranges(struct machine *machine, struct memory_range span)
{
	size_t known = machine->range_count;
	char path[64], text[32] = "";
	const struct dirent *entry;
	uint64_t size, block;
	DIR *folder;
	int err = 0;

	if (!span.end)
		return 0;
	sysfile_read(SYSTEM "/memory/block_size_bytes", text, sizeof(text));
	size = strtoull(text, NULL, 16);
	snprintf(path, sizeof(path), SYSTEM "/node/node%u", span.node);
	folder = opendir(path);
	while (folder && !err && (entry = readdir(folder))) {
		struct memory_range range = span;

		if (sscanf(entry->d_name, "memory%" SCNu64, &block) != 1)
			continue;
		range.start = MAX(span.start, block * size);
		range.end = MIN(span.end, (block + 1) * size);
		if (range.start < range.end)
			err = array_append(machine->ranges, machine->range_count, range);
	}
	if (folder)
		closedir(folder);
	/* A kernel without memory hotplug has no blocks. */
	if (!err && machine->range_count == known)
		err = array_append(machine->ranges, machine->range_count, span);
	return err;
}

static int add_node(struct machine *machine, unsigned int id)
{
	struct machine_node node = { .id = id };
	char path[64], text[256] = "";

	snprintf(path, sizeof(path), SYSTEM "/node/node%u/meminfo", id);
	sysfile_read(path, text, sizeof(text));
	sscanf(text, " Node %*u MemTotal: %" SCNu64 " kB Node %*u MemFree: %" SCNu64,
	       &node.total_kib, &node.free_kib);
	snprintf(path, sizeof(path), SYSTEM "/node/node%u/cpulist", id);
	return cpulist_read(path, &node.cpus) ?:
		       array_append(machine->nodes, machine->node_count, node);
}

/* For a kernel that was built without NUMA. */
static int add_only_node(struct machine *machine)
{
	struct machine_node node = { .total_kib = get_phys_pages() * (PAGE_SIZE / 1024),
				     .free_kib = get_avphys_pages() * (PAGE_SIZE / 1024) };

	return cpulist_online(&node.cpus) ?:
					    array_append(machine->nodes, machine->node_count, node);
}

static int probe_nodes(struct machine *machine)
{
	struct memory_range spans[NODE_LIMIT] = {};
	struct cpulist nodes;
	int err = 0;

	read_spans(spans);
	if (cpulist_read(SYSTEM "/node/online", &nodes))
		return add_only_node(machine) ?: add_ranges(machine, spans[0]);
	cpulist_for_each(id, &nodes)
		if (!err && id < NODE_LIMIT)
			err = add_node(machine, id) ?: add_ranges(machine, spans[id]);
	return err;
}

int probe_machine(struct machine *machine)
{
	struct utsname names;

	uname(&names);
	snprintf(machine->hostname, sizeof(machine->hostname), "%s", names.nodename);
	snprintf(machine->release, sizeof(machine->release), "%s", names.release);
	machine->model = cpu_model_host();
	return probe_cpus(machine) ?: probe_nodes(machine);
}

struct boot_id probe_boot(void)
{
	struct stat namespace = {};
	char uuid[40] = "";
	struct boot_id id;

	sysfile_read("/proc/sys/kernel/random/boot_id", uuid, sizeof(uuid));
	stat("/proc/self/ns/pid", &namespace);
	snprintf(id.text, sizeof(id.text), "%s/%lu", uuid, namespace.st_ino);
	return id;
}
