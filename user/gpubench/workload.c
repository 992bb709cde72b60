// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "gpubench/job.h"
#include "gpubench/reference.h"
#include "kernels/workloads.h"

#define STREAM_FLOATS (4 * STREAM_QUADS)
/* FGPU sorts this many. Longer arrays hold several sequences. */
#define MOST_LENGTH BIT(20)
/* Float sums in another order differ by about 1e-6. */
#define ROUNDING 1e-4

static uint64_t share(uint64_t floats, unsigned int arrays, uint64_t unit)
{
	return roundup(howmany(floats, arrays), unit);
}

static struct shape three_equal(uint64_t floats)
{
	uint64_t each = share(floats, 3, STREAM_FLOATS);

	return (struct shape){ .floats = { each, each, each } };
}

static struct shape two_equal(uint64_t floats)
{
	uint64_t each = share(floats, 2, CHUNK_FLOATS);

	return (struct shape){ .floats = { each, 0, each } };
}

static struct shape vector_pairs(uint64_t floats)
{
	uint64_t each = share(floats, 2, STREAM_FLOATS);

	return (struct shape){ .floats = { each, each, each / STREAM_FLOATS } };
}

static struct shape matrices(uint64_t floats)
{
	uint64_t tall = share(floats, 2, MATRIX_TILE * MATRIX_SIDE);

	return (struct shape){ .floats = { tall, MATRIX_SIDE * MATRIX_SIDE, tall } };
}

/* All passes but the first are in place, so one array has the whole size. */
static struct shape sequences(uint64_t floats)
{
	uint32_t length = TILE_FLOATS;

	while (length < MOST_LENGTH && 2 * length <= floats)
		length *= 2;
	floats = roundup(floats, length);
	return (struct shape){ { floats, 0, floats }, length };
}

static int launch(const struct job *job, const char *name, uint64_t floats_per_block, void *args)
{
	struct gpu_kernel kernel = { name, job->args.count / floats_per_block, WORK_THREADS, 0,
				     args };
	CUstream stream = pmubench_gpu_stream(job->colour);

	return name ? gpu_launch(&job->colour->card->gpu, stream, &kernel) :
		      gpu_launch_loaded(job->task->program.kernel, stream, &kernel);
}

static int launch_once(const struct job *job, const char *name, uint64_t floats_per_block)
{
	struct pmubench_gpu_job args = job->args;

	return launch(job, name, floats_per_block, &args);
}

static int vector_add(const struct job *job)
{
	return launch_once(job, "vector_add", STREAM_FLOATS);
}

static int scalar_product(const struct job *job)
{
	return launch_once(job, "scalar_product", STREAM_FLOATS);
}

static int matrix_product(const struct job *job)
{
	return launch_once(job, "matrix_product", MATRIX_TILE * MATRIX_TILE);
}

static int flux_stencil(const struct job *job)
{
	return launch_once(job, "flux_stencil", CHUNK_FLOATS);
}

static int user_kernel(const struct job *job)
{
	return launch_once(job, NULL, CHUNK_FLOATS);
}

static int copy(const struct job *job)
{
	return gpu_colour_copy(job->colour, job->args.out, job->args.a, job->args.a.bytes);
}

static int step_between_tiles(const struct job *job, struct network_args *args, uint32_t span)
{
	int err = 0;

	for (args->stride = span / 2; args->stride >= TILE_FLOATS && !err; args->stride /= 2)
		err = launch(job, "network_step", 2 * CHUNK_FLOATS, args);
	return err;
}

static int bitonic_sort(const struct job *job)
{
	struct network_args args = { job->args.out, job->args.a,
				     .length = job->task->shape.length };
	int err = 0;

	for (args.run = TILE_FLOATS; args.run <= args.length && !err; args.run *= 2) {
		err = step_between_tiles(job, &args, args.run);
		if (!err)
			err = launch(job, "network_tile", TILE_FLOATS, &args);
		args.from = args.to;
	}
	return err;
}

static int walsh_transform(const struct job *job)
{
	struct network_args args = { job->args.out, job->args.a,
				     .length = job->task->shape.length };
	int err = launch(job, "network_tile", TILE_FLOATS, &args);

	return err ? err : step_between_tiles(job, &args, args.length);
}

/* Density and pressure must be positive. */
static void make_gas(const struct shape *shape, float *cells)
{
	for (uint64_t i = 0; i < shape->floats[ARRAY_A]; i += 4) {
		cells[i] += 2;
		cells[i + 3] += 3;
	}
}

const struct workload workloads[] = {
	{ "vector-add", "VA", three_equal, NULL, vector_add, reference_add, 0, true },
	{ "scalar-product", "SP", vector_pairs, NULL, scalar_product, reference_scalar, ROUNDING,
	  true },
	{ "matrix-product", "MM", matrices, NULL, matrix_product, reference_matrix, ROUNDING,
	  false },
	{ "bitonic-sort", "SN", sequences, NULL, bitonic_sort, reference_sort, 0, false },
	{ "walsh", "FWT", sequences, NULL, walsh_transform, reference_walsh, ROUNDING, false },
	{ "flux", "CFD", two_equal, make_gas, flux_stencil, reference_flux, ROUNDING, false },
	{ "copy", "copy", two_equal, NULL, copy, reference_copy, 0, true },
	{},
};

const struct workload user_workload = { .shape = three_equal, .enqueue = user_kernel };

int workload_find(const char *name, const struct workload **workload)
{
	struct text_guess guess = { .typed = name };

	for (*workload = workloads; (*workload)->name; ++*workload) {
		if (!strcasecmp(name, (*workload)->name) ||
		    !strcasecmp(name, (*workload)->fgpu_name))
			return 0;
		text_guess_try(&guess, (*workload)->name);
	}
	*workload = &user_workload;
	if (strpbrk(name, "./:") || !access(name, F_OK))
		return 0;
	if (guess.best)
		return error_input("unknown workload '%s': did you mean '%s'?", name, guess.best);
	return error_input("'%s' is neither a file nor a workload that --help lists", name);
}
