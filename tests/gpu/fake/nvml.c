// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* It has no setters, so a caller that wanted to change the card would not find them. */
#include <string.h>

/* Not every toolkit has it. Where it is, nvml_api.h is checked against it. */
#if __has_include(<nvml.h>)
#include <nvml.h>
#endif

#include "fake.h"
#include "gpu/nvml_api.h"

#define NVML_DECLARE(name, parameters) nvmlReturn_t name parameters;
NVML_FUNCTIONS(NVML_DECLARE) /* NOLINT(readability-*) */

#define UNKNOWN_ERROR 999

#ifdef NVML_API_VERSION
const bool has_real_nvml = true;
#else
const bool has_real_nvml;
#endif

static struct nvmlDevice_st {
	int unused;
} card;

static nvmlReturn_t enter(const char *function, bool valid)
{
	if (!valid || !state.nvml)
		violation(function, "NVML is initialised, and the arguments are valid");
	return injected(function) ? UNKNOWN_ERROR : NVML_SUCCESS;
}

nvmlReturn_t nvmlInit_v2(void)
{
	if (injected(__func__) || !config.nvml)
		return UNKNOWN_ERROR;
	state.nvml++;
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlShutdown(void)
{
	nvmlReturn_t result = enter(__func__, true);

	state.nvml--;
	return result;
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char *pciBusId, nvmlDevice_t *device)
{
	*device = &card;
	return enter(__func__, !strcmp(pciBusId, BUS_ID));
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned int *clock)
{
	*clock = model_mhz();
	return enter(__func__, device == &card && type == NVML_CLOCK_GRAPHICS);
}

nvmlReturn_t nvmlDeviceGetCurrentClocksEventReasons(nvmlDevice_t device,
						    unsigned long long *clocksEventReasons)
{
	*clocksEventReasons = config.throttle;
	return enter(__func__, device == &card);
}

static nvmlReturn_t count_processes(const char *function, bool valid, unsigned int *count,
				    unsigned int processes)
{
	nvmlReturn_t result = enter(function, valid && !*count);

	*count = processes;
	return result || !processes ? result : NVML_ERROR_INSUFFICIENT_SIZE;
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned int *infoCount,
						     nvmlProcessInfo_t *infos)
{
	return count_processes(__func__, device == &card && !infos, infoCount,
			       config.others + (state.contexts > 0));
}

nvmlReturn_t nvmlDeviceGetGraphicsRunningProcesses_v3(nvmlDevice_t device, unsigned int *infoCount,
						      nvmlProcessInfo_t *infos)
{
	return count_processes(__func__, device == &card && !infos, infoCount, 0);
}
