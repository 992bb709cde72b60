// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * One thread keeps a few iterations queued on each job's stream, so that no time includes the
 * host's. Every kernel ends by itself: to stop, it is enough to queue no more.
 */
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/units.h"
#include "gpubench/overlap.h"
#include "gpubench/race.h"
#include "kernels/survey.h"

#define WARM_UP 10
#define LEAST_DEPTH 4
#define MOST_DEPTH 64
/* Enough to outlast a pause of the host's. */
#define QUEUED_NS (10.0 * NSEC_PER_MSEC)
/* For the events of a whole queue, beyond its launches. */
#define GATE_NS (2.0 * NSEC_PER_MSEC)
#define MOST_MARKS 4
#define SAMPLE_NS NSEC_PER_SEC
/* An iteration that takes this long, and SLOWDOWN times what they all took alone, has hung. */
#define PATIENCE_NS (10 * NSEC_PER_SEC)
#define SLOWDOWN 20

/*
 * An iteration records two events, or four with its copies, in a ring. The driver gives only the
 * time between two events, so each is timed from the one before, and the first by the global timer.
 */
struct lane {
	const struct job *job;
	unsigned int marks, depth;
	CUevent events[MOST_DEPTH * MOST_MARKS + 1];
	size_t ring;
	uint64_t queued, finished;
	uint64_t waiting_since; /* by the host's clock */
	double now;		/* the last finished event's time on the device */
	struct overlap overlap; /* with the first lane */
};

struct track {
	struct race *race;
	struct gpu *gpu;
	uint64_t origin_ns, patience_ns, sampled_at;
	uint64_t first_timed, end; /* the first lane's iterations; UINT64_MAX until known */
	double timed_ns;
	bool batched; /* the card works faster than the host launches */
	struct lane lanes[PMUBENCH_GPU_MAX_COLOURS];
};

/* Mark 0 of an iteration is the last event of the one before. */
static CUevent event_at(const struct lane *lane, uint64_t iteration, unsigned int mark)
{
	return lane->events[(iteration * lane->marks + mark) % lane->ring];
}

static int record(const struct lane *lane, unsigned int mark)
{
	return gpu_call(cuEventRecord, event_at(lane, lane->queued, mark),
			lane->job->colour->stream);
}

static int lane_stamp(struct track *track, struct lane *lane)
{
	struct pmubench_gpu_colour *colour = lane->job->colour;
	struct stamp_args args = { colour->staging.address };
	const struct gpu_kernel kernel = { "survey_stamp", 1, 1, 0, &args };
	const uint64_t *stamp = colour->staging.pinned;
	int err = gpu_launch(track->gpu, colour->stream, &kernel);

	if (!err)
		err = record(lane, 0);
	if (!err)
		err = gpu_colour_wait(colour);
	if (err)
		return err;
	if (!track->origin_ns)
		track->origin_ns = *stamp;
	lane->now = (double)(int64_t)(*stamp - track->origin_ns);
	return 0;
}

static int lane_open(struct track *track, struct lane *lane, const struct job *job,
		     bool with_copies)
{
	int err;

	lane->job = job;
	lane->marks = with_copies ? MOST_MARKS : 2;
	lane->depth = (unsigned int)fmin(fmax(QUEUED_NS / job->first_ns, LEAST_DEPTH), MOST_DEPTH);
	lane->ring = lane->depth * lane->marks + 1;
	track->patience_ns += (uint64_t)(SLOWDOWN * job->first_ns);
	err = gpu_events_create(job->colour, lane->events, lane->ring);
	return err ? err : lane_stamp(track, lane);
}

static int queue_step(const struct lane *lane, int (*step)(const struct job *), unsigned int mark)
{
	int err = step(lane->job);

	return err ? err : record(lane, mark);
}

static int lane_queue(struct lane *lane)
{
	bool with_copies = lane->marks == MOST_MARKS;
	int err = record(lane, 1);

	if (!err && with_copies)
		err = queue_step(lane, job_send, 2);
	if (!err)
		err = queue_step(lane, lane->job->task->workload->enqueue, 2 + with_copies);
	if (!err && with_copies)
		err = queue_step(lane, job_fetch, MOST_MARKS);
	lane->queued++;
	return err;
}

static int observe(struct track *track, struct span overall, struct span kernel)
{
	struct race *race = track->race;
	int err = pmubench_gpu_stats_add(&race->overall, overall.end - overall.start);

	if (!err)
		err = pmubench_gpu_stats_add(&race->kernel, kernel.end - kernel.start);
	track->timed_ns += kernel.end - kernel.start;
	for (unsigned int i = 1; i < race->job_count && !err; i++)
		err = overlap_add(&track->lanes[i].overlap, false, kernel);
	return err;
}

static int lane_collect(struct track *track, struct lane *lane)
{
	uint64_t iteration = lane->finished++;
	double at[MOST_MARKS + 1] = { lane->now };
	struct span kernel;

	for (unsigned int mark = 1; mark <= lane->marks; mark++) {
		int err = gpu_events_ns(event_at(lane, iteration, mark - 1),
					event_at(lane, iteration, mark), &at[mark]);

		if (err)
			return err;
		at[mark] += at[mark - 1];
	}
	lane->now = at[lane->marks];
	kernel = (struct span){ at[lane->marks / 2], at[lane->marks / 2 + 1] };
	if (lane != track->lanes)
		return overlap_add(&lane->overlap, true, kernel);
	if (iteration < track->first_timed)
		return 0;
	return observe(track, (struct span){ at[1], lane->now }, kernel);
}

static int lane_poll(struct track *track, struct lane *lane)
{
	while (lane->finished < lane->queued) {
		/* Read first, so that time spent stopped by Ctrl-Z is not held against the card. */
		uint64_t now = monotonic_ns();
		CUresult result = cuda.cuEventQuery(event_at(lane, lane->finished, lane->marks));
		int err;

		if (result == CUDA_ERROR_NOT_READY) {
			lane->waiting_since = lane->waiting_since ? lane->waiting_since : now;
			if (now - lane->waiting_since < track->patience_ns)
				return 0;
			track->gpu->stuck = true;
			return error_set(ETIMEDOUT, "%s did not finish within %s",
					 lane->job->task->name, units_ns(track->patience_ns).text);
		}
		lane->waiting_since = 0;
		err = gpu_check(result, "cuEventQuery");
		if (!err)
			err = lane_collect(track, lane);
		if (err)
			return err;
	}
	return 0;
}

static bool is_warm(const struct track *track)
{
	for (unsigned int i = 0; i < track->race->job_count; i++)
		if (track->lanes[i].finished < (i ? 1 : WARM_UP))
			return false;
	return true;
}

/* Decides which of the first lane's iterations are timed. */
static void steer(struct track *track)
{
	struct race *race = track->race;
	uint64_t queued = track->lanes[0].queued;
	double done = race->iterations ? (double)race->kernel.count / (double)race->iterations : 0;

	if (track->end == UINT64_MAX && is_warm(track) && track->first_timed == UINT64_MAX) {
		track->first_timed = queued;
		if (race->iterations && race->iterations < UINT64_MAX - queued)
			track->end = queued + race->iterations;
	}
	if (track->end > queued && !race->progress(race->context, done)) {
		race->stopped = true;
		track->end = queued;
	}
	/* NVML can take milliseconds, so it is asked just after the queues were filled. */
	if ((track->first_timed != UINT64_MAX || race->stopped) &&
	    monotonic_ns() - track->sampled_at >= SAMPLE_NS) {
		conditions_sample(race->conditions, track->gpu);
		track->sampled_at = monotonic_ns();
	}
}

static int lane_fill(struct lane *lane, uint64_t end)
{
	int err = 0;

	while (!err && lane->queued < lane->finished + lane->depth && lane->queued < end)
		err = lane_queue(lane);
	return err;
}

/* One thread holds the stream while it is filled. The first run's time included its launches. */
static int lane_gate(const struct track *track, const struct lane *lane)
{
	struct pmubench_gpu_colour *colour = lane->job->colour;
	double ns = GATE_NS + 2 * fmin(lane->depth * lane->job->first_ns, QUEUED_NS);
	struct census_args args = { colour->staging.address, (uint64_t)ns };
	const struct gpu_kernel kernel = { "survey_census", 1, 1, 0, &args };

	return gpu_launch(track->gpu, colour->stream, &kernel);
}

/*
 * On an idle stream, the time between two events includes the launch. So a queue that ran dry is
 * refilled behind a gate, and one that did so even in the warm-up is only ever filled that way.
 */
static int fill_timed(struct track *track)
{
	struct lane *lane = track->lanes;
	bool dry = lane->queued && lane->queued - lane->finished <= 1;
	int err;

	track->batched |= dry && track->first_timed == UINT64_MAX;
	if (lane->queued >= track->end || (track->batched && !dry))
		return 0;
	err = dry ? lane_gate(track, lane) : 0;
	return err ? err : lane_fill(lane, track->end);
}

/* Until the first lane has finished; the others come first, so that they are never behind it. */
static int feed(struct track *track)
{
	int err = 0;

	while (!err && track->lanes[0].finished < track->end) {
		for (unsigned int i = track->race->job_count; i-- && !err;) {
			struct lane *lane = &track->lanes[i];

			err = lane_poll(track, lane);
			if (!err)
				err = i ? lane_fill(lane, UINT64_MAX) : fill_timed(track);
		}
		if (!err)
			steer(track);
	}
	return err;
}

static int finish(struct track *track, int err)
{
	struct race *race = track->race;

	if (!err)
		conditions_sample(race->conditions, track->gpu);
	race->overlap_percent = NAN;
	for (unsigned int i = 0; i < race->job_count; i++) {
		struct lane *lane = &track->lanes[i];

		while (!err && lane->finished < lane->queued)
			err = lane_poll(track, lane);
		err = gpu_colour_drain(race->jobs[i]->colour, err);
		err = gpu_events_destroy(race->jobs[i]->colour, lane->events, lane->ring, err);
		if (i)
			race->overlap_percent = fmin(race->overlap_percent,
						     100 * lane->overlap.total / track->timed_ns);
		free(lane->overlap.ahead);
	}
	return err;
}

int race_run(struct race *race)
{
	const struct job *timed = race->jobs[0];
	struct track track = { race, &timed->colour->card->gpu, .patience_ns = PATIENCE_NS,
			       .first_timed = UINT64_MAX, .end = UINT64_MAX };
	int err = job_spoil(timed);

	/* The card has been idle while the host made the inputs, or checked the last answer. */
	if (!err)
		err = gpu_settle_clock(track.gpu, &timed->colour->card->clock);
	for (unsigned int i = 0; i < race->job_count && !err; i++)
		err = lane_open(&track, &track.lanes[i], race->jobs[i], !i && race->with_copies);
	err = finish(&track, err ? err : feed(&track));
	return err ? err : job_check(timed);
}

void race_free(struct race *race)
{
	pmubench_gpu_stats_free(&race->overall);
	pmubench_gpu_stats_free(&race->kernel);
}
