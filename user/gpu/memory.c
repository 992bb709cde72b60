// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sys/mman.h>
#include <sys/param.h>

#include "base/error.h"
#include "base/units.h"
#include "gpu/memory.h"

#define ALIGNMENT BIT(25)
/* For the alignment, and the small buffers that come after the large one. */
#define DEVICE_RESERVE BIT(28)

const char *const gpu_memory_names[GPU_MEMORY_TYPES] = {
	[GPU_MEMORY_DEVICE] = "Device", [GPU_MEMORY_SYSTEM] = "System",
	[GPU_MEMORY_NUMA] = "Numa",	[GPU_MEMORY_NUMA_PINNED] = "NumaPinned",
	[GPU_MEMORY_PINNED] = "Pinned", [GPU_MEMORY_UNIFIED] = "Unified",
};

int gpu_memory_limit(enum gpu_memory_type type, uint64_t *bytes)
{
	size_t free, total;
	int err;

	if (type != GPU_MEMORY_DEVICE && type != GPU_MEMORY_UNIFIED) {
		err = gpu_host_available(bytes);
		*bytes -= *bytes / 8;
		return err;
	}
	err = gpu_call(cuMemGetInfo_v2, &free, &total);
	if (err)
		return err;
	/* Managed memory that does not fit is not refused: it thrashes, and can hang the card. */
	*bytes = type == GPU_MEMORY_UNIFIED ? free / 2 : free - MIN(free, DEVICE_RESERVE);
	return 0;
}

int gpu_alloc_device(const struct gpu *gpu UNUSED, uint64_t size, struct gpu_buffer *buffer)
{
	CUdeviceptr address;
	int err = gpu_call(cuMemAlloc_v2, &address, size);

	*buffer = (struct gpu_buffer){};
	if (!err)
		*buffer = (struct gpu_buffer){ .address = address,
					       .size = size,
					       .allocation = address };
	return err;
}

static int require(const struct gpu *gpu, CUdevice_attribute attribute, const char *otherwise)
{
	int supported, err = gpu_attribute(gpu, attribute, &supported);

	return err || supported ? err : error_set(ENOTSUP, "%s %s", gpu->name, otherwise);
}

static int alloc_unified(struct gpu *gpu, uint64_t size, struct gpu_buffer *buffer)
{
	int err = require(gpu, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, "has no managed memory");
	CUdeviceptr address;

	if (!err)
		err = gpu_call(cuMemAllocManaged, &address, size, CU_MEM_ATTACH_GLOBAL);
	if (err)
		return err;
	buffer->address = buffer->allocation = address;
	return gpu_zero(gpu, address, size);
}

int gpu_alloc_pinned(uint64_t size, struct gpu_buffer *buffer)
{
	void *host;
	int err = gpu_call(cuMemHostAlloc, &host, size, CU_MEMHOSTALLOC_DEVICEMAP);

	*buffer = (struct gpu_buffer){};
	if (err)
		return err;
	buffer->pinned = host;
	buffer->size = size;
	return gpu_call(cuMemHostGetDevicePointer_v2, &buffer->address, host, 0);
}

static int alloc_registered(const struct gpu_memory_kind *kind, uint64_t size,
			    struct gpu_buffer *buffer)
{
	int err = gpu_map_host(kind, size, buffer);

	if (!err)
		err = gpu_call(cuMemHostRegister_v2, buffer->mapping, buffer->mapping_size,
			       CU_MEMHOSTREGISTER_DEVICEMAP);
	if (err)
		return err;
	buffer->registered = buffer->mapping;
	return gpu_call(cuMemHostGetDevicePointer_v2, &buffer->address, buffer->mapping, 0);
}

/* Without the check, the first load would fault and spoil the context. */
static int alloc_pageable(const struct gpu *gpu, const struct gpu_memory_kind *kind, uint64_t size,
			  struct gpu_buffer *buffer)
{
	int err = require(gpu, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS,
			  "cannot read pageable memory (that takes ATS or HMM): try pinned or "
			  "numa-pinned");

	if (!err)
		err = gpu_map_host(kind, size, buffer);
	buffer->address = (uintptr_t)buffer->mapping;
	return err;
}

static int alloc_unaligned(struct gpu *gpu, const struct gpu_memory_kind *kind, uint64_t size,
			   struct gpu_buffer *buffer)
{
	switch (kind->type) {
	case GPU_MEMORY_DEVICE:
		return gpu_alloc_device(gpu, size, buffer);
	case GPU_MEMORY_UNIFIED:
		return alloc_unified(gpu, size, buffer);
	case GPU_MEMORY_PINNED:
		return gpu_alloc_pinned(size, buffer);
	case GPU_MEMORY_NUMA_PINNED:
		return alloc_registered(kind, size, buffer);
	default:
		return alloc_pageable(gpu, kind, size, buffer);
	}
}

int gpu_alloc(struct gpu *gpu, const struct gpu_memory_kind *kind, uint64_t size,
	      struct gpu_buffer *buffer)
{
	/* Reserved huge pages are not counted as available, and mmap() refuses what is not there.
	 */
	bool reserved = gpu_memory_is_numa(kind->type) && kind->pages >= GPU_PAGE_HUGE_2MB;
	/* Pages of 1 GiB are aligned already, and an extra one might not be there. */
	uint64_t slack = reserved && kind->pages >= GPU_PAGE_HUGE_1GB ? 0 : ALIGNMENT, limit;
	int err = gpu_memory_limit(kind->type, &limit);

	*buffer = (struct gpu_buffer){};
	if (!err && size > limit && !reserved)
		return error_input("%s of %s memory is too much: at most %s is safe to take now",
				   units_bytes(size).text, gpu_memory_names[kind->type],
				   units_bytes(limit).text);
	if (!err)
		err = alloc_unaligned(gpu, kind, size + slack, buffer);
	if (err)
		return err;
	if (slack)
		buffer->address = roundup(buffer->address, slack);
	buffer->size = size;
	return 0;
}

static void free_aliases(const struct gpu_buffer *buffer, int *err)
{
	/* A mapping can be removed only whole, and by itself. */
	for (uint64_t offset = 0; offset < buffer->size; offset += buffer->alias_bytes)
		gpu_call_also(err, cuMemUnmap, buffer->address + offset, buffer->alias_bytes);
	gpu_call_also(err, cuMemAddressFree, buffer->reservation, buffer->reservation_size);
}

int gpu_free(const struct gpu *gpu, struct gpu_buffer *buffer, int err)
{
	if (gpu->stuck)
		return err;
	if (buffer->reservation)
		free_aliases(buffer, &err);
	if (buffer->has_handle)
		gpu_call_also(&err, cuMemRelease, buffer->handle);
	if (buffer->allocation)
		gpu_call_also(&err, cuMemFree_v2, buffer->allocation);
	if (buffer->pinned)
		gpu_call_also(&err, cuMemFreeHost, buffer->pinned);
	if (buffer->registered)
		gpu_call_also(&err, cuMemHostUnregister, buffer->registered);
	if (buffer->mapping)
		munmap(buffer->mapping, buffer->mapping_size);
	*buffer = (struct gpu_buffer){};
	return err;
}
