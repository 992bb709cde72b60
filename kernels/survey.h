/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Arguments of the kernels that survey the card. Each runs one thread a block. */
#ifndef KERNELS_SURVEY_H
#define KERNELS_SURVEY_H

#include <stdint.h>

struct census_args {
	uint64_t sms;	  /* uint32_t[blocks]: where each block ran */
	uint64_t stay_ns; /* a block that left at once would free its SM for the next */
};

struct clock_sample {
	uint64_t cycles, ns;
	uint64_t read_cycles; /* between two readings of the clock */
};

struct clock_args {
	uint64_t sample; /* struct clock_sample */
	uint64_t window_ns;
};

#endif
