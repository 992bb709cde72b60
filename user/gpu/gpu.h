/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One card, with our kernels loaded. Every wait has a deadline, and no setting is changed. */
#ifndef GPU_GPU_H
#define GPU_GPU_H

#include <stdint.h>

#include "gpu/driver.h"
#include "gpu/monitor.h"

struct gpu {
	char name[96];
	unsigned int sm_count;
	CUdevice device;
	CUcontext context;
	CUlibrary library;
	CUstream stream;
	struct gpu_monitor monitor;
	unsigned int earlier_processes; /* on the card before we came */
	bool stuck; /* a wait timed out: freeing would wait too, so it is left to exit() */
};

struct gpu_kernel {
	const char *name;
	unsigned int blocks, threads, shared_bytes;
	void *args; /* its one parameter, a struct from kernels/ */
};

/* Close it after a failure too. */
int gpu_open(struct gpu *gpu, unsigned int ordinal);
/* Like every function that releases: returns @err if that is an error, or else its own. */
int gpu_close(struct gpu *gpu, int err);
int gpu_attribute(const struct gpu *gpu, CUdevice_attribute attribute, int *value);

/*
 * Loads a fatbin, a cubin or PTX, which must outlast the library. Unlike a module's kernels, a
 * library's run in whichever context their stream has. Unload it after a failure too.
 */
int gpu_load(const struct gpu *gpu, const void *image, CUlibrary *library);
int gpu_launch_loaded(CUkernel loaded, CUstream stream, const struct gpu_kernel *kernel);
/* One of our own kernels, by its name. */
int gpu_launch(const struct gpu *gpu, CUstream stream, const struct gpu_kernel *kernel);
/* Waits for work that should take at most @ns, and a few seconds more. */
int gpu_wait(struct gpu *gpu, CUstream stream, uint64_t ns);

/* These use the card's own stream, and wait. */
int gpu_run(struct gpu *gpu, const struct gpu_kernel *kernel, uint64_t ns);
int gpu_write(struct gpu *gpu, CUdeviceptr to, const void *from, size_t size);
int gpu_read(struct gpu *gpu, void *to, CUdeviceptr from, size_t size);
int gpu_zero(struct gpu *gpu, CUdeviceptr address, size_t size);

#endif
