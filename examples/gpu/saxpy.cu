// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A kernel of your own, for gpu-bench:
 *
 *   nvcc -Iinclude --ptx examples/gpu/saxpy.cu
 *   pmubench-ctl gpu-bench saxpy.ptx -k --beside vector-add
 */
#include <pmubench_gpu_device.h>

/* "workload" is the name that gpu-bench looks for; FILE:NAME chooses another. */
PMUBENCH_GPU_KERNEL(workload)
{
	uint64_t i = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x;
	float4 x = PMUBENCH_GPU_AT(float4, job.a, i), y = PMUBENCH_GPU_AT(float4, job.b, i);
	float4 sum = { 2 * x.x + y.x, 2 * x.y + y.y, 2 * x.z + y.z, 2 * x.w + y.w };

	PMUBENCH_GPU_AT(float4, job.out, i) = sum;
}
