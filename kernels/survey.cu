// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "device.h"
#include "survey.h"

/* No card runs at 10 GHz: this ends a wait even if the timer stands still. */
#define MOST_CYCLES_PER_NS 10
#define CLOCK_READS 16
#define TOUCH_CHAIN 16
#define TOUCH_ROUNDS 3
#define BYSTANDER_NS 20000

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

KERNEL(survey_stamp, struct stamp_args)
{
	*DEVICE_POINTER(uint64_t, args.ns) = device_ns();
}

/* Atomics, since the near side keeps a copy of what a load fetches from the far one. */
DEVICE uint64_t time_touches(uint64_t address, uint32_t zero)
{
	uint64_t least = UINT64_MAX;
	uint32_t value = 0;

	/* The first round fills the cache and the TLBs. The least leaves out a preemption. */
	KEEP_ROLLED
	for (int round = 0; round < TOUCH_ROUNDS; round++) {
		uint64_t start = device_clock(), cycles;

		KEEP_ROLLED
		for (int i = 0; i < TOUCH_CHAIN; i++)
			value = device_touch(address + (value & zero), zero);
		cycles = device_clock() - start;
		least = round && cycles < least ? cycles : least;
	}
	return least / TOUCH_CHAIN + (value & zero);
}

KERNEL(survey_sides, struct sides_args)
{
	struct sides_control *control = DEVICE_POINTER(struct sides_control, args.control);
	uint64_t *addresses = DEVICE_POINTER(uint64_t, args.addresses);

	if (device_sm() != args.sm || device_add(&control->claims, 1)) {
		spin(BYSTANDER_NS);
		return;
	}
	for (uint64_t i = 0; i < args.count; i++)
		addresses[i] = time_touches(addresses[i], (uint32_t)args.zero);
	control->done = device_sm() == args.sm;
}
