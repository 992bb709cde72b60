// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Contexts: the primary one, and green ones by the rules of a card with compute capability 9. */
#include <string.h>
#include <sys/param.h>

#include "base/util.h"
#include "fake.h"

#define COSCHEDULED_SMS 8

/* Kept in a resource's padding. */
struct origin {
	tpc_set tpcs;
	uint64_t split; /* the call that made it; 0 for the device's */
};

static struct CUctx_st primary;

static struct CUgreenCtx_st {
	struct CUctx_st context;
} greens[16];

static struct CUdevResourceDesc_st {
	tpc_set tpcs;
} description;

static tpc_set all_tpcs(void)
{
	return ~(tpc_set)0 >> (MAX_SMS / 2 - howmany(config.sms, 2));
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
	ENTER();
	REQUIRE(device_exists(dev));
	state.contexts++;
	primary.tpcs = all_tpcs();
	*pctx = &primary;
	return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
	REQUIRE(device_exists(dev) && state.contexts > 0 && !streams_pending() && !state.greens);
	if (!--state.contexts)
		state.current = NULL;
	return RELEASED();
}

CUresult cuCtxSetCurrent(CUcontext ctx)
{
	/* Going back to the primary context is a release. */
	if (ctx == &primary && state.current) {
		state.current = ctx;
		return RELEASED();
	}
	ENTER();
	REQUIRE(!ctx || (ctx->tpcs && state.contexts));
	state.current = ctx;
	return CUDA_SUCCESS;
}

static void describe(CUdevResource *resource, struct origin origin)
{
	*resource = (CUdevResource){ .type = CU_DEV_RESOURCE_TYPE_SM };
	for (int i = 0; i < MAX_SMS / 2; i++)
		resource->sm.smCount += origin.tpcs & TPC(i) ? 2 : 0;
	memcpy(resource->_internal_padding, &origin, sizeof(origin));
}

static struct origin origin_of(const CUdevResource *resource)
{
	struct origin origin;

	memcpy(&origin, resource->_internal_padding, sizeof(origin));
	return origin;
}

CUresult cuDeviceGetDevResource(CUdevice device, CUdevResource *resource, CUdevResourceType type)
{
	ENTER();
	REQUIRE(config.driver >= 12040 && device_exists(device) && type == CU_DEV_RESOURCE_TYPE_SM);
	describe(resource, (struct origin){ all_tpcs(), 0 });
	return CUDA_SUCCESS;
}

/* From both ends in turn, so that a group's place says nothing of its SMs. */
static tpc_set take_tpcs(tpc_set *left, unsigned int count, bool from_top)
{
	tpc_set taken = 0;

	for (int i = 0; i < MAX_SMS / 2 && count; i++) {
		tpc_set next = *left & TPC(from_top ? MAX_SMS / 2 - 1 - i : i);

		taken |= next;
		count -= next != 0;
	}
	*left ^= taken;
	return taken;
}

CUresult cuDevSmResourceSplitByCount(CUdevResource *result, unsigned int *nbGroups,
				     const CUdevResource *input, CUdevResource *remaining,
				     unsigned int useFlags, unsigned int minCount)
{
	static uint64_t splits;
	unsigned int step = useFlags ? config.group_sms : COSCHEDULED_SMS;
	unsigned int size = roundup(MAX(minCount, 1), step), most = input->sm.smCount / size;
	struct origin origin = origin_of(input);

	ENTER();
	REQUIRE(input->type == CU_DEV_RESOURCE_TYPE_SM && origin.tpcs && !origin.split);
	REQUIRE(useFlags <= CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING);
	REQUIRE(minCount <= input->sm.smCount && (!result || *nbGroups));
	*nbGroups = result ? MIN(*nbGroups, most) : most;
	splits++;
	for (unsigned int i = 0; i < *nbGroups && result; i++)
		describe(&result[i],
			 (struct origin){ take_tpcs(&origin.tpcs, size / 2, i % 2), splits });
	if (remaining)
		describe(remaining, (struct origin){ origin.tpcs, splits });
	return CUDA_SUCCESS;
}

CUresult cuDevResourceGenerateDesc(CUdevResourceDesc *phDesc, CUdevResource *resources,
				   unsigned int nbResources)
{
	ENTER();
	REQUIRE(nbResources);
	description.tpcs = 0;
	for (unsigned int i = 0; i < nbResources; i++) {
		struct origin origin = origin_of(&resources[i]);

		REQUIRE(resources[i].type == CU_DEV_RESOURCE_TYPE_SM && origin.tpcs);
		REQUIRE(origin.split == origin_of(resources).split &&
			!(origin.tpcs & description.tpcs));
		description.tpcs |= origin.tpcs;
	}
	*phDesc = &description;
	return CUDA_SUCCESS;
}

CUresult cuGreenCtxCreate(CUgreenCtx *phCtx, CUdevResourceDesc desc, CUdevice dev,
			  unsigned int flags)
{
	CUgreenCtx green = greens;

	ENTER();
	REQUIRE(desc == &description && device_exists(dev) && flags == CU_GREEN_CTX_DEFAULT_STREAM);
	REQUIRE(state.contexts && (size_t)state.greens < ARRAY_SIZE(greens));
	while (green->context.tpcs)
		green++;
	green->context.tpcs = desc->tpcs | config.extra_tpcs;
	state.greens++;
	*phCtx = green;
	return CUDA_SUCCESS;
}

static bool is_green(CUgreenCtx green)
{
	return green >= greens && green < greens + ARRAY_SIZE(greens) && green->context.tpcs;
}

CUresult cuGreenCtxDestroy(CUgreenCtx hCtx)
{
	REQUIRE(is_green(hCtx) && !hCtx->context.users && state.current != &hCtx->context);
	hCtx->context.tpcs = 0;
	state.greens--;
	return RELEASED();
}

CUresult cuCtxFromGreenCtx(CUcontext *pContext, CUgreenCtx hCtx)
{
	ENTER();
	REQUIRE(is_green(hCtx));
	*pContext = &hCtx->context;
	return CUDA_SUCCESS;
}

CUresult cuGreenCtxStreamCreate(CUstream *phStream, CUgreenCtx greenCtx, unsigned int flags,
				int priority UNUSED)
{
	ENTER();
	REQUIRE(config.driver >= 12050 && is_green(greenCtx) && flags == CU_STREAM_NON_BLOCKING);
	return stream_create(&greenCtx->context, phStream);
}
