// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The card is split once, into its smallest groups, and each part merges some of them. */
#include <stdlib.h>
#include <sys/param.h>

#include "base/error.h"
#include "gpu/partition.h"
#include "gpu/survey.h"

/* Two SMs share a TPC, and so a side. */
#define GROUP_SMS 2

struct groups {
	CUdevResource *items;
	unsigned int count;
};

int gpu_partition_supported(void)
{
	bool complete = true;
	int version, err;

#define CUDA_REQUIRE(name, parameters) complete = complete && cuda.name;
	CUDA_LATER_FUNCTIONS(CUDA_REQUIRE)
	err = gpu_call(cuDriverGetVersion, &version);
	if (err || (complete && version >= 12050))
		return err;
	return error_set(ENOSYS,
			 "colouring takes green contexts, which need a driver for CUDA 12.5 "
			 "(version 555) or later: this one is for CUDA %d.%d",
			 version / 1000, version % 1000 / 10);
}

/* Without the flag, Hopper's groups have 8 SMs each and leave many out. */
static int split(const struct gpu *gpu, struct groups *groups)
{
	CUdevResource all = {};
	int err = gpu_call(cuDeviceGetDevResource, gpu->device, &all, CU_DEV_RESOURCE_TYPE_SM);

	if (err)
		return err;
	groups->count = MAX(all.sm.smCount / GROUP_SMS, 1);
	groups->items = calloc(groups->count, sizeof(*groups->items));
	if (!groups->items)
		return error_nomem();
	return gpu_call(cuDevSmResourceSplitByCount, groups->items, &groups->count, &all, NULL,
			CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING, GROUP_SMS);
}

static int part_create(struct gpu *gpu, CUdevResource *groups, unsigned int count,
		       struct gpu_part *part)
{
	CUdevResourceDesc description;
	CUgreenCtx green;
	CUstream stream;
	int err = gpu_call(cuDevResourceGenerateDesc, &description, groups, count);

	if (!err)
		err = gpu_call(cuGreenCtxCreate, &green, description, gpu->device,
			       CU_GREEN_CTX_DEFAULT_STREAM);
	if (err)
		return err;
	part->green = green;
	err = gpu_call(cuGreenCtxStreamCreate, &stream, green, CU_STREAM_NON_BLOCKING, 0);
	if (err)
		return err;
	err = gpu_census(gpu, stream, &part->sms);
	if (!gpu->stuck)
		gpu_call_also(&err, cuStreamDestroy_v2, stream);
	return err;
}

static int part_free(const struct gpu *gpu, struct gpu_part *part, int err)
{
	if (part->green && !gpu->stuck)
		gpu_call_also(&err, cuGreenCtxDestroy, part->green);
	part->green = NULL;
	return err;
}

static unsigned int count_common(const struct cpulist *a, const struct cpulist *b)
{
	unsigned int count = 0;

	cpulist_for_each(sm, a)
		count += cpulist_has(b, sm);
	return count;
}

/* Only a census tells which SMs a group has. One with SMs on both sides is left out. */
static int sort_by_side(struct gpu *gpu, const struct groups *all, const struct gpu_sides *sides,
			struct groups sorted[2])
{
	int err = 0;

	for (unsigned int i = 0; i < all->count && !err; i++) {
		struct gpu_part part = {};

		err = part_free(gpu, &part, part_create(gpu, &all->items[i], 1, &part));
		for (int side = 0; side < 2 && !err; side++)
			if (!count_common(&part.sms, &sides->sms[!side]))
				sorted[side].items[sorted[side].count++] = all->items[i];
	}
	return err;
}

static int divide_by_side(struct gpu *gpu, const struct groups *all, const struct gpu_sides *sides,
			  struct gpu_partition *partition)
{
	CUdevResource *room = calloc(2 * (size_t)all->count, sizeof(*room));
	struct groups sorted[2] = { { room, 0 }, { room ? room + all->count : NULL, 0 } };
	int err = room ? sort_by_side(gpu, all, sides, sorted) : error_nomem();
	unsigned int each = MIN(sorted[0].count, sorted[1].count);

	/* Halves that left most of the card idle would isolate well, and mean nothing. */
	if (!err && 4 * each < all->count)
		err = error_set(ENOTSUP, "memory colouring is unsupported on this card: too few of "
					 "the driver's groups of SMs lie on each side of L2");
	for (int side = 0; side < 2 && !err; side++) {
		struct gpu_part *part = &partition->parts[side];

		err = part_create(gpu, sorted[side].items, each, part);
		if (!err && count_common(&part->sms, &sides->sms[!side]))
			err = error_set(ENOTSUP,
					"memory colouring is unsupported on this card: the "
					"driver does not keep a colour's SMs on one side");
	}
	free(room);
	return err;
}

static int divide(struct gpu *gpu, const struct groups *all, struct gpu_partition *partition)
{
	unsigned int each = all->count / partition->count;
	int err = 0;

	for (unsigned int i = 0; i < partition->count && !err; i++)
		err = part_create(gpu, &all->items[i * each], each, &partition->parts[i]);
	return err;
}

static int check_disjoint(const struct gpu_partition *partition)
{
	for (unsigned int i = 0; i < partition->count; i++)
		for (unsigned int j = 0; j < i; j++)
			if (count_common(&partition->parts[i].sms, &partition->parts[j].sms))
				return error_set(
					EIO,
					"colours %u and %u ran on the same SMs, as they may "
					"when CUDA_MPS_ACTIVE_THREAD_PERCENTAGE is set",
					j, i);
	return 0;
}

int gpu_partition(struct gpu *gpu, unsigned int count, const struct gpu_sides *sides,
		  struct gpu_partition *partition)
{
	struct groups all = {};
	int err = split(gpu, &all);

	*partition = (struct gpu_partition){ .count = count };
	if (!err && all.count < count)
		err = error_input("%s has SMs for %u colours, not %u", gpu->name, all.count, count);
	if (!err)
		err = sides ? divide_by_side(gpu, &all, sides, partition) :
			      divide(gpu, &all, partition);
	free(all.items);
	return err ? err : check_disjoint(partition);
}

int gpu_partition_free(const struct gpu *gpu, struct gpu_partition *partition, int err)
{
	while (partition->count)
		err = part_free(gpu, &partition->parts[--partition->count], err);
	return err;
}
