// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <sys/param.h>

#include "base/error.h"
#include "stats/summary.h"
#include "tlb/card.h"

/* Room for 16,384 entries of 32 MiB, twice over. */
#define ALIASED_RANGE BIT(40)
#define HOST_RANGE BIT(32)
#define L2_SHARE 8

#define BLOCKS_PER_SM 2
#define ATTEMPTS 3
/* Where the results begin: on the control word's page, so that the two take one TLB entry. */
#define RESULTS_OFFSET 256
#define LEAST_LIMIT_NS NSEC_PER_SEC
/* A load that misses everything takes a few microseconds; one that faults, a hundred. */
#define DEVICE_LOAD_LIMIT_NS 10000
#define OTHER_LOAD_LIMIT_NS 200000

#define LEAST_SAMPLE_LOADS 128
#define LONG_WALK 2048
#define LEAST_SAMPLES 2

static int choose_sm(struct tlb_card *card)
{
	int wanted = card->options->sm, err = gpu_census(&card->gpu, card->gpu.stream, &card->sms);
	char *list;

	card->sm = wanted < 0 ? cpulist_next(&card->sms, 0) : (unsigned int)wanted;
	if (err || cpulist_has(&card->sms, card->sm))
		return err;
	list = cpulist_format(&card->sms);
	err = error_input("%s has no SM %d: it has %s", card->gpu.name, wanted,
			  list ? list : "others");
	free(list);
	return err;
}

/* A walk touches a line for each stride in the block, and those are to fill little of L2. */
static int allocate_aliased(struct tlb_card *card, uint64_t range)
{
	int l2_bytes, err = gpu_attribute(&card->gpu, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, &l2_bytes);

	if (err)
		return err;
	return gpu_alloc_aliased(&card->gpu, range ? range : ALIASED_RANGE,
				 l2_bytes / TLB_LINE_BYTES / L2_SHARE * TLB_LEAST_DEVICE_STRIDE,
				 &card->memory);
}

static int allocate(struct tlb_card *card)
{
	const struct gpu_memory_kind *kind = &card->options->memory;
	uint64_t range = card->options->range, limit;
	int can_alias = 0, err = 0;

	if (card->options->alias && kind->type == GPU_MEMORY_DEVICE)
		err = gpu_attribute(&card->gpu,
				    CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED,
				    &can_alias);
	if (!err && can_alias)
		return allocate_aliased(card, range);
	if (!err && !range) {
		err = gpu_memory_limit(kind->type, &limit);
		range = kind->type == GPU_MEMORY_DEVICE ? limit / 8 * 7 :
							  MIN(limit / 2, HOST_RANGE);
	}
	return err ? err : gpu_alloc(&card->gpu, kind, range, &card->memory);
}

int tlb_card_open(struct tlb_card *card, const struct tlb_card_options *options,
		  size_t most_result_bytes)
{
	int err;

	*card = (struct tlb_card){ .options = options };
	err = gpu_open(&card->gpu, options->ordinal);
	if (!err)
		err = choose_sm(card);
	if (!err)
		err = gpu_alloc_device(&card->gpu, RESULTS_OFFSET + most_result_bytes,
				       &card->scratch);
	if (!err)
		err = options->progress("mapping memory", 0);
	if (!err)
		err = allocate(card);
	if (!err)
		err = options->progress("waiting for a steady clock", 0);
	return err ? err : gpu_settle_clock(&card->gpu, &card->clock);
}

int tlb_card_close(struct tlb_card *card, int err)
{
	err = gpu_free(&card->gpu, &card->memory, err);
	err = gpu_free(&card->gpu, &card->scratch, err);
	return gpu_close(&card->gpu, err);
}

static int attempt(struct tlb_card *card, const struct tlb_task *task, struct tlb_control *control)
{
	struct gpu *gpu = &card->gpu;
	const struct gpu_kernel kernel = { task->kernel, gpu->sm_count * BLOCKS_PER_SM, 1,
					   task->shared_bytes, task->args };
	int err = gpu_zero(gpu, task->args->control, sizeof(*control));

	if (!err && task->upload)
		err = gpu_write(gpu, task->args->results, task->results, task->result_bytes);
	if (!err)
		err = gpu_run(gpu, &kernel, task->args->limit_ns);
	return err ? err : gpu_read(gpu, control, task->args->control, sizeof(*control));
}

int tlb_card_run(struct tlb_card *card, const struct tlb_task *task)
{
	static const char *const failures[] = {
		[TLB_NOT_RUN] = "was given no work",
		[TLB_LATE] = "did not finish in time",
		[TLB_MOVED] = "was taken from us midway",
	};
	bool on_card = card->options->memory.type == GPU_MEMORY_DEVICE;
	struct tlb_control control = {};

	*task->args = (struct tlb_launch){
		.control = card->scratch.address,
		.sm = task->sm,
		.limit_ns = LEAST_LIMIT_NS +
			    task->loads * (on_card ? DEVICE_LOAD_LIMIT_NS : OTHER_LOAD_LIMIT_NS),
		.base = card->memory.address,
		.alias_mask = card->memory.alias_bytes - 1,
		.results = card->scratch.address + RESULTS_OFFSET,
	};
	for (int i = 0; i < ATTEMPTS; i++) {
		int err = attempt(card, task, &control);

		if (err)
			return err;
		if (control.outcome == TLB_DONE)
			return gpu_read(&card->gpu, task->results, task->args->results,
					task->result_bytes);
	}
	return error_set(EBUSY, "SM %u %s, %d times in a row: is another program using the GPU?",
			 task->sm, failures[MIN(control.outcome, TLB_MOVED)], ATTEMPTS);
}

struct tlb_job tlb_job_for(uint64_t stride, uint64_t count)
{
	return (struct tlb_job){
		.stride = stride,
		.count = count,
		.laps = howmany(LEAST_SAMPLE_LOADS, count),
		.samples = count < LONG_WALK ? TLB_MOST_SAMPLES : 3,
	};
}

uint64_t tlb_job_loads(const struct tlb_job *job)
{
	return 2 * job->count * job->laps * (job->samples + 1);
}

bool tlb_job_result(const struct tlb_job *job, struct tlb_point *point, double *hit_cycles)
{
	double added[TLB_MOST_SAMPLES], hits[TLB_MOST_SAMPLES];
	double loads = (double)(job->count * job->laps);
	size_t kept = 0;

	for (uint64_t i = 0; i < job->samples; i++) {
		if (!job->second[i])
			continue;
		hits[kept] = (double)job->second[i] / loads;
		added[kept++] = ((double)job->first[i] - (double)job->second[i]) / loads;
	}
	if (kept < LEAST_SAMPLES)
		return false;
	point->cycles = stats_median(added, kept);
	point->error = stats_median_error(stats_spread(added, kept), kept);
	if (hit_cycles)
		*hit_cycles = stats_median(hits, kept);
	return true;
}

int tlb_card_run_job(struct tlb_card *card, const struct tlb_task *task, struct tlb_point *point,
		     double *hit_cycles)
{
	for (int i = 0; i < ATTEMPTS; i++) {
		int err = tlb_card_run(card, task);

		if (err || tlb_job_result(task->results, point, hit_cycles))
			return err;
	}
	return error_set(EBUSY,
			 "SM %u was interrupted in every walk: is another program using the GPU?",
			 task->sm);
}
