// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The driver and its devices. */
#include <stdio.h>

#include "base/util.h"
#include "fake.h"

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
	if (injected(__func__))
		return CUDA_ERROR_UNKNOWN;
	*driverVersion = (int)config.driver;
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
	ENTER();
	*count = (int)config.devices;
	return CUDA_SUCCESS;
}

bool device_exists(CUdevice device)
{
	return device >= 0 && (uint64_t)device < config.devices;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
	ENTER();
	REQUIRE(device_exists(ordinal));
	*device = ordinal;
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
	ENTER();
	REQUIRE(device_exists(dev) && len > 0);
	snprintf(name, len, "Fake GPU %c", 'A' + dev);
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *pciBusId, int len, CUdevice dev)
{
	ENTER();
	REQUIRE(device_exists(dev) && len >= 13);
	snprintf(pciBusId, len, BUS_ID);
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
	const uint64_t values[][2] = {
		{ CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, config.sms },
		{ CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, config.l2 ? config.l2 : config.cache },
		{ CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9 },
		{ CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0 },
		{ CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 1 },
		{ CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, config.hmm },
		{ CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, config.vmm },
	};

	ENTER();
	REQUIRE(device_exists(dev));
	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		if (values[i][0] == attrib) {
			*pi = (int)values[i][1];
			return CUDA_SUCCESS;
		}
	}
	return violation(__func__, "an attribute that the fake knows");
}
