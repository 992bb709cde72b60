// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <string.h>

#include "base/error.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/gpu_options.h"
#include "output/progress.h"

enum {
	OPTION_COLOURS = CLI_LONG_OPTION,
	OPTION_COLOURING,
	OPTION_FOREVER,
	OPTION_FORMAT,
};

struct bench_command {
	struct experiment experiment;
	struct output output;
	bool fgpu, has_colours;
};

static const struct argp_option options[] = {
	{ "colour", 'c', "COLOUR", 0,
	  "Run in this colour, from 0 (default: $FGPU_COLOR_ENV, or the whole card)", 0 },
	{ "color", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0 },
	{ "kernels-only", 'k', NULL, 0, "Make no copies to or from the host", 0 },
	{ "colours", OPTION_COLOURS, "N", 0,
	  "Divide the card in N, from 2 to 8; --beside fills all the others", 0 },
	{ "colors", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0 },
	{ "colouring", OPTION_COLOURING, "KIND", 0,
	  "none, compute, memory or control (default: memory for 2 colours, compute for more)", 0 },
	{ "coloring", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0 },
	{ "forever", OPTION_FOREVER, NULL, 0, "Run until Ctrl-C or SIGTERM, then report", 0 },
	{ "format", OPTION_FORMAT, "FORMAT", 0, "table (the default), csv, json or fgpu", 0 },
	{ "output", 'o', "FILE", 0, "Write the result to FILE", 0 },
	{},
};

static int parse_colours(struct bench_command *command, const char *text)
{
	uint64_t count;
	int err = units_parse_count("--colours", text, &count);

	if (err)
		return err;
	if (count < 2 || count > PMUBENCH_GPU_MAX_COLOURS)
		return error_input("--colours '%s' is not from 2 to %d", text,
				   PMUBENCH_GPU_MAX_COLOURS);
	command->experiment.options.colours = count;
	command->has_colours = true;
	return 0;
}

static int parse_colouring(const char *text, enum pmubench_gpu_colouring *colouring)
{
	for (*colouring = 0; *colouring < GPU_COLOURINGS; ++*colouring)
		if (!strcasecmp(text, gpu_colouring_names[*colouring]))
			return 0;
	return error_input("--colouring '%s' is not none, compute, memory or control", text);
}

static int parse_format(struct bench_command *command, const char *text)
{
	command->fgpu = !strcasecmp(text, "fgpu");
	if (output_parse_format(command->fgpu ? "table" : text, &command->output.format))
		return error_input("--format '%s' is not table, csv, json or fgpu", text);
	return 0;
}

static int check_choices(struct bench_command *command)
{
	struct experiment *experiment = &command->experiment;
	unsigned int others = experiment->beside.count;

	if (experiment->workloads.count != 1)
		return error_input("name one workload: see 'pmubench-ctl gpu-bench --help'");
	if (others >=
	    (command->has_colours ? experiment->options.colours : PMUBENCH_GPU_MAX_COLOURS))
		return error_input("there are too few colours for the workload and %u interferers",
				   others);
	if (others && !command->has_colours)
		experiment->options.colours = others + 1;
	return 0;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct bench_command *command = state->input;
	struct experiment *experiment = &command->experiment;

	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = experiment;
	else if (key == 'c' || key == 'k')
		cli_require(pmubench_gpu_option(&experiment->options, key, arg));
	else if (key == OPTION_COLOURS)
		cli_require(parse_colours(command, arg));
	else if (key == OPTION_COLOURING)
		cli_require(parse_colouring(arg, &experiment->options.colouring));
	else if (key == OPTION_FOREVER)
		experiment->forever = true;
	else if (key == OPTION_FORMAT)
		cli_require(parse_format(command, arg));
	else if (key == 'o')
		command->output.path = arg;
	else if (key == ARGP_KEY_END)
		cli_require(check_choices(command));
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_child children[] = { { .argp = &gpu_argp }, {} };

static const struct argp argp = {
	.options = options,
	.parser = parse,
	.children = children,
	.args_doc = "WORKLOAD",
	.doc = "Time a workload on a GPU, or on a share of its SMs and memory.\v"
	       "WORKLOAD is vector-add, scalar-product, matrix-product, bitonic-sort, walsh, flux or "
	       "copy; FGPU's VA, SP, MM, SN, FWT or CFD; or your own PTX or cubin, as FILE or FILE:KERNEL.\n\n"
	       "Example:\n"
	       "  pmubench-ctl gpu-bench walsh -k --colours 2 --beside vector-add",
};

/* The configuration as it is on screen, with FGPU's lines in place of the table. */
static int print_fgpu(struct output *output, struct outcome *outcome)
{
	struct result configuration = outcome->result;
	int err;

	configuration.tables = NULL;
	err = output_print(output, &configuration);
	if (!err)
		err = pmubench_gpu_stats_print(&outcome->overall, "Overall Stats", output->file);
	if (!err)
		err = pmubench_gpu_stats_print(&outcome->kernel, "Kernel Stats", output->file);
	return err ? err : output_flush(output);
}

int command_gpu_bench(int argc, char **argv)
{
	struct bench_command command = {};
	struct outcome outcome = {};
	int err;

	gpu_experiment_init(&command.experiment);
	cli_parse(&argp, argc, argv, &command, NULL);
	err = gpu_open_output(&command.experiment, &command.output);
	if (!err)
		err = gpu_bench(&command.experiment, &outcome);
	progress_clear();
	if (!err)
		err = command.fgpu ? print_fgpu(&command.output, &outcome) :
				     output_print(&command.output, &outcome.result);
	if (!err)
		err = output_close(&command.output);
	if (!err && outcome.stopped && !command.experiment.forever)
		err = error_set(EINTR, "interrupted");
	outcome_free(&outcome);
	return cli_status(err);
}
