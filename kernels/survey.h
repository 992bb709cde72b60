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

struct stamp_args {
	uint64_t ns; /* uint64_t: gets the global timer */
};

/* Zeroed before each launch. */
struct sides_control {
	uint32_t claims, done;
};

/* The first block on @sm replaces each address with the cycles that an atomic on it takes. */
struct sides_args {
	uint64_t control;   /* struct sides_control */
	uint64_t addresses; /* uint64_t[count] */
	uint64_t count, sm;
	uint64_t zero; /* which the compiler cannot know */
};

#endif
