/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Arguments of the TLB kernels. Each is launched with one thread a block and more blocks than SMs;
 * the first block on the chosen SM does the work. Fields are 64 bits wide, so that the host and
 * the card agree on the layout.
 */
#ifndef KERNELS_TLB_H
#define KERNELS_TLB_H

#include <stdint.h>

#define TLB_LINE_BYTES 128
#define TLB_MOST_SAMPLES 5
/* With the word that loads are stored to, these fit the 48 KiB that needs no opting in. */
#define TLB_RAW_BUFFERED 12000
#define TLB_SHARED_BYTES (8 + 8 * TLB_MOST_SAMPLES * 2)
#define TLB_RAW_SHARED_BYTES (8 + 4 * TLB_RAW_BUFFERED)

enum tlb_outcome {
	TLB_NOT_RUN, /* no block came to the SM */
	TLB_DONE,
	TLB_LATE,
	TLB_MOVED, /* the thread was preempted, and resumed on another SM */
};

/* Zeroed before each launch. */
struct tlb_control {
	uint32_t claims[2], turn, outcome;
};

struct tlb_launch {
	uint64_t control; /* struct tlb_control */
	uint64_t sm;
	uint64_t limit_ns;
	uint64_t base;
	uint64_t alias_mask; /* offsets that agree in these bits are the same memory */
	uint64_t results;
	uint64_t zero; /* which the compiler cannot know */
};

/*
 * A sample is the cycles of @laps laps, summed over each address's first and second load. Both are
 * 0 if the SM was taken away meanwhile.
 */
struct tlb_job {
	uint64_t stride, count, laps, samples;
	uint64_t first[TLB_MOST_SAMPLES], second[TLB_MOST_SAMPLES];
};

/* The results are the jobs themselves. */
struct tlb_pairs_args {
	struct tlb_launch launch;
	uint64_t job_count;
};

/* The result is one job, before each of whose laps @other_sm walks the addresses after the job's.
 */
struct tlb_sharing_args {
	struct tlb_launch launch;
	uint64_t other_sm, other_count;
};

/* The results are uint32_t cycles, one for each load. */
struct tlb_raw_args {
	struct tlb_launch launch;
	uint64_t stride, count, laps;
};

#endif
