// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* One workload, alone or beside others. */
#include <math.h>

#include "base/error.h"
#include "gpubench/experiment.h"

static const struct column columns[] = {
	{ "name", "", UNIT_NONE },	    { "mean", "mean", UNIT_NS },
	{ "median", "median", UNIT_NS },    { "min", "min", UNIT_NS },
	{ "max", "max", UNIT_NS },	    { "p5", "p5", UNIT_NS },
	{ "p95", "p95", UNIT_NS },	    { "count", "count", UNIT_COUNT },
	{ "stddev", NULL, UNIT_NS },	    { "gb_per_s", NULL, UNIT_COUNT },
	{ "time_sliced", NULL, UNIT_NONE },
};

static bool show_progress(void *context, double done)
{
	const struct session *session = context;

	return session->experiment->progress(
		session->experiment->forever ? "running until Ctrl-C" : session->workloads[0]->name,
		done);
}

static void report_configuration(const struct session *session, const struct race *race,
				 struct result *result)
{
	const struct pmubench_gpu_options *options = &session->card->options;
	const struct job *job = race->jobs[0];
	bool coloured = options->colouring != PMUBENCH_GPU_NONE;

	result_fact(result, "workload", "workload", UNIT_NONE, value_text(job->task->name));
	result_fact(result, "data_bytes", "data", UNIT_BYTES, value_count(task_bytes(job->task)));
	result_fact(result, "checked", "answer checked", UNIT_NONE,
		    json_boolean(job->task->workload->reference));
	conditions_report_card(session->card, result);
	result_fact(result, "colouring", "colouring", UNIT_NONE,
		    value_text(gpu_colouring_names[options->colouring]));
	if (coloured) {
		result_fact(result, "colour", "colour", UNIT_NONE, value_count(options->colour));
		result_fact(result, "colours", "colours", UNIT_NONE, value_count(options->colours));
	}
	result_fact(result, "sms", "SMs", UNIT_NONE,
		    value_count(pmubench_gpu_sm_count(job->colour)));
	result_fact(result, "memory_bytes", "memory", UNIT_BYTES,
		    value_count(job->colour->whole.bytes));
	result_fact(result, "kernels_only", "kernels only", UNIT_NONE,
		    json_boolean(options->kernels_only));
	conditions_report(&session->conditions, session->card, result);
}

static void report_interferers(const struct race *race, struct result *result)
{
	char names[512] = "";
	size_t length = 0;

	for (unsigned int i = 1; i < race->job_count && length < sizeof(names); i++)
		length += snprintf(names + length, sizeof(names) - length, "%s%s", i > 1 ? "," : "",
				   race->jobs[i]->task->name);
	result_fact(result, "beside", "beside", UNIT_NONE, value_text(names));
	result_fact(result, "overlap_percent", "overlap", UNIT_PERCENT,
		    value_real(race->overlap_percent));
	if (race->overlap_percent < LEAST_OVERLAP_PERCENT)
		result_note(result,
			    "an interferer ran for only %.0f%% of the kernels' time, so the "
			    "times understate its effect",
			    race->overlap_percent);
}

static void add_times(struct table *table, const struct race *race, const char *name,
		      const struct stats_summary *summary, double bandwidth)
{
	json_t *row = json_pack("{ss so so}", "name", name, "gb_per_s", value_real(bandwidth),
				"time_sliced", conditions_sliced(race->conditions));

	table_row(table, summary_fields(row, summary));
}

static void report_times(struct race *race, struct result *result)
{
	const struct task *task = race->jobs[0]->task;
	struct stats_summary overall = stats_summarise(race->overall.ns, race->overall.count);
	struct stats_summary kernel = stats_summarise(race->kernel.ns, race->kernel.count);
	double bandwidth = task->workload->streams ? (double)task_bytes(task) / kernel.median : NAN;
	struct table *table = result_table(result, "times", NULL);

	if (task->workload->streams)
		result_fact(result, "gb_per_s", "GB/s", UNIT_COUNT, value_real(bandwidth));
	table_columns(table, columns, ARRAY_SIZE(columns));
	add_times(table, race, "overall", &overall, NAN);
	add_times(table, race, "kernel", &kernel, bandwidth);
}

/* The interferers take the other colours in turn. */
static int place(struct session *session, struct job *jobs, struct race *race)
{
	const struct pmubench_gpu_options *options = &session->card->options;
	unsigned int others = session->experiment->beside.count;
	int err = 0;

	race->job_count = others ? options->colours : 1;
	for (unsigned int i = 0; i < race->job_count && !err; i++) {
		race->jobs[i] = &jobs[i];
		err = session_place(
			session, (options->colour + i) % options->colours, options->colouring,
			i ? &session->beside[(i - 1) % others] : session->workloads, 1, &jobs[i]);
	}
	return err;
}

int gpu_bench(const struct experiment *experiment, struct outcome *outcome)
{
	struct job jobs[PMUBENCH_GPU_MAX_COLOURS];
	struct session session;
	struct race race = { .iterations = experiment->forever ? 0 : experiment->options.iterations,
			     .with_copies = !experiment->options.kernels_only,
			     .progress = show_progress,
			     .context = &session,
			     .conditions = &session.conditions };
	int err = session_open(&session, experiment);

	if (!err)
		err = place(&session, jobs, &race);
	if (err == -ENOTSUP && session.card) {
		gpu_card_fall_back(session.card);
		err = gpu_card_clear(session.card, 0);
		if (!err)
			err = place(&session, jobs, &race);
	}
	if (!err)
		err = race_run(&race);
	if (!err) {
		report_configuration(&session, &race, &outcome->result);
		if (race.job_count > 1)
			report_interferers(&race, &outcome->result);
		report_times(&race, &outcome->result);
	}
	outcome->stopped = race.stopped;
	outcome->overall = race.overall;
	outcome->kernel = race.kernel;
	return session_close(&session, err);
}
