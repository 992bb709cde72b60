// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/error.h"
#include "base/units.h"
#include "tlb/raw.h"

#define WORD_BYTES 8

struct sweep {
	const struct tlb_raw_options *options;
	struct tlb_card card;
	uint32_t *cycles;
	uint64_t most_loads;
	double addresses; /* of all the points together */
};

static uint64_t first_count(const struct tlb_raw_options *options, uint64_t stride)
{
	return MAX(options->least_range / stride + !!(options->least_range % stride), 1U);
}

/* Checks the request before the card is touched, and sizes it. */
static int survey(struct sweep *sweep, uint64_t range)
{
	const struct tlb_raw_options *options = sweep->options;

	for (size_t i = 0; i < options->stride_count; i++) {
		uint64_t stride = options->strides[i], first, last;

		if (!stride || stride % WORD_BYTES)
			return error_input("a stride must be a multiple of %d bytes, and not 0",
					   WORD_BYTES);
		first = first_count(options, stride);
		last = range / stride;
		if (first > last)
			return error_input("no multiple of the stride %s lies from %s to %s",
					   units_bytes(stride).text,
					   units_bytes(options->least_range).text,
					   units_bytes(range).text);
		if (last > TLB_RAW_MOST_LOADS / options->laps)
			return error_input(
				"a range of %s at the stride %s is over %s loads: widen the stride",
				units_bytes(range).text, units_bytes(stride).text,
				units_count(TLB_RAW_MOST_LOADS).text);
		sweep->most_loads = MAX(sweep->most_loads, last * options->laps);
		sweep->addresses += (double)(first + last) * (double)(last - first + 1) / 2;
	}
	return sweep->most_loads ? 0 : error_input("no strides were given");
}

static int walk(struct sweep *sweep, const struct tlb_raw_point *point, uint64_t laps)
{
	struct tlb_raw_args args = { .stride = point->stride, .count = point->count, .laps = laps };
	const struct tlb_task task = {
		.kernel = "tlb_raw",
		.args = &args.launch,
		.sm = sweep->card.sm,
		.shared_bytes = TLB_RAW_SHARED_BYTES,
		.loads = point->count * laps,
		.results = sweep->cycles,
		.result_bytes = point->count * laps * sizeof(*sweep->cycles),
	};

	return tlb_card_run(&sweep->card, &task);
}

static int measure(struct sweep *sweep, struct tlb_raw_point *point)
{
	struct tlb_card *card = &sweep->card;
	/* A launch of its own fills L2 and settles managed pages, so the cold lap pays for neither.
	 */
	int err = walk(sweep, point, 1);

	if (!err && sweep->options->iotlb_flush && card->options->memory.type != GPU_MEMORY_DEVICE)
		err = gpu_flush_iotlb(&card->memory);
	if (!gpu_monitor_clock(&card->gpu.monitor, &point->clock_mhz))
		point->clock_mhz = (unsigned int)ceil(card->clock.mhz);
	if (!err)
		err = walk(sweep, point, sweep->options->laps);
	point->throttle_known = gpu_monitor_throttle(&card->gpu.monitor, &point->throttle);
	return err;
}

static int run(struct sweep *sweep, tlb_raw_fn *take, void *context)
{
	const struct tlb_raw_options *options = sweep->options;
	struct tlb_raw_point point = { .card = &sweep->card, .cycles = sweep->cycles };
	double done = 0;
	int err = 0;

	for (size_t i = 0; i < options->stride_count && !err; i++) {
		point.stride = options->strides[i];
		for (point.count = first_count(options, point.stride);
		     point.count <= sweep->card.memory.size / point.stride && !err; point.count++) {
			done += (double)point.count;
			err = measure(sweep, &point);
			if (!err)
				err = take(&point, context);
			if (!err)
				err = sweep->card.options->progress("sweeping",
								    done / sweep->addresses);
		}
	}
	return err;
}

int tlb_raw_sweep(const struct tlb_card_options *card_options,
		  const struct tlb_raw_options *options, tlb_raw_fn *take, void *context)
{
	struct sweep sweep = { .options = options };
	int err = survey(&sweep, card_options->range);

	if (err)
		return err;
	sweep.cycles = calloc(sweep.most_loads, sizeof(*sweep.cycles));
	if (!sweep.cycles)
		return error_nomem();
	err = tlb_card_open(&sweep.card, card_options, sweep.most_loads * sizeof(*sweep.cycles));
	if (!err)
		err = run(&sweep, take, context);
	free(sweep.cycles);
	return tlb_card_close(&sweep.card, err);
}
