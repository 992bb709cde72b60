// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "device.h"
#include "survey.h"

/* No card runs at 10 GHz: this ends a wait even if the timer stands still. */
#define MOST_CYCLES_PER_NS 10
#define CLOCK_READS 16

DEVICE struct clock_sample spin(uint64_t ns)
{
	uint64_t start_ns = device_ns(), start = device_clock();
	struct clock_sample sample = { 0, 0, 0 };

	while (sample.ns < ns && sample.cycles < ns * MOST_CYCLES_PER_NS) {
		device_pause();
		sample.ns = device_ns() - start_ns;
		sample.cycles = device_clock() - start;
	}
	return sample;
}

KERNEL(survey_census, struct census_args)
{
	DEVICE_POINTER(uint32_t, args.sms)[device_block()] = device_sm();
	spin(args.stay_ns);
}

KERNEL(survey_clock, struct clock_args)
{
	struct clock_sample sample = spin(args.window_ns);

	sample.read_cycles = UINT64_MAX;
	for (int i = 0; i < CLOCK_READS; i++) {
		uint64_t start = device_clock(), cycles = device_clock() - start;

		if (cycles < sample.read_cycles)
			sample.read_cycles = cycles;
	}
	*DEVICE_POINTER(struct clock_sample, args.sample) = sample;
}
