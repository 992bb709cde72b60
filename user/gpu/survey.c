// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "gpu/memory.h"
#include "gpu/survey.h"
#include "kernels/survey.h"

#define CENSUS_BLOCKS_PER_SM 8
#define CENSUS_STAY_NS 100000

#define WINDOW_NS (10 * NSEC_PER_MSEC)
/* An idle clock is steady too, for the first few windows. */
#define STEADY_WINDOWS 15
#define MOST_WINDOWS 300
#define STEADY_WITHIN 0.005

static int take_census(struct gpu *gpu, CUstream stream, CUdeviceptr results, uint32_t *ran_on,
		       unsigned int blocks)
{
	struct census_args args = { .sms = results, .stay_ns = CENSUS_STAY_NS };
	struct gpu_kernel kernel = { "survey_census", blocks, 1, 0, &args };
	int err = gpu_launch(gpu, stream, &kernel);

	if (!err)
		err = gpu_wait(gpu, stream, blocks * args.stay_ns);
	return err ? err : gpu_read(gpu, ran_on, results, blocks * sizeof(*ran_on));
}

int gpu_census(struct gpu *gpu, CUstream stream, struct cpulist *sms)
{
	unsigned int blocks = gpu->sm_count * CENSUS_BLOCKS_PER_SM;
	uint32_t *ran_on = calloc(blocks, sizeof(*ran_on));
	struct gpu_buffer results;
	int err;

	if (!ran_on)
		return error_nomem();
	*sms = (struct cpulist){};
	err = gpu_alloc_device(gpu, blocks * sizeof(*ran_on), &results);
	if (!err)
		err = take_census(gpu, stream, results.address, ran_on, blocks);
	for (unsigned int i = 0; i < blocks && !err; i++) {
		if (ran_on[i] < CPULIST_MAX)
			cpulist_add(sms, ran_on[i]);
		else
			err = error_set(EIO, "the GPU says that a block ran on SM %u", ran_on[i]);
	}
	free(ran_on);
	return gpu_free(gpu, &results, err);
}

static int sample_clock(struct gpu *gpu, CUdeviceptr result, struct gpu_clock *clock)
{
	struct clock_args args = { .sample = result, .window_ns = WINDOW_NS };
	struct gpu_kernel kernel = { "survey_clock", 1, 1, 0, &args };
	struct clock_sample sample;
	int err = gpu_run(gpu, &kernel, WINDOW_NS);

	if (!err)
		err = gpu_read(gpu, &sample, result, sizeof(sample));
	if (err)
		return err;
	if (!sample.ns || !sample.cycles)
		return error_set(EIO, "the GPU's timers stand still");
	clock->mhz = 1000.0 * (double)sample.cycles / (double)sample.ns;
	clock->read_cycles = sample.read_cycles;
	return 0;
}

int gpu_settle_clock(struct gpu *gpu, struct gpu_clock *clock)
{
	struct gpu_buffer result;
	int err = gpu_alloc_device(gpu, sizeof(struct clock_sample), &result), alike = 0;
	double reference = 0;

	*clock = (struct gpu_clock){};
	for (int window = 0; window < MOST_WINDOWS && !err && !clock->steady; window++) {
		err = sample_clock(gpu, result.address, clock);
		if (fabs(clock->mhz - reference) > STEADY_WITHIN * reference) {
			reference = clock->mhz;
			alike = 0;
		}
		clock->steady = ++alike == STEADY_WINDOWS;
	}
	return gpu_free(gpu, &result, err);
}
