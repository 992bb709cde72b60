// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Times a kernel in a colour with libpmubench-gpu, and checks its answer:
 *
 *   colour [-c COLOUR] [-m SIZE] [-i ITERATIONS] [-k] saxpy.ptx
 */
#include <cuda.h>
#include <err.h>
#include <pmubench_gpu.h>

#define COUNT (1 << 18)
#define THREADS 256

static float x[COUNT], y[COUNT], sums[COUNT];

static void require(int err)
{
	if (err)
		errx(1, "%s", pmubench_gpu_error());
}

static void require_cuda(CUresult result)
{
	if (result)
		errx(1, "CUDA error %u", result);
}

/* With nvcc, the launch is workload<<<blocks, THREADS, 0, pmubench_gpu_stream(colour)>>>(job). */
static double run(struct pmubench_gpu_colour *colour, CUkernel kernel, struct pmubench_gpu_job *job,
		  bool with_copies)
{
	void *parameters[] = { job };
	double ns;

	if (with_copies) {
		require(pmubench_gpu_upload(colour, &job->a, x, sizeof(x)));
		require(pmubench_gpu_upload(colour, &job->b, y, sizeof(y)));
	}
	require(pmubench_gpu_start(colour));
	require_cuda(cuLaunchKernel((CUfunction)kernel, COUNT / 4 / THREADS, 1, 1, THREADS, 1, 1, 0,
				    pmubench_gpu_stream(colour), parameters, NULL));
	require(pmubench_gpu_stop(colour, &ns));
	if (with_copies)
		require(pmubench_gpu_download(colour, sums, &job->out, sizeof(sums)));
	return ns;
}

int main(int argc, char **argv)
{
	struct pmubench_gpu_job job = { .count = COUNT };
	struct pmubench_gpu_stats stats = {};
	struct pmubench_gpu_options options;
	struct pmubench_gpu_colour *colour;
	struct pmubench_gpu *card;
	CUlibrary library;
	CUkernel kernel;

	require(pmubench_gpu_parse(&options, &argc, argv));
	if (argc != 2)
		errx(2, "usage: colour [-c COLOUR] [-m SIZE] [-i ITERATIONS] [-k] saxpy.ptx");
	require(pmubench_gpu_open(&options, &card));
	if (pmubench_gpu_fallback(card))
		warnx("%s", pmubench_gpu_fallback(card));
	require(pmubench_gpu_colour_create(card, options.colour, &colour));
	require(pmubench_gpu_alloc(colour, sizeof(x), &job.a));
	require(pmubench_gpu_alloc(colour, sizeof(y), &job.b));
	require(pmubench_gpu_alloc(colour, sizeof(sums), &job.out));
	require_cuda(cuLibraryLoadFromFile(&library, argv[1], NULL, NULL, 0, NULL, NULL, 0));
	require_cuda(cuLibraryGetKernel(&kernel, library, "workload"));

	for (int i = 0; i < COUNT; i++) {
		x[i] = (float)i;
		y[i] = (float)(i % 7);
	}
	run(colour, kernel, &job, true); /* which also warms up */
	for (int i = 0; i < COUNT; i++)
		if (sums[i] != 2 * x[i] + y[i])
			errx(1, "element %d is wrong", i);
	for (uint64_t i = 0; i < options.iterations; i++)
		require(pmubench_gpu_stats_add(&stats,
					       run(colour, kernel, &job, !options.kernels_only)));

	printf("Colour %u has %u SMs\n", options.colour, pmubench_gpu_sm_count(colour));
	require(pmubench_gpu_stats_print(&stats, "Kernel Stats", stdout));
	pmubench_gpu_stats_free(&stats);
	require_cuda(cuLibraryUnload(library));
	require(pmubench_gpu_close(card));
	return 0;
}
