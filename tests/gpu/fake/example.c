// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The example of a user's kernel, with the little of CUDA C that it uses. */
#include "fake.h"
#include "kernels/device.h"
#include "pmubench_gpu_device.h"

#define blockIdx ((struct dimension){ device_block() })
#define threadIdx ((struct dimension){ device_thread() })
#define blockDim ((struct dimension){ launch_threads() })
#define PMUBENCH_GPU_KERNEL(name) KERNEL(name, struct pmubench_gpu_job)
#define job args

typedef struct quad float4;

struct dimension {
	unsigned int x;
};

#include "examples/gpu/saxpy.cu"
