// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Host memory of our own mapping: its node, its page size, and the IOMMU's view of it. */
#include <numa.h>
#include <numaif.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "base/error.h"
#include "base/sysfile.h"
#include "base/units.h"
#include "gpu/memory.h"

#define SMALL_PAGE_SHIFT 12

const char *const gpu_page_names[GPU_PAGE_TYPES] = {
	[GPU_PAGE_DEFAULT] = "Default",
	[GPU_PAGE_SMALL] = "Small",
	[GPU_PAGE_TRANSPARENT_HUGE] = "TransparentHuge",
	[GPU_PAGE_HUGE_2MB] = "Huge2MB",
	[GPU_PAGE_HUGE_16MB] = "Huge16MB",
	[GPU_PAGE_HUGE_1GB] = "Huge1GB",
	[GPU_PAGE_HUGE_16GB] = "Huge16GB",
};

static const struct page_request {
	int advice, hugetlb_shift;
} requests[GPU_PAGE_TYPES] = {
	[GPU_PAGE_DEFAULT] = { MADV_NORMAL, 0 },
	[GPU_PAGE_SMALL] = { MADV_NOHUGEPAGE, 0 },
	[GPU_PAGE_TRANSPARENT_HUGE] = { MADV_HUGEPAGE, 0 },
	[GPU_PAGE_HUGE_2MB] = { MADV_NORMAL, 21 },
	[GPU_PAGE_HUGE_16MB] = { MADV_NORMAL, 24 },
	[GPU_PAGE_HUGE_1GB] = { MADV_NORMAL, 30 },
	[GPU_PAGE_HUGE_16GB] = { MADV_NORMAL, 34 },
};

int gpu_host_available(uint64_t *bytes)
{
	static const char label[] = "MemAvailable:";
	char text[256];
	int err = sysfile_read("/proc/meminfo", text, sizeof(text));
	const char *line = err ? NULL : strstr(text, label);

	*bytes = line ? strtoull(line + strlen(label), NULL, 10) * 1024 : 0;
	return err || line ? err : error_set(ENOENT, "/proc/meminfo has no %s", label);
}

static int bind_to_node(const struct gpu_buffer *buffer, unsigned int node)
{
	struct bitmask *nodes;
	int err = 0;

	if (numa_available() < 0)
		return error_set(ENOTSUP, "NUMA placement is not available: the kernel or a "
					  "container's filter refuses it");
	if (!numa_bitmask_isbitset(numa_all_nodes_ptr, node))
		return error_input("there is no NUMA node %u with memory that we may use", node);
	/* Bound memory that does not fit is not refused: it wakes the OOM killer. */
	if (buffer->mapping_size > (uint64_t)numa_node_size64((int)node, NULL) / 8 * 7)
		return error_input("%s is too much for NUMA node %u",
				   units_bytes(buffer->mapping_size).text, node);
	nodes = numa_bitmask_setbit(numa_allocate_nodemask(), node);
	if (mbind(buffer->mapping, buffer->mapping_size, MPOL_BIND, nodes->maskp, nodes->size + 1,
		  0))
		err = error_sys("cannot bind memory to NUMA node %u", node);
	numa_bitmask_free(nodes);
	return err;
}

/* madvise() succeeds even where transparent huge pages are turned off. */
static int check_transparent_huge(void)
{
	static const char path[] = "/sys/kernel/mm/transparent_hugepage/enabled";
	char text[64];
	int err = sysfile_read(path, text, sizeof(text));

	if (!err && strstr(text, "[never]"))
		return error_set(ENOTSUP, "transparent huge pages are turned off in %s", path);
	return err;
}

static int map(enum gpu_page_type pages, uint64_t size, struct gpu_buffer *buffer)
{
	const struct page_request *request = &requests[pages];
	int shift = request->hugetlb_shift,
	    huge = shift ? MAP_HUGETLB | shift << MAP_HUGE_SHIFT : 0;
	uint64_t page = BIT(shift ? shift : SMALL_PAGE_SHIFT);
	void *mapping;

	size = roundup(size, page);
	mapping =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | huge, -1, 0);
	if (mapping == MAP_FAILED)
		return error_sys("cannot map %s of %s pages%s", units_bytes(size).text,
				 gpu_page_names[pages],
				 huge ? " (/sys/kernel/mm/hugepages has the sizes and reserves)" :
					"");
	buffer->mapping = mapping;
	buffer->mapping_size = size;
	if (madvise(mapping, size, request->advice))
		return error_sys("cannot ask for %s pages", gpu_page_names[pages]);
	return pages == GPU_PAGE_TRANSPARENT_HUGE ? check_transparent_huge() : 0;
}

static int populate(const struct gpu_buffer *buffer, enum gpu_page_type pages)
{
	volatile char *bytes = buffer->mapping;

	/* A node without huge pages to spare would answer a touch with SIGBUS. */
	if (requests[pages].hugetlb_shift &&
	    madvise(buffer->mapping, buffer->mapping_size, MADV_POPULATE_WRITE))
		return error_sys("cannot get %s of %s pages on that node",
				 units_bytes(buffer->mapping_size).text, gpu_page_names[pages]);
	for (uint64_t offset = 0; offset < buffer->mapping_size; offset += BIT(SMALL_PAGE_SHIFT))
		bytes[offset] = 0;
	return 0;
}

int gpu_map_host(const struct gpu_memory_kind *kind, uint64_t size, struct gpu_buffer *buffer)
{
	bool numa = gpu_memory_is_numa(kind->type);
	enum gpu_page_type pages = numa ? kind->pages : GPU_PAGE_DEFAULT;
	int err = map(pages, size, buffer);

	if (!err && numa)
		err = bind_to_node(buffer, kind->node);
	if (!err)
		err = populate(buffer, pages);
	if (err)
		return err;
	if (kind->type == GPU_MEMORY_NUMA && mlock(buffer->mapping, buffer->mapping_size))
		return error_sys("cannot lock %s of memory (see ulimit -l)",
				 units_bytes(size).text);
	return 0;
}

int gpu_flush_iotlb(const struct gpu_buffer *buffer)
{
	void *start = buffer->mapping;
	uint64_t size = buffer->mapping_size;

	/* The driver's own memory has one address on both sides. Stay within the part that is ours.
	 */
	if (!start) {
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		start = (void *)(uintptr_t)buffer->address;
		size = buffer->size >> SMALL_PAGE_SHIFT << SMALL_PAGE_SHIFT;
	}
	if (mprotect(start, size, PROT_NONE) || mprotect(start, size, PROT_READ | PROT_WRITE))
		return error_sys("cannot flush the IOTLB");
	return 0;
}
