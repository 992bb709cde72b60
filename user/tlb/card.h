/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A GPU made ready for timed loads: its memory under test, its chosen SM, and a steady clock. */
#ifndef TLB_CARD_H
#define TLB_CARD_H

#include "gpu/memory.h"
#include "gpu/survey.h"
#include "kernels/tlb.h"
#include "tlb/answer.h"
#include "tlb/plan.h"

/* Half the smallest page that a card could use for each kind of memory. */
#define TLB_LEAST_DEVICE_STRIDE BIT(15)
#define TLB_LEAST_HOST_STRIDE BIT(11)

struct tlb_card_options {
	unsigned int ordinal;
	int sm; /* negative: the first */
	struct gpu_memory_kind memory;
	uint64_t range; /* 0: as much as is useful and safe */
	bool alias;	/* device memory, if the card can */
	tlb_progress_fn *progress;
};

struct tlb_card {
	const struct tlb_card_options *options;
	struct gpu gpu;
	struct gpu_buffer memory, scratch;
	struct cpulist sms;
	unsigned int sm;
	struct gpu_clock clock;
	uint64_t throttle; /* every reason seen after a launch */
	bool throttle_known;
};

/* One launch of a kernel from kernels/tlb.cu. */
struct tlb_task {
	const char *kernel;
	struct tlb_launch *args; /* the first member of the kernel's arguments; filled in here */
	unsigned int sm, shared_bytes;
	uint64_t loads; /* which set the deadline */
	void *results;
	size_t result_bytes;
	bool upload; /* the results begin as input */
};

/*  Close the card after a failure too. */
int tlb_card_open(struct tlb_card *card, const struct tlb_card_options *options,
		  size_t most_result_bytes);
int tlb_card_close(struct tlb_card *card, int err);
int tlb_card_run(struct tlb_card *card, const struct tlb_task *task);

/* A walk, with enough laps and samples for a steady mean. */
struct tlb_job tlb_job_for(uint64_t stride, uint64_t count);
uint64_t tlb_job_loads(const struct tlb_job *job);
/*
 * What translation added to a load, by the median of the samples, and in @hit_cycles, which may be
 * NULL, the rest of its time. False if too many samples were interrupted.
 */
bool tlb_job_result(const struct tlb_job *job, struct tlb_point *point, double *hit_cycles);
/* Runs a task of one job until it has such a result. */
int tlb_card_run_job(struct tlb_card *card, const struct tlb_task *task, struct tlb_point *point,
		     double *hit_cycles);

/* Adds a sweep of the card and the facts of the run; with @sharing, the groups of SMs too. */
int tlb_gpu_measure(struct tlb_answer *answer, const struct tlb_card_options *options,
		    bool sharing);
/* For the above. */
int tlb_gpu_sharing(struct tlb_answer *answer, struct tlb_card *card,
		    const struct tlb_findings *findings);

#endif
