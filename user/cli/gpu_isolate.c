// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "base/error.h"
#include "cli/commands.h"
#include "cli/gpu_options.h"
#include "output/plot.h"
#include "output/progress.h"

enum {
	OPTION_PLOT = CLI_LONG_OPTION
};

struct isolate_command {
	struct experiment experiment;
	struct output output, plot;
};

static const struct argp_option options[] = {
	{ "plot", OPTION_PLOT, "FILE", 0, "Draw the variations as a bar chart, in SVG", 0 },
	{},
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct isolate_command *command = state->input;

	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &command->experiment;
	else if (key == OPTION_PLOT)
		command->plot.path = arg;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_child children[] = { { .argp = &gpu_argp }, {} };

static const struct argp argp = {
	.options = options,
	.parser = parse,
	.children = children,
	.args_doc = "[WORKLOAD...]",
	.doc = "Measure how much one GPU job disturbs another, with and without colouring.\v"
	       "The workloads are gpu-bench's. By default FGPU's six each run alone and beside "
	       "matrix-product, walsh and vector-add.\n\n"
	       "Example:\n"
	       "  pmubench-ctl gpu-isolate -i 100 --plot isolation.svg",
};

static int open_outputs(struct isolate_command *command)
{
	int err = gpu_open_output(&command->experiment, &command->output);

	if (!err)
		err = gpu_open_output(&command->experiment, &command->plot);
	if (!err && cli_same_file(command->output.path, command->plot.path))
		return error_input("%s is named for two outputs", command->plot.path);
	return err;
}

static int draw(struct output *plot, const struct bar_chart *chart)
{
	int err = output_begin(plot);

	if (err)
		return err;
	plot_svg_bars(plot->file, chart);
	err = output_flush(plot);
	return err ? err : output_close(plot);
}

int command_gpu_isolate(int argc, char **argv)
{
	struct isolate_command command = {};
	struct outcome outcome = {};
	int err;

	gpu_experiment_init(&command.experiment);
	/* Both colours are used, whichever the environment names. */
	command.experiment.options.colour = 0;
	cli_parse(&argp, argc, argv, &command, &command.output);
	err = open_outputs(&command);
	if (!err)
		err = gpu_isolate(&command.experiment, &outcome);
	progress_clear();
	if (!err)
		err = output_print(&command.output, &outcome.result);
	if (!err)
		err = output_close(&command.output);
	if (!err && command.plot.path)
		err = draw(&command.plot, &outcome.chart);
	if (!err && outcome.stopped)
		err = error_set(EINTR, "interrupted");
	outcome_free(&outcome);
	return cli_status(err);
}
