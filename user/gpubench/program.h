/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A user's kernel, from a file of PTX, a cubin or a fatbin. */
#ifndef GPUBENCH_PROGRAM_H
#define GPUBENCH_PROGRAM_H

#include "gpu/gpu.h"

/* Zero-initialise one to begin, and free it after a failure too. */
struct program {
	char *path, *image;
	const char *kernel_name;
	CUlibrary library;
	CUkernel kernel;
};

/* @name is "FILE" or "FILE:KERNEL". */
int program_read(struct program *program, const char *name);
int program_load(struct program *program, const struct gpu *gpu);
/* @gpu may be NULL if it was never loaded. */
int program_free(struct program *program, const struct gpu *gpu, int err);

#endif
