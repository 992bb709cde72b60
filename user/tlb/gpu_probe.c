// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The adaptive sweep on a GPU. */
#include <math.h>
#include <stdio.h>
#include <sys/param.h>

#include "base/error.h"
#include "base/units.h"
#include "tlb/card.h"

/* Enough to confirm entries of 64 MiB, twice the largest known. */
#define MOST_STRIDE BIT(27)
#define MOST_COUNT 32768
#define LEAST_RANGE BIT(20)
#define BASELINE_COUNT 32

/* Launches are short, to keep Ctrl-C quick and a display's watchdog quiet. */
#define LAUNCH_LOADS 200000
#define LAUNCH_JOBS 128
#define CLOCK_DRIFT 0.02
/* Of the walks: more than a stray interruption spoils. */
#define SLICED_SHARE 0.01

struct gpu_probe {
	struct tlb_probe probe;
	struct tlb_card card;
	double hit_cycles;
	unsigned int walks, lost; /* to interruptions */
};

static struct tlb_task pairs_task(const struct tlb_card *card, struct tlb_pairs_args *args,
				  struct tlb_job *jobs, uint64_t loads)
{
	return (struct tlb_task){
		.kernel = "tlb_pairs",
		.args = &args->launch,
		.sm = card->sm,
		.shared_bytes = TLB_SHARED_BYTES,
		.loads = loads,
		.results = jobs,
		.result_bytes = args->job_count * sizeof(*jobs),
		.upload = true,
	};
}

static int run_jobs(struct tlb_card *card, struct tlb_job *jobs, size_t count, uint64_t loads)
{
	struct tlb_pairs_args args = { .job_count = count };
	const struct tlb_task task = pairs_task(card, &args, jobs, loads);
	int err = tlb_card_run(card, &task);
	uint64_t reasons;

	if (gpu_monitor_throttle(&card->gpu.monitor, &reasons)) {
		card->throttle |= reasons;
		card->throttle_known = true;
	}
	return err;
}

/* Points are this time plus what translation adds, so that no line's own latency shows in them. */
static int measure_hit(struct gpu_probe *gpu)
{
	struct tlb_job job = tlb_job_for(gpu->probe.least_stride, BASELINE_COUNT);
	struct tlb_pairs_args args = { .job_count = 1 };
	const struct tlb_task task = pairs_task(&gpu->card, &args, &job, tlb_job_loads(&job));
	struct tlb_point added;

	return tlb_card_run_job(&gpu->card, &task, &added, &gpu->hit_cycles);
}

/*
 * A launch takes one stride, with rising counts. Each walk then includes the one before, and no
 * stale entries are left to mislead a TLB that does not replace the oldest.
 */
static size_t fill_launch(struct tlb_job *jobs, const struct tlb_point *points, size_t count,
			  uint64_t *loads)
{
	size_t taken = 0;

	for (*loads = 0; taken < MIN(count, LAUNCH_JOBS) && *loads < LAUNCH_LOADS &&
			 points[taken].stride == points->stride;
	     taken++) {
		jobs[taken] = tlb_job_for(points->stride, points[taken].count);
		*loads += tlb_job_loads(&jobs[taken]);
	}
	return taken;
}

static int measure(struct tlb_probe *probe, struct tlb_point *points, size_t count)
{
	struct gpu_probe *gpu = (struct gpu_probe *)probe;
	struct tlb_job jobs[LAUNCH_JOBS];
	int err = 0;

	for (size_t done = 0; done < count && !err;) {
		uint64_t loads;
		size_t taken = fill_launch(jobs, &points[done], count - done, &loads);

		err = run_jobs(&gpu->card, jobs, taken, loads);
		for (size_t i = 0; i < taken && !err; i++, done++) {
			gpu->walks++;
			if (tlb_job_result(&jobs[i], &points[done], NULL))
				points[done].cycles += gpu->hit_cycles;
			else
				gpu->lost++;
		}
		if (!err)
			err = tlb_probe_progress(probe, (double)done / (double)count);
	}
	return err;
}

static int sweep_card(struct gpu_probe *gpu, struct tlb_sweep *sweep)
{
	const struct tlb_card_options *options = gpu->card.options;
	enum gpu_memory_type type = options->memory.type;
	bool on_card = type == GPU_MEMORY_DEVICE || type == GPU_MEMORY_UNIFIED;
	int err;

	gpu->probe = (struct tlb_probe){
		.least_stride = on_card ? TLB_LEAST_DEVICE_STRIDE : TLB_LEAST_HOST_STRIDE,
		.most_stride = MOST_STRIDE,
		.most_range =
			MIN(gpu->card.memory.size, options->range ? options->range : UINT64_MAX),
		.most_count = MOST_COUNT,
		.measure = measure,
		.progress = options->progress,
	};
	if (gpu->probe.most_range < LEAST_RANGE)
		return error_input("a range of %s is too small to sweep: the least is %s",
				   units_bytes(gpu->probe.most_range).text,
				   units_bytes(LEAST_RANGE).text);
	sweep->series.clock_mhz = round(gpu->card.clock.mhz);
	err = measure_hit(gpu);
	if (!err)
		err = tlb_plan_run(&gpu->probe, &sweep->series);
	return err ? err : tlb_detect(&sweep->series, &sweep->findings);
}

static int record_conditions(struct result *result, struct tlb_card *card)
{
	struct gpu_throttle_text reasons = gpu_throttle_names(card->throttle);
	uint64_t block = card->memory.alias_bytes;
	struct gpu_clock after;
	int err = gpu_settle_clock(&card->gpu, &after);

	if (err)
		return err;
	result_fact(result, "gpu", "GPU", UNIT_NONE, value_count(card->options->ordinal));
	result_fact(result, "sm", "SM", UNIT_NONE, value_count(card->sm));
	result_fact(result, "clock_steady", NULL, UNIT_NONE, json_boolean(card->clock.steady));
	result_fact(result, "clock_mhz_after", NULL, UNIT_NONE, value_real(round(after.mhz)));
	result_fact(result, "throttling", "Throttling", UNIT_NONE,
		    value_text(!card->throttle_known ? NULL :
			       *reasons.text	     ? reasons.text :
						       "none"));
	result_fact(result, "aliased_block_bytes", block ? "Aliased block" : NULL, UNIT_BYTES,
		    block ? value_count(block) : json_null());

	if (!card->throttle_known)
		result_note(result,
			    "throttling is n/a: NVML (libnvidia-ml.so.1) does not report it");
	if (gpu_throttle_slows(card->throttle))
		result_note(result, "the card was throttled, which changes the cost of a miss");
	if (!card->clock.steady || fabs(after.mhz / card->clock.mhz - 1) > CLOCK_DRIFT)
		result_note(result,
			    "the clock was not steady (%.0f MHz before, %.0f after), so miss "
			    "costs are less certain than shown",
			    card->clock.mhz, after.mhz);
	if (!block && card->options->alias && card->options->memory.type == GPU_MEMORY_DEVICE)
		result_note(result,
			    "the card cannot alias memory, so the sweep ends within its size");
	return 0;
}

static bool is_time_sliced(const struct gpu_probe *gpu)
{
	return gpu->lost > SLICED_SHARE * gpu->walks;
}

static void record_interruptions(struct result *result, const struct gpu_probe *gpu)
{
	bool sliced = is_time_sliced(gpu);

	result_fact(result, "time_sliced", sliced ? "Time-sliced" : NULL, UNIT_NONE,
		    json_boolean(sliced));
	if (sliced)
		result_note(result,
			    "another process uses the GPU: %u of %u walks were interrupted and are "
			    "left out, so large levels may be missing",
			    gpu->lost, gpu->walks);
}

static int add_sweep(struct tlb_answer *answer, const struct tlb_card *card,
		     struct tlb_sweep **sweep)
{
	const struct gpu_memory_kind *kind = &card->options->memory;
	char memory[TLB_NAME_SIZE];
	int length = snprintf(memory, sizeof(memory), "%s memory", gpu_memory_names[kind->type]);

	if (gpu_memory_is_numa(kind->type))
		snprintf(memory + length, sizeof(memory) - length, ", node %u, %s", kind->node,
			 gpu_page_names[kind->pages]);
	return tlb_answer_sweep(answer, card->gpu.name, memory, sweep);
}

int tlb_gpu_measure(struct tlb_answer *answer, const struct tlb_card_options *options, bool sharing)
{
	struct gpu_probe gpu = {};
	struct tlb_sweep *sweep;
	int err = tlb_card_open(&gpu.card, options, LAUNCH_JOBS * sizeof(struct tlb_job));

	if (!err)
		err = add_sweep(answer, &gpu.card, &sweep);
	if (!err)
		err = sweep_card(&gpu, sweep);
	if (!err)
		err = record_conditions(&answer->result, &gpu.card);
	if (!err)
		record_interruptions(&answer->result, &gpu);
	/* Its turn would evict the entries while an SM waits for the other, and pass for sharing.
	 */
	if (!err && sharing && is_time_sliced(&gpu))
		result_note(&answer->result, "sharing is n/a while another process uses the GPU");
	else if (!err && sharing)
		err = tlb_gpu_sharing(answer, &gpu.card, &sweep->findings);
	return tlb_card_close(&gpu.card, err);
}
