// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Allocations are host mappings, so that kernels can use plain pointers into them. Aliased and
 * registered memory has addresses only, which device_load() alone can use.
 */
#include <numaif.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/util.h"
#include "fake.h"

#define GRANULE BIT(21)
#define HOST_PAGE 4096
#define POISONED_BYTES BIT(20)
/* Above anything that mmap() gives. */
#define FIRST_ADDRESS BIT(48)

enum kind {
	FREE,
	DEVICE_MEMORY,
	MANAGED,
	PINNED,
	REGISTERED,
	PAGEABLE,
	RESERVATION,
	HANDLE,
};

static const char *const kind_names[] = {
	[MANAGED] = "managed",	 [PINNED] = "pinned",	    [REGISTERED] = "registered",
	[PAGEABLE] = "pageable", [RESERVATION] = "aliased",
};

/* A reservation holds mappings of one size, side by side. */
struct slot {
	CUmemGenericAllocationHandle handle;
	bool readable;
};

static struct region {
	enum kind kind;
	uint64_t address, size;
	void *host;
	struct slot *slots;
	uint64_t slot_size, mapped;
} regions[128];

#define EACH_REGION                             \
	struct region *region = regions;        \
	region < regions + ARRAY_SIZE(regions); \
	region++

static uint64_t next_address = FIRST_ADDRESS;

static struct region *holding(uint64_t address, uint64_t size)
{
	for (EACH_REGION)
		if (region->kind && address >= region->address &&
		    address + size <= region->address + region->size)
			return region;
	return NULL;
}

static struct region *starting_at(uint64_t address, enum kind kind)
{
	struct region *region = holding(address, 1);

	return region && region->address == address && region->kind == kind ? region : NULL;
}

static struct region *add(enum kind kind, void *host, uint64_t size, uint64_t alignment)
{
	for (EACH_REGION) {
		if (region->kind)
			continue;
		*region = (struct region){ kind, (uintptr_t)host, size, host, NULL, 0, 0 };
		if (alignment) {
			/* No better aligned than was asked for. */
			region->address = roundup(next_address, 2 * alignment) + alignment;
			next_address = region->address + size + GRANULE;
		}
		return region;
	}
	abort();
}

size_t memory_leaks(void)
{
	size_t leaks = 0;

	for (EACH_REGION)
		leaks += (region->kind != FREE) + region->mapped;
	return leaks;
}

static uint64_t free_bytes(void)
{
	uint64_t used = 0;

	for (EACH_REGION)
		if (region->kind == DEVICE_MEMORY || region->kind == MANAGED ||
		    region->kind == HANDLE)
			used += region->size;
	return config.memory - MIN(used, config.memory);
}

CUresult cuMemGetInfo(size_t *free, size_t *total)
{
	ENTER_CONTEXT();
	*free = free_bytes();
	*total = config.memory;
	return CUDA_SUCCESS;
}

static CUresult allocate(enum kind kind, size_t size, CUdeviceptr *address)
{
	/* The same addresses in every run, since the model hashes them. */
	static char *hint = (char *)0x200000001000;
	void *host = mmap(hint, size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (host == MAP_FAILED)
		return CUDA_ERROR_OUT_OF_MEMORY;
	hint += roundup(size, HOST_PAGE) + HOST_PAGE;
	memset(host, 0xa5, MIN(size, POISONED_BYTES));
	*address = add(kind, host, size, 0)->address;
	return CUDA_SUCCESS;
}

static bool release(struct region *region)
{
	if (!region || !state.current || streams_pending())
		return false;
	if (region->address == (uintptr_t)region->host)
		munmap(region->host, region->size);
	free(region->slots);
	*region = (struct region){};
	return true;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
	ENTER_CONTEXT();
	REQUIRE(bytesize);
	if (bytesize > free_bytes())
		return CUDA_ERROR_OUT_OF_MEMORY;
	return allocate(DEVICE_MEMORY, bytesize, dptr);
}

CUresult cuMemAllocManaged(CUdeviceptr *dptr, size_t bytesize, unsigned int flags)
{
	ENTER_CONTEXT();
	REQUIRE(bytesize && (flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST));
	/* Our own rule: the driver would grant more, and the card might hang. */
	REQUIRE(bytesize < free_bytes() / 4 * 3);
	return allocate(MANAGED, bytesize, dptr);
}

CUresult cuMemFree(CUdeviceptr dptr)
{
	REQUIRE(release(starting_at(dptr, DEVICE_MEMORY)) || release(starting_at(dptr, MANAGED)));
	return RELEASED();
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned int Flags)
{
	CUdeviceptr address = 0;
	CUresult result;

	ENTER_CONTEXT();
	REQUIRE(bytesize && Flags == CU_MEMHOSTALLOC_DEVICEMAP);
	result = allocate(PINNED, bytesize, &address);
	if (!result)
		*pp = holding(address, 1)->host;
	return result;
}

CUresult cuMemFreeHost(void *p)
{
	REQUIRE(release(starting_at((uintptr_t)p, PINNED)));
	return RELEASED();
}

static void note_node(void *host)
{
	unsigned long nodes[16];
	int policy;

	if (!get_mempolicy(&policy, nodes, 8 * sizeof(nodes), host, MPOL_F_ADDR) &&
	    policy == MPOL_BIND)
		state.bound_node = __builtin_ctzl(nodes[0]);
}

static struct region *with_host(const void *host)
{
	for (EACH_REGION)
		if ((region->kind == PINNED || region->kind == REGISTERED) && region->host == host)
			return region;
	return NULL;
}

/* The card gets an address of its own, as cuda.h says that it may. */
CUresult cuMemHostRegister(void *p, size_t bytesize, unsigned int Flags)
{
	ENTER_CONTEXT();
	REQUIRE(bytesize && Flags == CU_MEMHOSTREGISTER_DEVICEMAP && !with_host(p));
	REQUIRE((uintptr_t)p % HOST_PAGE == 0 && !msync(p, bytesize, MS_ASYNC));
	add(REGISTERED, p, bytesize, HOST_PAGE);
	note_node(p);
	return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *p)
{
	struct region *region = with_host(p);

	REQUIRE(region && region->kind == REGISTERED && !msync(p, region->size, MS_ASYNC));
	REQUIRE(release(region));
	return RELEASED();
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *pdptr, void *p, unsigned int Flags)
{
	ENTER_CONTEXT();
	REQUIRE(Flags == 0 && with_host(p));
	*pdptr = with_host(p)->address;
	return CUDA_SUCCESS;
}

static char *contents(CUdeviceptr address, size_t size)
{
	const struct region *region = holding(address, size);

	return region && region->host ? (char *)region->host + (address - region->address) : NULL;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
			   CUstream hStream)
{
	char *to = contents(dstDevice, ByteCount);

	ENTER_CONTEXT();
	REQUIRE(to && stream_is_valid(hStream));
	memcpy(to, srcHost, ByteCount);
	state.stores += ByteCount / 8;
	return stream_queue(hStream, 0);
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream)
{
	const char *from = contents(srcDevice, ByteCount);

	ENTER_CONTEXT();
	/* A copy to pageable memory waits for the stream, with no deadline. */
	REQUIRE(from && stream_is_valid(hStream) && !streams_pending());
	memcpy(dstHost, from, ByteCount);
	/* What is read back, a kernel stored. */
	state.stores += ByteCount / 8;
	return stream_queue(hStream, 0);
}

CUresult cuMemcpyAsync(CUdeviceptr dst, CUdeviceptr src, size_t ByteCount, CUstream hStream)
{
	char *to = contents(dst, ByteCount);
	const char *from = contents(src, ByteCount);

	ENTER_CONTEXT();
	REQUIRE(to && from && ByteCount && stream_is_valid(hStream));
	memcpy(to, from, ByteCount);
	/* As fast as all the SMs together. */
	return stream_queue(hStream, 2 * ByteCount / 16 * QUAD_NS / config.sms);
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream)
{
	char *to = contents(dstDevice, N);

	ENTER_CONTEXT();
	REQUIRE(to && stream_is_valid(hStream));
	if (uc || N < POISONED_BYTES || N % HOST_PAGE || madvise(to, N, MADV_DONTNEED))
		memset(to, uc, N);
	state.stores += N / 8;
	return stream_queue(hStream, 0);
}

static bool is_device(const CUmemLocation *location)
{
	return location->type == CU_MEM_LOCATION_TYPE_DEVICE && location->id >= 0 &&
	       (uint64_t)location->id < config.devices;
}

static bool is_plain(const CUmemAllocationProp *prop)
{
	return prop->type == CU_MEM_ALLOCATION_TYPE_PINNED && is_device(&prop->location) &&
	       !prop->requestedHandleTypes && !prop->win32HandleMetaData &&
	       !prop->allocFlags.compressionType && !prop->allocFlags.usage;
}

CUresult cuMemGetAllocationGranularity(size_t *granularity, const CUmemAllocationProp *prop,
				       CUmemAllocationGranularity_flags option)
{
	ENTER();
	REQUIRE(config.vmm && is_plain(prop) && option <= CU_MEM_ALLOC_GRANULARITY_RECOMMENDED);
	*granularity = GRANULE;
	return CUDA_SUCCESS;
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size,
		     const CUmemAllocationProp *prop, unsigned long long flags)
{
	ENTER();
	REQUIRE(config.vmm && is_plain(prop) && size && size % GRANULE == 0 && flags == 0);
	if (size > free_bytes())
		return CUDA_ERROR_OUT_OF_MEMORY;
	*handle = add(HANDLE, NULL, size, GRANULE)->address;
	return CUDA_SUCCESS;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle)
{
	REQUIRE(release(starting_at(handle, HANDLE)));
	return RELEASED();
}

CUresult cuMemAddressReserve(CUdeviceptr *ptr, size_t size, size_t alignment, CUdeviceptr addr,
			     unsigned long long flags)
{
	ENTER();
	REQUIRE(config.vmm && size && size % HOST_PAGE == 0 && addr % HOST_PAGE == 0);
	REQUIRE(powerof2(alignment) && flags == 0);
	if (size > config.addresses)
		return CUDA_ERROR_OUT_OF_MEMORY;
	*ptr = add(RESERVATION, NULL, size, MAX(alignment, GRANULE))->address;
	return CUDA_SUCCESS;
}

CUresult cuMemAddressFree(CUdeviceptr ptr, size_t size)
{
	struct region *region = starting_at(ptr, RESERVATION);

	REQUIRE(region && size == region->size && !region->mapped && release(region));
	return RELEASED();
}

static struct slot *slot_at(const struct region *region, uint64_t address, uint64_t size)
{
	if (!region || !region->slots || size != region->slot_size ||
	    (address - region->address) % size)
		return NULL;
	return &region->slots[(address - region->address) / size];
}

CUresult cuMemMap(CUdeviceptr ptr, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
		  unsigned long long flags)
{
	struct region *region = holding(ptr, size), *block = starting_at(handle, HANDLE);
	struct slot *slot;

	ENTER();
	REQUIRE(offset == 0 && flags == 0 && ptr % GRANULE == 0);
	REQUIRE(region && region->kind == RESERVATION && block && size == block->size && size);
	if (!region->slots) {
		region->slots = calloc(region->size / size, sizeof(*region->slots));
		region->slot_size = size;
	}
	slot = slot_at(region, ptr, size);
	REQUIRE(slot && !slot->handle);
	*slot = (struct slot){ handle, false };
	region->mapped++;
	return CUDA_SUCCESS;
}

CUresult cuMemSetAccess(CUdeviceptr ptr, size_t size, const CUmemAccessDesc *desc, size_t count)
{
	struct slot *slot = slot_at(holding(ptr, size), ptr, size);

	ENTER();
	REQUIRE(slot && slot->handle && count == 1 && is_device(&desc->location));
	slot->readable = desc->flags & CU_MEM_ACCESS_FLAGS_PROT_READ;
	return CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUdeviceptr ptr, size_t size)
{
	struct region *region = holding(ptr, size);
	struct slot *slot = slot_at(region, ptr, size);

	REQUIRE(slot && slot->handle && !streams_pending());
	*slot = (struct slot){};
	region->mapped--;
	return RELEASED();
}

/* With HMM a kernel reads whatever the process can. Such a region lasts for one launch. */
static struct region *find_pageable(uint64_t address)
{
	FILE *maps = config.hmm ? fopen("/proc/self/maps", "re") : NULL;
	struct region *region = NULL;
	void *start, *end;
	char readable;

	while (maps && !region && fscanf(maps, "%p-%p %c%*[^\n]", &start, &end, &readable) == 3) {
		if (address < (uintptr_t)start || address >= (uintptr_t)end || readable != 'r')
			continue;
		region = add(PAGEABLE, start, (uintptr_t)end - (uintptr_t)start, 0);
		note_node(start);
	}
	if (maps)
		fclose(maps);
	return region;
}

void memory_end_launch(void)
{
	for (EACH_REGION)
		if (region->kind == PAGEABLE)
			*region = (struct region){};
}

bool memory_translate(uint64_t address, uint64_t *physical, bool *on_host)
{
	static struct region *last = regions;
	const struct slot *slot;
	uint64_t offset = address - last->address;

	if (offset >= last->size) {
		struct region *region = holding(address, 8);

		if (!region && !(region = find_pageable(address)))
			return false;
		last = region;
		offset = address - last->address;
	}
	if (kind_names[last->kind % HANDLE])
		state.memory_kind = kind_names[last->kind];
	*on_host = last->kind == PINNED || last->kind == REGISTERED || last->kind == PAGEABLE;
	*physical = address;
	if (last->kind != RESERVATION)
		return last->kind != HANDLE;
	if (!last->slots)
		return false;
	slot = &last->slots[offset / last->slot_size];
	*physical = slot->handle + offset % last->slot_size;
	return slot->readable;
}

/* Seen only under LD_PRELOAD: counts flushes of the IOTLB. */
int mprotect(void *addr, size_t len, int prot)
{
	state.flushes += prot == PROT_NONE && state.launches;
	return (int)syscall(SYS_mprotect, addr, len, prot);
}
