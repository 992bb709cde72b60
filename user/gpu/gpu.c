// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "base/error.h"
#include "base/units.h"
#include "gpu/gpu.h"

/* For launching, and for the turns of other processes on the card. */
#define GRACE_NS (5 * NSEC_PER_SEC)
/* Most waits are shorter than a sleep would be. */
#define SPIN_NS NSEC_PER_MSEC
#define POLL_NS (NSEC_PER_MSEC / 10)
/* Bytes a nanosecond: slower than any copy, or the first touch of managed memory. */
#define LEAST_BANDWIDTH 0.5

int gpu_attribute(const struct gpu *gpu, CUdevice_attribute attribute, int *value)
{
	return gpu_call(cuDeviceGetAttribute, value, attribute, gpu->device);
}

/* The usual cause is an nvcc that is newer than the driver, or has dropped the card. */
static int explain_load_failure(const struct gpu *gpu, int err, const char *log)
{
	int major = 0, minor = 0, version = 0;

	if (cuda.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
				      gpu->device) ||
	    cuda.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
				      gpu->device) ||
	    cuda.cuDriverGetVersion(&version))
		return err;
	return error_set(-err,
			 "%s. The card is sm_%d%d and its driver is for CUDA %d.%d: build with an "
			 "nvcc that supports both%s%s",
			 error_message(), major, minor, version / 1000, version % 1000 / 10,
			 *log ? ". The driver's log: " : "", log);
}

int gpu_load(const struct gpu *gpu, const void *image, CUlibrary *library)
{
	/* Static, because the driver may compile again for each later context. */
	static char log[512];
	static CUjit_option options[] = { CU_JIT_ERROR_LOG_BUFFER,
					  CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES };
	static void *values[] = { log, NULL };
	CUlibrary loaded;
	CUmodule module;
	int err;

	*log = '\0';
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes numbers as pointers */
	values[1] = (void *)(sizeof(log) - 1);
	err = gpu_call(cuLibraryLoadData, &loaded, image, options, values, ARRAY_SIZE(options),
		       NULL, NULL, 0);
	if (!err) {
		*library = loaded;
		/* Loading is lazy: this makes it fail here, and not at some launch. */
		err = gpu_call(cuLibraryGetModule, &module, loaded);
	}
	return !err || err == -ENOMEM ? err : explain_load_failure(gpu, err, log);
}

static int identify(struct gpu *gpu, unsigned int ordinal)
{
	int count = gpu_driver_load(), sms, err;
	char bus_id[32];

	if (count < 0)
		return count;
	if (ordinal >= (unsigned int)count)
		return error_input("there is no GPU %u: the driver finds %d, numbered from 0",
				   ordinal, count);
	err = gpu_call(cuDeviceGet, &gpu->device, (int)ordinal);
	if (!err)
		err = gpu_call(cuDeviceGetName, gpu->name, sizeof(gpu->name) - 1, gpu->device);
	if (!err)
		err = gpu_attribute(gpu, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &sms);
	if (!err)
		err = gpu_call(cuDeviceGetPCIBusId, bus_id, sizeof(bus_id), gpu->device);
	if (err)
		return err;
	gpu->sm_count = sms;
	gpu_monitor_open(&gpu->monitor, bus_id);
	gpu_monitor_processes(&gpu->monitor, &gpu->earlier_processes);
	return 0;
}

int gpu_open(struct gpu *gpu, unsigned int ordinal)
{
	CUcontext context;
	CUstream stream;
	int err;

	*gpu = (struct gpu){};
	if (!gpu_image())
		return error_set(ENOTSUP,
				 "this build has no GPU kernels: install nvcc, and run make again");
	err = identify(gpu, ordinal);
	if (!err)
		err = gpu_call(cuDevicePrimaryCtxRetain, &context, gpu->device);
	if (err)
		return err;
	gpu->context = context;
	err = gpu_call(cuCtxSetCurrent, context);
	if (!err)
		err = gpu_load(gpu, gpu_image(), &gpu->library);
	if (!err)
		err = gpu_call(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
	if (!err)
		gpu->stream = stream;
	return err;
}

int gpu_close(struct gpu *gpu, int err)
{
	gpu_monitor_close(&gpu->monitor);
	if (gpu->stuck)
		return err;
	if (gpu->stream)
		gpu_call_also(&err, cuStreamDestroy_v2, gpu->stream);
	if (gpu->library)
		gpu_call_also(&err, cuLibraryUnload, gpu->library);
	if (gpu->context)
		gpu_call_also(&err, cuDevicePrimaryCtxRelease_v2, gpu->device);
	return err;
}

int gpu_launch_loaded(CUkernel loaded, CUstream stream, const struct gpu_kernel *kernel)
{
	void *parameters[] = { kernel->args };

	/* The cast is cuda.h's own way to launch a CUkernel. */
	return gpu_call(cuLaunchKernel, (CUfunction)loaded, kernel->blocks, 1, 1, kernel->threads,
			1, 1, kernel->shared_bytes, stream, parameters, NULL);
}

int gpu_launch(const struct gpu *gpu, CUstream stream, const struct gpu_kernel *kernel)
{
	CUkernel loaded;
	int err = gpu_call(cuLibraryGetKernel, &loaded, gpu->library, kernel->name);

	return err ? err : gpu_launch_loaded(loaded, stream, kernel);
}

int gpu_wait(struct gpu *gpu, CUstream stream, uint64_t ns)
{
	const struct timespec nap = timespec_from_ns(POLL_NS);
	uint64_t start = monotonic_ns();

	for (;;) {
		/* Read first, so that time spent stopped by Ctrl-Z is not held against the card. */
		uint64_t waited = monotonic_ns() - start;
		CUresult result = cuda.cuStreamQuery(stream);

		if (result != CUDA_ERROR_NOT_READY)
			return gpu_check(result, "cuStreamQuery");
		if (waited > ns + GRACE_NS) {
			gpu->stuck = true;
			return error_set(ETIMEDOUT, "the GPU did not finish within %s",
					 units_ns(ns + GRACE_NS).text);
		}
		if (waited > SPIN_NS)
			nanosleep(&nap, NULL);
	}
}

int gpu_run(struct gpu *gpu, const struct gpu_kernel *kernel, uint64_t ns)
{
	int err = gpu_launch(gpu, gpu->stream, kernel);

	return err ? err : gpu_wait(gpu, gpu->stream, ns);
}

static int await_transfer(struct gpu *gpu, int err, size_t size)
{
	return err ? err : gpu_wait(gpu, gpu->stream, (uint64_t)((double)size / LEAST_BANDWIDTH));
}

int gpu_write(struct gpu *gpu, CUdeviceptr to, const void *from, size_t size)
{
	return await_transfer(gpu, gpu_call(cuMemcpyHtoDAsync_v2, to, from, size, gpu->stream),
			      size);
}

int gpu_read(struct gpu *gpu, void *to, CUdeviceptr from, size_t size)
{
	return await_transfer(gpu, gpu_call(cuMemcpyDtoHAsync_v2, to, from, size, gpu->stream),
			      size);
}

int gpu_zero(struct gpu *gpu, CUdeviceptr address, size_t size)
{
	return await_transfer(gpu, gpu_call(cuMemsetD8Async, address, 0, size, gpu->stream), size);
}
