// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "cli/stat_options.h"
#include "output/plot.h"
#include "output/progress.h"

#define DEFAULT_RUNS 10
/* Where --precision is the only limit. */
#define PRECISION_PATIENCE_NS (300 * NSEC_PER_SEC)

enum {
	OPTION_DURATION = CLI_LONG_OPTION,
	OPTION_SOURCE,
	OPTION_DETAILS,
	OPTION_VALUES,
	OPTION_PLOT,
	/* These need a command. */
	OPTION_PRECISION,
	OPTION_PIN,
	OPTION_SHOW_OUTPUT,
	OPTION_TIMEOUT,
	OPTION_PARAM,
	OPTION_TEXT /* + enum trial_text */
};

static const struct argp_option option_list[] = {
	{ NULL, 0, NULL, 0, "How long (the first limit that is reached):", 1 },
	{ "count", 'n', "RUNS", 0, "So many runs (default: 10)", 0 },
	{ "runs", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0 },
	{ "duration", OPTION_DURATION, "TIME", 0, "Runs for so long", 0 },
	{ "precision", OPTION_PRECISION, "PERCENT", 0,
	  "Until wall time's 95% interval is within so much (alone: 5 min at most)", 0 },
	{ NULL, 0, NULL, 0, "Each run:", 2 },
	{ "warmup", 'w', "RUNS", 0, "Runs first, which are not measured", 0 },
	{ "setup", OPTION_TEXT + TRIAL_SETUP, "SHELL", 0, "Before all runs", 0 },
	{ "prepare", OPTION_TEXT + TRIAL_PREPARE, "SHELL", 0, "Before each run", 0 },
	{ "cleanup", OPTION_TEXT + TRIAL_CLEANUP, "SHELL", 0, "After all runs, also on a failure",
	  0 },
	{ "pin", OPTION_PIN, "CPUS", 0, "Run on these CPUs only, as in 0,2-3", 0 },
	{ "input", OPTION_TEXT + TRIAL_INPUT, "FILE", 0, "Standard input (default: none)", 0 },
	{ "show-output", OPTION_SHOW_OUTPUT, NULL, 0, "Do not discard the command's output", 0 },
	{ "send-output", OPTION_TEXT + TRIAL_OUTPUT, "FILE", 0,
	  "Standard output, anew for each run", 0 },
	{ "timeout", OPTION_TIMEOUT, "TIME", 0, "Stop everything if a run takes longer", 0 },
	{ "ignore-failure", 'i', NULL, 0, "Keep runs that fail or are killed", 0 },
	{ "param", OPTION_PARAM, "NAME=LIST", 0, "Put each of 1,2,4 or 1..8 in place of {NAME}",
	  0 },
	{ NULL, 0, NULL, 0, "The result:", 3 },
	{ "source", OPTION_SOURCE, "SOURCE", 0, "module or perf (default: the module, if enabled)",
	  0 },
	{ "details", OPTION_DETAILS, NULL, 0, "Show percentiles and a histogram", 0 },
	{ "values", OPTION_VALUES, NULL, 0, "Show every run's values", 0 },
	{ "plot", OPTION_PLOT, "FILE.svg", 0, "Draw each row", 0 },
	{},
};

static int parse_runs(const char *what, const char *text, uint64_t least, uint64_t *runs)
{
	int err = units_parse_count(what, text, runs);

	if (!err && (*runs < least || *runs > EXPERIMENT_MAX_RUNS))
		return error_input("%s '%s' is not from %s to %s", what, text,
				   units_count(least).text, units_count(EXPERIMENT_MAX_RUNS).text);
	return err;
}

static int parse_time(const char *what, const char *text, uint64_t *ns)
{
	int err = units_parse_ns(what, text, ns);

	return err || *ns ? err : error_input("%s '%s' is no time at all", what, text);
}

static int parse_precision(const char *text, double *percent)
{
	char *end;

	*percent = strtod(text, &end);
	end += strspn(end, " ");
	if (!(*percent > 0 && isfinite(*percent)) || end[*end == '%'])
		return error_input("--precision '%s' is not a percentage such as 1%%", text);
	return 0;
}

static int parse_pin(const char *text, struct cpulist *cpus)
{
	struct cpulist online;
	int err = error_prefix(cpulist_parse(text, cpus), "--pin") ?: cpulist_online(&online);

	if (err)
		return err;
	cpulist_for_each(cpu, cpus)
		if (!cpulist_has(&online, cpu))
			return error_input("--pin '%s': CPU %u is not online", text, cpu);
	return cpulist_count(cpus) ? 0 : error_input("--pin names no CPU");
}

static const char *name_of(int key)
{
	for (size_t i = 0; i < ARRAY_SIZE(option_list); i++)
		if (option_list[i].key == key)
			return option_list[i].name;
	return NULL;
}

/* Returns 1 if it is no such option. */
static int parse_launch(struct stat_options *options, int key, const char *arg)
{
	struct experiment *experiment = &options->experiment;

	switch (key) {
	case OPTION_PRECISION:
		return parse_precision(arg, &experiment->precision);
	case 'w':
		return parse_runs("--warmup", arg, 0, &experiment->warmups);
	case OPTION_PIN:
		experiment->cpus = &options->cpus;
		return parse_pin(arg, &options->cpus);
	case OPTION_SHOW_OUTPUT:
		options->show_output = true;
		return 0;
	case OPTION_TIMEOUT:
		return parse_time("--timeout", arg, &experiment->timeout_ns);
	case 'i':
		experiment->ignore_failure = true;
		return 0;
	case OPTION_PARAM:
		return experiment_add_parameter(experiment, arg);
	case OPTION_TEXT ... OPTION_TEXT + TRIAL_TEXTS - 1:
		if (experiment->texts[key - OPTION_TEXT])
			return error_input("--%s is given twice", name_of(key));
		experiment->texts[key - OPTION_TEXT] = arg;
		return 0;
	default:
		return 1;
	}
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct stat_options *options = state->input;
	int err;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->chosen;
		return 0;
	case 'n':
		cli_require(parse_runs("--count", arg, 1, &options->experiment.runs));
		return 0;
	case OPTION_DURATION:
		cli_require(parse_time("--duration", arg, &options->experiment.duration_ns));
		return 0;
	case OPTION_SOURCE:
		cli_require(source_parse(arg, &options->source));
		return 0;
	case OPTION_DETAILS:
		options->results.show_details = true;
		return 0;
	case OPTION_VALUES:
		options->results.show_values = true;
		return 0;
	case OPTION_PLOT:
		options->plot.path = arg;
		return 0;
	default:
		err = parse_launch(options, key, arg);
		cli_require(err);
		if (!err)
			options->launch_option = name_of(key);
		return err ? ARGP_ERR_UNKNOWN : 0;
	}
}

const struct argp stat_argp = {
	.options = option_list,
	.parser = parse,
	.children = (const struct argp_child[]){ { .argp = &event_metric_argp }, {} },
};

int stat_protect(const struct stat_options *options, const char *path)
{
	if (cli_same_file(path, options->output.path) || cli_same_file(path, options->plot.path) ||
	    cli_same_file(path, options->experiment.texts[TRIAL_OUTPUT]))
		return error_input("%s is read, and would be overwritten too", path);
	return 0;
}

static int open_outputs(struct stat_options *options)
{
	int err = stat_protect(options, options->experiment.texts[TRIAL_INPUT]);

	options->output.whole = options->plot.whole = true;
	if (!err && cli_same_file(options->output.path, options->plot.path))
		err = error_input("-o and --plot both name %s", options->plot.path);
	if (!err && options->plot.path)
		err = output_open(&options->plot);
	return err ?: output_open(&options->output);
}

int stat_prepare(struct stat_options *options)
{
	struct experiment *experiment = &options->experiment;
	struct measures *measures = &experiment->measures;
	enum output_format format = options->output.format;
	int err = open_outputs(options);

	if (!experiment->runs && !experiment->duration_ns) {
		experiment->runs = experiment->precision ? 0 : DEFAULT_RUNS;
		experiment->duration_ns = experiment->precision ? PRECISION_PATIENCE_NS : 0;
	}
	if (options->show_output)
		experiment->shown_on = format == OUTPUT_TABLE || options->output.path ?
					       STDOUT_FILENO :
					       STDERR_FILENO;
	else if (isatty(STDERR_FILENO))
		experiment->progress = progress_show;
	experiment->seed = monotonic_ns();
	options->results.experiment = experiment;
	options->results.for_people = format == OUTPUT_TABLE || format == OUTPUT_MARKDOWN;

	if (!err)
		err = source_open(&measures->source, options->source);
	if (err)
		return err;
	measures->source.cpu = options->chosen.cpu;
	measures->events = options->chosen.events;
	measures->metrics = options->chosen.metrics;
	return measures_admit(measures);
}

static int draw(struct stat_options *options)
{
	static struct plot plots[MEASURES_MAX];
	int count = results_plot(&options->results, plots);
	int err = count < 0 ? count : output_begin(&options->plot);

	if (!err)
		plot_svg(options->plot.file, plots, count);
	while (count > 0)
		plot_free(&plots[--count]);
	return err ?: output_close(&options->plot);
}

static int write_results(struct stat_options *options)
{
	int err = output_print(&options->output, &options->results.result);

	err = output_close(&options->output) ?: err;
	return err || !options->plot.path ? err : draw(options);
}

int stat_conclude(struct stat_options *options, int err, int (*report)(void *context),
		  void *context)
{
	const struct experiment *experiment = &options->experiment;
	int status, verdict = 0, written = 0;

	progress_clear();
	status = cli_status(err);
	options->results.complete = !err;
	if (experiment->trial_count && experiment->trials->runs) {
		verdict = results_begin(&options->results) ?: report(context);
		verdict = verdict < 0 ? cli_status(verdict) : verdict;
		written = cli_status(write_results(options)) ? STATUS_FAILED : 0;
	}
	results_free(&options->results);
	experiment_free(&options->experiment);
	return status ?: written ?: verdict;
}
