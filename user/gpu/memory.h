/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Memory that a kernel can read: on the card, on the host, or moving between them. */
#ifndef GPU_MEMORY_H
#define GPU_MEMORY_H

#include "gpu/gpu.h"

enum gpu_memory_type {
	GPU_MEMORY_DEVICE,
	GPU_MEMORY_SYSTEM,	/* ordinary pages; the card needs ATS or HMM */
	GPU_MEMORY_NUMA,	/* the same, locked on one node */
	GPU_MEMORY_NUMA_PINNED, /* on one node, and registered with the driver */
	GPU_MEMORY_PINNED,
	GPU_MEMORY_UNIFIED,
	GPU_MEMORY_TYPES
};

enum gpu_page_type {
	GPU_PAGE_DEFAULT,
	GPU_PAGE_SMALL,
	GPU_PAGE_TRANSPARENT_HUGE,
	GPU_PAGE_HUGE_2MB,
	GPU_PAGE_HUGE_16MB,
	GPU_PAGE_HUGE_1GB,
	GPU_PAGE_HUGE_16GB,
	GPU_PAGE_TYPES
};

/* In fast-interconnects' spelling. */
extern const char *const gpu_memory_names[GPU_MEMORY_TYPES];
extern const char *const gpu_page_names[GPU_PAGE_TYPES];

struct gpu_memory_kind {
	enum gpu_memory_type type;
	/* For the two NUMA types only. */
	unsigned int node;
	enum gpu_page_type pages;
};

/* Its contents are undefined. Free it after a failure to allocate too. */
struct gpu_buffer {
	CUdeviceptr address;
	uint64_t size;
	uint64_t alias_bytes; /* the memory repeats after this many; 0 if it does not */

	/* What there is to undo. */
	CUdeviceptr allocation;
	void *pinned, *registered, *mapping;
	uint64_t mapping_size;
	CUdeviceptr reservation;
	uint64_t reservation_size;
	CUmemGenericAllocationHandle handle;
	bool has_handle;
};

/* The most that gpu_alloc() gives of this type now: it leaves the machine room to work. */
int gpu_memory_limit(enum gpu_memory_type type, uint64_t *bytes);
/* Populated, and aligned to the largest TLB entry known, 32 MiB. */
int gpu_alloc(struct gpu *gpu, const struct gpu_memory_kind *kind, uint64_t size,
	      struct gpu_buffer *buffer);
/* Plain device memory, for arguments and results. */
int gpu_alloc_device(const struct gpu *gpu, uint64_t size, struct gpu_buffer *buffer);
/* Host memory that the card can reach: the host has it at @buffer's pinned. */
int gpu_alloc_pinned(uint64_t size, struct gpu_buffer *buffer);
/*
 * Maps one block of device memory again and again, over up to @size bytes of addresses. The block
 * is 64 MiB or more, so that the card merges its pages into entries as it does for ordinary memory.
 */
int gpu_alloc_aliased(const struct gpu *gpu, uint64_t size, uint64_t most_block,
		      struct gpu_buffer *buffer);
int gpu_free(const struct gpu *gpu, struct gpu_buffer *buffer, int err);

/* Takes the pages away and gives them back, which empties the IOMMU's TLB. Not the card's own. */
int gpu_flush_iotlb(const struct gpu_buffer *buffer);

/* For gpu_alloc(): maps and populates host pages, and sets @buffer's mapping. */
int gpu_map_host(const struct gpu_memory_kind *kind, uint64_t size, struct gpu_buffer *buffer);
int gpu_host_available(uint64_t *bytes);

static inline bool gpu_memory_is_numa(enum gpu_memory_type type)
{
	return type == GPU_MEMORY_NUMA || type == GPU_MEMORY_NUMA_PINNED;
}

#endif
