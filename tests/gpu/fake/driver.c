// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Devices, the primary context, modules and streams. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "base/util.h"
#include "fake.h"

#define FATBIN_MAGIC 0xba55ed50

struct fatbin_header {
	uint32_t magic;
	uint16_t version, header_size;
	uint64_t size;
};

static struct CUctx_st {
	int unused;
} primary;

static struct CUstream_st {
	bool live;
} streams[16];

static struct CUmod_st {
	const struct fatbin_header *image;
} loaded;

CUresult cuGetErrorName(CUresult error, const char **pStr)
{
	*pStr = error == CUDA_ERROR_UNKNOWN ? "CUDA_ERROR_UNKNOWN" : "CUDA_ERROR_OTHER";
	return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **pStr)
{
	static char text[32];

	snprintf(text, sizeof(text), "fake error %u", error);
	*pStr = text;
	return CUDA_SUCCESS;
}

CUresult cuInit(unsigned int Flags)
{
	REQUIRE(Flags == 0);
	if (injected(__func__))
		return CUDA_ERROR_UNKNOWN;
	if (!config.devices)
		return CUDA_ERROR_NO_DEVICE;
	state.initialised = !config.init;
	return config.init;
}

CUresult cuDriverGetVersion(int *driverVersion)
{
	*driverVersion = CUDA_VERSION;
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
	ENTER();
	*count = (int)config.devices;
	return CUDA_SUCCESS;
}

static bool is_device(CUdevice device)
{
	return device >= 0 && (uint64_t)device < config.devices;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
	ENTER();
	REQUIRE(is_device(ordinal));
	*device = ordinal;
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
	ENTER();
	REQUIRE(is_device(dev) && len > 0);
	snprintf(name, len, "Fake GPU %c", 'A' + dev);
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *pciBusId, int len, CUdevice dev)
{
	ENTER();
	REQUIRE(is_device(dev) && len >= 13);
	snprintf(pciBusId, len, BUS_ID);
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
	const uint64_t values[][2] = {
		{ CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, config.sms },
		{ CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, config.cache },
		{ CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9 },
		{ CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0 },
		{ CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 1 },
		{ CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, config.hmm },
		{ CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, config.vmm },
	};

	ENTER();
	REQUIRE(is_device(dev));
	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		if (values[i][0] == attrib) {
			*pi = (int)values[i][1];
			return CUDA_SUCCESS;
		}
	}
	return violation(__func__, "an attribute that the fake knows");
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
	ENTER();
	REQUIRE(is_device(dev));
	state.contexts++;
	*pctx = &primary;
	return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
	REQUIRE(is_device(dev) && state.contexts > 0 && !state.pending);
	if (!--state.contexts)
		state.current = false;
	return RELEASED();
}

CUresult cuCtxSetCurrent(CUcontext ctx)
{
	ENTER();
	REQUIRE(!ctx || (ctx == &primary && state.contexts));
	state.current = ctx;
	return CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned int numOptions,
			    CUjit_option *options, void **optionValues)
{
	const struct fatbin_header *header = image;

	REQUIRE(numOptions == 2 && options[0] == CU_JIT_ERROR_LOG_BUFFER &&
		options[1] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
	snprintf(optionValues[0], (uintptr_t)optionValues[1], "fake log");
	ENTER_CONTEXT();
	REQUIRE((uintptr_t)image % 8 == 0 && header->magic == FATBIN_MAGIC && !state.modules);
	state.modules++;
	loaded.image = header;
	*module = &loaded;
	return CUDA_SUCCESS;
}

/* A kernel is a function of this library, but it has to be in the real fatbin too. */
CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
	void *self;

	ENTER_CONTEXT();
	REQUIRE(hmod == &loaded && state.modules);
	REQUIRE(memmem(hmod->image, hmod->image->size, name, strlen(name) + 1));
	self = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
	REQUIRE(self);
	*hfunc = dlsym(self, name);
	dlclose(self);
	REQUIRE(*hfunc);
	return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule hmod)
{
	REQUIRE(state.current && hmod == &loaded && state.modules && !state.pending);
	state.modules--;
	return RELEASED();
}

bool stream_is_valid(CUstream stream)
{
	return stream >= streams && stream < streams + ARRAY_SIZE(streams) && stream->live;
}

CUresult stream_queue(void)
{
	state.pending = 2;
	return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *phStream, unsigned int Flags)
{
	CUstream stream = streams;

	ENTER_CONTEXT();
	REQUIRE(Flags <= CU_STREAM_NON_BLOCKING && (size_t)state.streams < ARRAY_SIZE(streams));
	while (stream->live)
		stream++;
	stream->live = true;
	state.streams++;
	*phStream = stream;
	return CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream hStream)
{
	int pending = state.pending;

	/* Work that has failed is over. */
	state.pending = 0;
	ENTER_CONTEXT();
	REQUIRE(stream_is_valid(hStream));
	state.pending = pending - (pending && !(config.hang && state.launches >= config.hang));
	return state.pending ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream)
{
	REQUIRE(state.current && stream_is_valid(hStream));
	hStream->live = false;
	state.streams--;
	return RELEASED();
}
