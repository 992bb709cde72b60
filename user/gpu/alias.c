// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* More addresses than the card has memory, through the driver's virtual memory calls. */
#include <sys/param.h>

#include "base/error.h"
#include "gpu/memory.h"

#define MOST_BLOCK BIT(30)
#define MOST_MAPPINGS 4096
#define LEAST_BLOCK BIT(26)
/* Mapping can be slow in a virtual machine. What is mapped by then has to do. */
#define MAPPING_NS (8 * NSEC_PER_SEC)

static int create_block(const struct gpu *gpu, uint64_t most, struct gpu_buffer *buffer)
{
	const CUmemAllocationProp properties = {
		.type = CU_MEM_ALLOCATION_TYPE_PINNED,
		.location = { CU_MEM_LOCATION_TYPE_DEVICE, gpu->device },
	};
	uint64_t block = MOST_BLOCK, limit;
	size_t granule;
	int err = gpu_memory_limit(GPU_MEMORY_DEVICE, &limit);

	if (!err)
		err = gpu_call(cuMemGetAllocationGranularity, &granule, &properties,
			       CU_MEM_ALLOC_GRANULARITY_MINIMUM);
	if (err)
		return err;
	while (block > LEAST_BLOCK && block > MIN(most, limit / 2))
		block /= 2;
	if (!granule || block % granule)
		return error_set(ENOTSUP, "the GPU maps memory in units of %zu bytes", granule);
	err = gpu_call(cuMemCreate, &buffer->handle, block, &properties, 0);
	buffer->has_handle = !err;
	buffer->alias_bytes = block;
	return err;
}

static int reserve(uint64_t size, struct gpu_buffer *buffer)
{
	uint64_t block = buffer->alias_bytes;

	for (uint64_t blocks = MIN(howmany(size, block), MOST_MAPPINGS);; blocks /= 2) {
		CUdeviceptr address;
		int err = gpu_call(cuMemAddressReserve, &address, blocks * block, block, 0, 0);

		if (!err) {
			buffer->address = buffer->reservation = address;
			buffer->reservation_size = blocks * block;
		}
		if (err != -ENOMEM || blocks == 1)
			return err;
	}
}

static int map_next(const struct gpu *gpu, struct gpu_buffer *buffer)
{
	const CUmemAccessDesc access = {
		.location = { CU_MEM_LOCATION_TYPE_DEVICE, gpu->device },
		.flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
	};
	CUdeviceptr address = buffer->address + buffer->size;
	int err = gpu_call(cuMemMap, address, buffer->alias_bytes, 0, buffer->handle, 0);

	if (err)
		return err;
	buffer->size += buffer->alias_bytes;
	return gpu_call(cuMemSetAccess, address, buffer->alias_bytes, &access, 1);
}

int gpu_alloc_aliased(const struct gpu *gpu, uint64_t size, uint64_t most_block,
		      struct gpu_buffer *buffer)
{
	uint64_t deadline;
	int err;

	*buffer = (struct gpu_buffer){};
	err = create_block(gpu, MIN(size, most_block), buffer);
	if (!err)
		err = reserve(size, buffer);
	deadline = monotonic_ns() + MAPPING_NS;
	while (!err && buffer->size < buffer->reservation_size &&
	       (!buffer->size || monotonic_ns() < deadline))
		err = map_next(gpu, buffer);
	return err;
}
