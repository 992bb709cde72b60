// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * FGPU's experiment. The colourings share one division of the SMs, by side where L2 has sides,
 * so that they differ in their memory alone.
 */
#include <stdlib.h>

#include "base/error.h"
#include "gpubench/isolate.h"

struct schedule {
	struct isolation *isolation;
	struct job workloads[MOST_NAMES], beside[MOST_NAMES];
	char stage[96];
	unsigned int done, total;
	bool stopped;
};

static bool show_progress(void *context, double done)
{
	const struct schedule *schedule = context;

	return schedule->isolation->session.experiment->progress(
		schedule->stage, (schedule->done + done) / schedule->total);
}

static int run_trial(struct schedule *schedule, const struct job *job, const struct job *other,
		     struct trial *trial)
{
	struct session *session = &schedule->isolation->session;
	struct race race = { .jobs = { job, other },
			     .job_count = other ? 2 : 1,
			     .iterations = session->experiment->options.iterations,
			     .progress = show_progress,
			     .context = schedule,
			     .conditions = &session->conditions };
	int err = race_run(&race);

	trial->kernel = stats_summarise(race.kernel.ns, race.kernel.count);
	trial->overlap_percent = race.overlap_percent;
	schedule->stopped = race.stopped;
	schedule->done++;
	race_free(&race);
	return err;
}

static int run_trials(struct schedule *schedule, const struct job *job, struct trials *trials)
{
	unsigned int others = schedule->isolation->session.experiment->beside.count;
	int err = 0;

	for (unsigned int i = 0; i <= others && !err && !schedule->stopped; i++)
		err = run_trial(schedule, job, i ? &schedule->beside[i - 1] : NULL,
				&trials->runs[i]);
	trials->complete = !schedule->stopped;
	return err;
}

static int run_colouring(struct schedule *schedule, enum pmubench_gpu_colouring colouring)
{
	struct session *session = &schedule->isolation->session;
	const struct experiment *experiment = session->experiment;
	int err = session_place(session, 0, colouring, session->workloads,
				experiment->workloads.count, schedule->workloads);

	if (!err)
		err = session_place(session, 1, colouring, session->beside,
				    experiment->beside.count, schedule->beside);
	for (unsigned int i = 0; i < experiment->workloads.count && !err; i++) {
		snprintf(schedule->stage, sizeof(schedule->stage), "%s: %s",
			 gpu_colouring_names[colouring], session->workloads[i]->name);
		err = run_trials(schedule, &schedule->workloads[i],
				 &schedule->isolation->trials[i][colouring]);
	}
	return gpu_card_clear(session->card, err);
}

static int run_all(struct isolation *isolation, struct outcome *outcome)
{
	const struct experiment *experiment = isolation->session.experiment;
	bool sided = !pmubench_gpu_fallback(isolation->session.card);
	enum pmubench_gpu_colouring last = sided ? PMUBENCH_GPU_CONTROL : PMUBENCH_GPU_COMPUTE;
	struct schedule schedule = { .isolation = isolation };
	int err = 0;

	schedule.total = (last - PMUBENCH_GPU_NONE + 1) * experiment->workloads.count *
			 (1 + experiment->beside.count);
	for (enum pmubench_gpu_colouring colouring = PMUBENCH_GPU_NONE;
	     colouring <= last && !err && !schedule.stopped; colouring++)
		err = run_colouring(&schedule, colouring);
	outcome->stopped = schedule.stopped;
	if (err != -ENOTSUP)
		return err;
	gpu_card_fall_back(isolation->session.card);
	for (unsigned int i = 0; i < experiment->workloads.count; i++)
		isolation->trials[i][PMUBENCH_GPU_MEMORY].complete = false;
	return 0;
}

int gpu_isolate(const struct experiment *experiment, struct outcome *outcome)
{
	struct isolation *isolation = calloc(1, sizeof(*isolation));
	struct experiment whole = *experiment;
	int err;

	if (!isolation)
		return error_nomem();
	for (unsigned int i = 0; i < WORKLOADS_OF_FGPU && !experiment->workloads.count; i++)
		whole.workloads.items[whole.workloads.count++] = workloads[i].name;
	if (!whole.beside.count)
		whole.beside = (struct names){ { "MM", "FWT", "VA" }, 3 };
	whole.options.colouring = PMUBENCH_GPU_MEMORY;

	err = session_open(&isolation->session, &whole);
	if (!err)
		err = run_all(isolation, outcome);
	if (!err)
		isolation_report(isolation, outcome);
	err = session_close(&isolation->session, err);
	free(isolation);
	return err;
}
