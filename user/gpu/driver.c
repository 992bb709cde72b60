// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/sysfile.h"
#include "gpu/driver.h"

#define LIBRARY "libcuda.so.1"
#define NVIDIA_VENDOR "0x10de"
#define DISPLAY_CLASS "0x03"

struct cuda_driver cuda;

int gpu_check(CUresult result, const char *call)
{
	const char *name = NULL, *meaning = NULL;
	int errnum = result == CUDA_ERROR_OUT_OF_MEMORY ? ENOMEM : EIO;

	if (result == CUDA_SUCCESS)
		return 0;
	if (cuda.cuGetErrorName(result, &name) || cuda.cuGetErrorString(result, &meaning))
		return error_set(errnum, "the GPU driver's %s failed with error %u", call, result);
	return error_set(errnum, "the GPU driver's %s failed: %s (%s)", call, meaning, name);
}

void gpu_check_also(int *err, CUresult result, const char *call)
{
	if (!*err)
		*err = gpu_check(result, call);
}

static void *find(void *library, const char *name, const char **missing)
{
	void *function = dlsym(library, name);

	if (!function)
		*missing = name;
	return function;
}

/* The library stays loaded: it leaves threads and exit handlers behind. */
int gpu_driver_load(void)
{
	void *library = dlopen(LIBRARY, RTLD_NOW);
	const char *missing = NULL;
	CUresult result;
	int count, err;

	if (!library)
		return error_set(ENODEV, "no NVIDIA driver: %s", dlerror());
#define CUDA_FIND(name, parameters) cuda.name = find(library, #name, &missing);
	CUDA_FUNCTIONS(CUDA_FIND)
	if (missing)
		return error_set(ENOSYS, "the NVIDIA driver is older than CUDA 12.0: it has no %s",
				 missing);
	CUDA_LATER_FUNCTIONS(CUDA_FIND)

	result = cuda.cuInit(0);
	if (result == CUDA_ERROR_STUB_LIBRARY)
		return error_set(ENODEV,
				 "no NVIDIA driver: " LIBRARY " is only the toolkit's stub");
	count = 0;
	err = result == CUDA_ERROR_NO_DEVICE ? 0 : gpu_check(result, "cuInit");
	if (result == CUDA_SUCCESS)
		err = gpu_call(cuDeviceGetCount, &count);
	if (!err && !count)
		return error_set(ENODEV,
				 "the NVIDIA driver finds no GPU (is CUDA_VISIBLE_DEVICES set?)");
	return err ? err : count;
}

static bool file_begins(const char *folder, const char *name, const char *start)
{
	char path[PATH_MAX], text[16];

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	return !sysfile_read(path, text, sizeof(text)) && !strncmp(text, start, strlen(start));
}

bool gpu_present(const char *pci_devices)
{
	char pattern[PATH_MAX];
	bool present = false;
	glob_t devices;

	snprintf(pattern, sizeof(pattern), "%s/*", pci_devices);
	if (!glob(pattern, 0, NULL, &devices)) {
		for (char **path = devices.gl_pathv; *path && !present; path++)
			present = file_begins(*path, "vendor", NVIDIA_VENDOR) &&
				  file_begins(*path, "class", DISPLAY_CLASS);
		globfree(&devices);
	}
	/* Under WSL only the driver knows of the card. */
	return present || gpu_driver_load() != -ENODEV;
}
