/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The sweep of fast-interconnects' tlb-latency: the time of every load, at every range. */
#ifndef TLB_RAW_H
#define TLB_RAW_H

#include "tlb/card.h"

#define TLB_RAW_MOST_LOADS BIT(22)

/* For each stride in turn, every multiple of it from @least_range to the card's range. */
struct tlb_raw_options {
	uint64_t least_range;
	uint64_t strides[TLB_MAX_STRIDES];
	size_t stride_count;
	uint64_t laps; /* the first is cold */
	bool iotlb_flush;
};

struct tlb_raw_point {
	const struct tlb_card *card;
	uint64_t stride, count;
	unsigned int clock_mhz;
	uint64_t throttle;
	bool throttle_known;
	const uint32_t *cycles; /* count x laps */
};

/* Takes each point as soon as it is measured. */
typedef int tlb_raw_fn(const struct tlb_raw_point *point, void *context);

/* @card_options has a range, and no aliasing. */
int tlb_raw_sweep(const struct tlb_card_options *card_options,
		  const struct tlb_raw_options *options, tlb_raw_fn *take, void *context);

#endif
