/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The part of NVML that we call: none of it changes the card. Checked as cuda_api.h is. */
#ifndef GPU_NVML_API_H
#define GPU_NVML_API_H

/* clang-format off */
#define NVML_CONSTANTS(X) \
	X(NVML_SUCCESS, 0) \
	X(NVML_ERROR_INSUFFICIENT_SIZE, 7) \
	X(NVML_CLOCK_GRAPHICS, 0) \
	X(nvmlClocksEventReasonGpuIdle, 0x1) \
	X(nvmlClocksEventReasonApplicationsClocksSetting, 0x2) \
	X(nvmlClocksEventReasonSwPowerCap, 0x4) \
	X(nvmlClocksThrottleReasonHwSlowdown, 0x8) \
	X(nvmlClocksEventReasonSyncBoost, 0x10) \
	X(nvmlClocksEventReasonSwThermalSlowdown, 0x20) \
	X(nvmlClocksThrottleReasonHwThermalSlowdown, 0x40) \
	X(nvmlClocksThrottleReasonHwPowerBrakeSlowdown, 0x80) \
	X(nvmlClocksEventReasonDisplayClockSetting, 0x100)

#define NVML_FUNCTIONS(X) \
	X(nvmlInit_v2, (void)) \
	X(nvmlShutdown, (void)) \
	X(nvmlDeviceGetHandleByPciBusId_v2, (const char *, nvmlDevice_t *)) \
	X(nvmlDeviceGetClockInfo, (nvmlDevice_t, nvmlClockType_t, unsigned int *)) \
	X(nvmlDeviceGetComputeRunningProcesses_v3, (nvmlDevice_t, unsigned int *, \
						    nvmlProcessInfo_t *)) \
	X(nvmlDeviceGetGraphicsRunningProcesses_v3, (nvmlDevice_t, unsigned int *, \
						     nvmlProcessInfo_t *)) \
	X(nvmlDeviceGetCurrentClocksEventReasons, (nvmlDevice_t, unsigned long long *))
/* clang-format on */

#ifndef NVML_API_VERSION
#define NVML_DEFINE(name, value) name = (value),
enum {
	NVML_CONSTANTS(NVML_DEFINE)
};

typedef unsigned int nvmlReturn_t, nvmlClockType_t;
typedef struct nvmlDevice_st *nvmlDevice_t;
typedef struct nvmlProcessInfo_v2_st nvmlProcessInfo_t;
#else
#define NVML_CHECK_VALUE(name, value) _Static_assert((name) == (value), #name);
#define NVML_CHECK_TYPE(name, parameters)                                                       \
	_Static_assert(__builtin_types_compatible_p(__typeof__(name), nvmlReturn_t parameters), \
		       #name);
NVML_CONSTANTS(NVML_CHECK_VALUE)
NVML_FUNCTIONS(NVML_CHECK_TYPE)
#endif

#endif
