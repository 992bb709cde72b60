/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* NVIDIA's driver, loaded at run time so that one binary runs with or without it. */
#ifndef GPU_DRIVER_H
#define GPU_DRIVER_H

#include <stdbool.h>

#include "gpu/cuda_api.h"

#define GPU_PCI_DEVICES "/sys/bus/pci/devices"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator */
#define CUDA_POINTER(name, parameters) CUresult(*name) parameters;
extern struct cuda_driver {
	CUDA_FUNCTIONS(CUDA_POINTER)
	CUDA_LATER_FUNCTIONS(CUDA_POINTER)
} cuda;

/* Fills in @cuda. Returns the number of cards, or -ENODEV if the driver or a card is missing. */
int gpu_driver_load(void);
/* Whether there is a card, working or not. @pci_devices is GPU_PCI_DEVICES, but for tests. */
bool gpu_present(const char *pci_devices);

/* Turns a driver's result into 0, or a negative errno and a message. */
int gpu_check(CUresult result, const char *call);
#define gpu_call(name, ...) gpu_check(cuda.name(__VA_ARGS__), #name)

/* For tearing down: makes the call, but keeps the error in *@err and its message if there is one.
 */
void gpu_check_also(int *err, CUresult result, const char *call);
#define gpu_call_also(err, name, ...) gpu_check_also(err, cuda.name(__VA_ARGS__), #name)

/* The kernels, as a fatbin; NULL in a build without nvcc. */
const void *gpu_image(void);

#endif
