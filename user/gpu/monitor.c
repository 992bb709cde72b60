// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <dlfcn.h>
#include <string.h>

#include "base/util.h"
#include "gpu/monitor.h"
#include "gpu/nvml_api.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator */
#define NVML_POINTER(name, parameters) nvmlReturn_t(*name) parameters;
static struct {
	NVML_FUNCTIONS(NVML_POINTER)
} nvml;

static const struct {
	const char *name;
	unsigned int bit;
	bool slows;
} known_reasons[] = {
	{ "GPU_Idle", nvmlClocksEventReasonGpuIdle, false },
	{ "Applications_Clocks_Settings", nvmlClocksEventReasonApplicationsClocksSetting, false },
	{ "SW_Power_Cap", nvmlClocksEventReasonSwPowerCap, true },
	{ "HW_Slowdown", nvmlClocksThrottleReasonHwSlowdown, true },
	{ "Sync_Boost", nvmlClocksEventReasonSyncBoost, true },
	{ "SW_Thermal_Slowdown", nvmlClocksEventReasonSwThermalSlowdown, true },
	{ "HW_Thermal_Slowdown", nvmlClocksThrottleReasonHwThermalSlowdown, true },
	{ "HW_Power_Brake_Slowdown", nvmlClocksThrottleReasonHwPowerBrakeSlowdown, true },
	{ "Display_Clock_Setting", nvmlClocksEventReasonDisplayClockSetting, false },
};

static bool load(void)
{
	void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
	bool complete = true;

	if (!library)
		return false;
#define NVML_FIND(name, parameters) nvml.name = dlsym(library, #name);
	NVML_FUNCTIONS(NVML_FIND)
	/* Its name before driver 535. */
	if (!nvml.nvmlDeviceGetCurrentClocksEventReasons)
		nvml.nvmlDeviceGetCurrentClocksEventReasons =
			dlsym(library, "nvmlDeviceGetCurrentClocksThrottleReasons");
#define NVML_REQUIRE(name, parameters) complete = complete && nvml.name;
	NVML_FUNCTIONS(NVML_REQUIRE)
	return complete;
}

void gpu_monitor_open(struct gpu_monitor *monitor, const char *bus_id)
{
	monitor->started = load() && nvml.nvmlInit_v2() == NVML_SUCCESS;
	if (!monitor->started ||
	    nvml.nvmlDeviceGetHandleByPciBusId_v2(bus_id, &monitor->device) != NVML_SUCCESS)
		monitor->device = NULL;
}

void gpu_monitor_close(struct gpu_monitor *monitor)
{
	if (monitor->started)
		nvml.nvmlShutdown();
	*monitor = (struct gpu_monitor){};
}

bool gpu_monitor_clock(const struct gpu_monitor *monitor, unsigned int *mhz)
{
	return monitor->device &&
	       nvml.nvmlDeviceGetClockInfo(monitor->device, NVML_CLOCK_GRAPHICS, mhz) ==
		       NVML_SUCCESS &&
	       *mhz;
}

bool gpu_monitor_throttle(const struct gpu_monitor *monitor, uint64_t *reasons)
{
	unsigned long long mask;

	if (!monitor->device ||
	    nvml.nvmlDeviceGetCurrentClocksEventReasons(monitor->device, &mask) != NVML_SUCCESS)
		return false;
	*reasons = mask;
	return true;
}

/* Asked with no room for the list, NVML gives its length. */
static bool is_counted(nvmlReturn_t result)
{
	return result == NVML_SUCCESS || result == NVML_ERROR_INSUFFICIENT_SIZE;
}

bool gpu_monitor_processes(const struct gpu_monitor *monitor, unsigned int *count)
{
	unsigned int computing = 0, drawing = 0;

	if (!monitor->device || !is_counted(nvml.nvmlDeviceGetComputeRunningProcesses_v3(
					monitor->device, &computing, NULL)))
		return false;
	if (!is_counted(
		    nvml.nvmlDeviceGetGraphicsRunningProcesses_v3(monitor->device, &drawing, NULL)))
		drawing = 0;
	*count = computing + drawing;
	return true;
}

struct gpu_throttle_text gpu_throttle_names(uint64_t reasons)
{
	struct gpu_throttle_text out = {};
	char *end = out.text;

	for (size_t i = 0; i < ARRAY_SIZE(known_reasons); i++)
		if (reasons & known_reasons[i].bit)
			end = stpcpy(stpcpy(end, end == out.text ? "" : "|"),
				     known_reasons[i].name);
	return out;
}

bool gpu_throttle_slows(uint64_t reasons)
{
	for (size_t i = 0; i < ARRAY_SIZE(known_reasons); i++)
		if (reasons & known_reasons[i].bit && known_reasons[i].slows)
			return true;
	return false;
}
