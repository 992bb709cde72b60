// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/units.h"
#include "runner/child.h"
#include "runner/experiment.h"
#include "runner/launcher.h"
#include "stats/random.h"

/* With fewer, a narrow interval may be luck. */
#define PRECISION_MIN_RUNS 10

/* The running of one group of trials. */
struct session {
	struct experiment *experiment;
	struct launcher *launcher;
	struct trial *trials;
	size_t count;
	uint64_t started_ns;
	size_t next_check;     /* the number of runs at which the precision is next worked out */
	double runs_predicted; /* that the precision will take */
};

static int run_hook(struct session *session, const struct trial *trial, enum trial_text hook)
{
	static const char *const names[TRIAL_HOOKS] = { "--setup", "--prepare", "--cleanup" };
	struct launch launch = {
		.argv = trial->hooks[hook],
		.shown_on = session->experiment->shown_on,
		.shows_errors = true,
	};
	struct launch_outcome outcome;
	int err;

	if (!trial->texts[hook])
		return 0;
	err = launcher_run(session->launcher, &launch, &outcome);
	return err ? error_prefix(err, names[hook]) : child_judge(names[hook], outcome.status);
}

static int execute(struct session *session, const struct trial *trial,
		   struct launch_outcome *outcome)
{
	const struct experiment *experiment = session->experiment;
	struct launch launch = {
		.argv = trial->argv,
		.input = trial->texts[TRIAL_INPUT],
		.output = trial->texts[TRIAL_OUTPUT],
		.shown_on = experiment->shown_on,
		.shows_errors = experiment->shown_on,
		.cpus = experiment->cpus,
		.timeout_ns = experiment->timeout_ns,
	};
	int err = launcher_run(session->launcher, &launch, outcome);

	if (err || experiment->ignore_failure || !child_judge(trial->label, outcome->status))
		return err;
	return error_set(ECHILD, "%s; %s--ignore-failure goes on", error_message(),
			 experiment->shown_on ? "" : "--show-output may show why, and ");
}

static double timeval_to_ns(struct timeval time)
{
	return 1e9 * (double)time.tv_sec + 1e3 * (double)time.tv_usec;
}

static void take(struct trial *trial, const struct measures *measures, size_t pass,
		 const struct launch_outcome *outcome, const struct family_totals *totals)
{
	double usage[USAGE_MEASURES] = {
		[MEASURE_WALL] = (double)outcome->wall_ns,
		[MEASURE_USER] = timeval_to_ns(outcome->usage.ru_utime),
		[MEASURE_SYSTEM] = timeval_to_ns(outcome->usage.ru_stime),
		[MEASURE_MEMORY] = 1024 * (double)outcome->usage.ru_maxrss,
	};

	trial->failures += outcome->status != 0;
	trial->peaks_ours += outcome->peak_is_ours;
	trial_take(trial, measures, pass, usage, totals);
}

static int run_pass(struct session *session, struct trial *trial, size_t pass)
{
	const struct measures *measures = &session->experiment->measures;
	struct launch_outcome outcome;
	struct family_totals totals;
	struct family *family = NULL;
	int err = run_hook(session, trial, TRIAL_PREPARE);

	if (!err)
		err = family_open(&family, &measures->source, &measures->passes[pass].events,
				  session->launcher->held, FAMILY_ON_EXEC);
	if (!err)
		err = execute(session, trial, &outcome);
	if (!err)
		err = family_read(family, &outcome.usage, &totals);
	family_close(family);
	if (!err)
		take(trial, measures, pass, &outcome, &totals);
	return err;
}

static int in_run(int err, const char *kind, size_t number)
{
	char context[48];

	if (!err)
		return 0;
	snprintf(context, sizeof(context), "%s %zu", kind, number);
	return error_prefix(err, context);
}

/* One run of every trial. For each pass they go in a new random order. */
static int run_block(struct session *session)
{
	struct experiment *experiment = session->experiment;
	size_t order[EXPERIMENT_MAX_TRIALS];
	int err = 0;

	for (size_t pass = 0; !err && pass < experiment->measures.pass_count; pass++) {
		random_order(&experiment->seed, order, session->count);
		for (size_t i = 0; !err && i < session->count; i++)
			err = run_pass(session, &session->trials[order[i]], pass);
	}
	for (size_t i = 0; !err && i < session->count; i++)
		err = trial_finish_run(&session->trials[i], &experiment->measures);
	return in_run(err, "run", session->trials->runs + 1);
}

static int warm_up(struct session *session)
{
	const struct experiment *experiment = session->experiment;
	struct launch_outcome outcome;
	int err = 0;

	for (size_t run = 0; !err && run < experiment->warmups; run++) {
		if (experiment->progress)
			experiment->progress("warming up",
					     (double)run / (double)experiment->warmups);
		for (size_t i = 0; !err && i < session->count; i++)
			err = run_hook(session, &session->trials[i], TRIAL_PREPARE) ?:
				      execute(session, &session->trials[i], &outcome);
		err = in_run(err, "warm-up", run + 1);
	}
	return err;
}

static double mean_margin(const struct series *wall)
{
	double *scratch = calloc(wall->count, sizeof(*scratch));
	struct stats_summary summary;

	if (!scratch)
		return INFINITY;
	summary = series_summary(wall, scratch);
	free(scratch);
	return 100 * (stats_mean_interval(&summary).high / summary.mean - 1);
}

/* Half the widest interval for wall time, in percent: of a change if there is one, or the mean. */
static double margin(const struct session *session)
{
	struct stats_family family = experiment_family(session->experiment);
	double widest = 0;

	if (!family.size)
		return mean_margin(&session->trials->series[MEASURE_WALL]);
	for (struct trial *trial = session->trials; trial < session->trials + session->count;
	     trial++) {
		struct stats_change change;

		if (!experiment_reference(session->experiment, trial))
			continue;
		change = experiment_change(session->experiment, &family, trial, MEASURE_WALL);
		widest = fmax(widest, (change.high - change.low) / 2);
	}
	return widest;
}

/* It looks only when the runs have grown by a tenth, so that the work stays linear. */
static bool is_precise(struct session *session, bool last)
{
	size_t runs = session->trials->runs;
	double excess;

	if (runs < PRECISION_MIN_RUNS || (runs < session->next_check && !last))
		return false;
	excess = margin(session) / session->experiment->precision;
	session->next_check = runs + runs / 10;
	session->runs_predicted = (double)runs * excess * excess;
	return excess <= 1;
}

static void show_progress(const struct session *session, double done, double elapsed_ns)
{
	const struct experiment *experiment = session->experiment;
	size_t before = session->trials - experiment->trials;
	double groups = (double)experiment->trial_count / (double)session->count;
	char label[64];

	done = fmax(done, (double)session->trials->runs / session->runs_predicted);
	elapsed_ns *= groups / done;
	done = (done + (double)before / (double)session->count) / groups;
	snprintf(
		label, sizeof(label), "run %zu, about %s left", session->trials->runs + 1,
		units_ns(NSEC_PER_SEC * (uint64_t)ceil(elapsed_ns * fmax(1 - done, 0) / 1e9)).text);
	experiment->progress(label, done);
}

static bool goes_on(struct session *session)
{
	struct experiment *experiment = session->experiment;
	double elapsed_ns = (double)(monotonic_ns() - session->started_ns);
	size_t runs = session->trials->runs;
	double done = (double)runs / (double)(experiment->runs ?: EXPERIMENT_MAX_RUNS);

	/* A spread takes two runs. */
	if (experiment->duration_ns && runs > 1)
		done = fmax(done, elapsed_ns / (double)experiment->duration_ns);
	if (experiment->precision && is_precise(session, done >= 1))
		return false;
	experiment->imprecise |= experiment->precision && done >= 1;
	if (experiment->progress && !runs && session->trials == experiment->trials)
		experiment->progress("run 1", 0);
	else if (experiment->progress && runs && done < 1)
		show_progress(session, done, elapsed_ns);
	return done < 1;
}

/* The first failure is the one to report. */
static int clean_up(struct session *session, int err)
{
	enum error_kind kind = error_is_input() ? ERROR_INPUT : ERROR_FAILURE;
	char first[1024];
	int second;

	snprintf(first, sizeof(first), "%s", error_message());
	second = run_hook(session, session->trials, TRIAL_CLEANUP);
	if (err && second)
		error_record(kind, "%s; then %s", first, error_message());
	return err ?: second;
}

static int run_group(struct session *session)
{
	int err = run_hook(session, session->trials, TRIAL_SETUP);

	if (err)
		return err;
	err = warm_up(session);
	session->started_ns = monotonic_ns();
	while (!err && goes_on(session))
		err = run_block(session);
	return clean_up(session, err);
}

/*
 * The first user of a kind of perf event makes the kernel patch its own code, and the last one
 * undoes that. These events, which never start, spare each run both.
 */
static struct family *keep_events_open(const struct measures *measures, struct event_list *events)
{
	const struct event_list *first = &measures->passes->events;
	struct family *family;

	for (size_t i = 0; i < first->count; i++)
		if (source_of(&measures->source, &first->events[i]) == SOURCE_PERF)
			events->events[events->count++] = first->events[i];
	family_open(&family, &measures->source, events, getpid(), FAMILY_ON_EXEC);
	return family;
}

int experiment_run(struct experiment *experiment)
{
	struct event_list kept = {};
	struct launcher launcher;
	struct family *keeper;
	int err = launcher_open(&launcher);

	if (err)
		return err;
	keeper = keep_events_open(&experiment->measures, &kept);
	for (size_t i = 0; !err && i < experiment->trial_count; i += experiment->group_size)
		err = run_group(&(struct session){ .experiment = experiment,
						   .launcher = &launcher,
						   .trials = &experiment->trials[i],
						   .count = experiment->group_size,
						   .runs_predicted = INFINITY });
	family_close(keeper);
	launcher_close(&launcher);
	return err;
}

void experiment_free(struct experiment *experiment)
{
	for (size_t i = 0; i < experiment->trial_count; i++)
		trial_free(&experiment->trials[i]);
	free(experiment->trials);
	json_decref(experiment->parameters);
	measures_free(&experiment->measures);
}
