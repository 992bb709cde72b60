// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "base/error.h"
#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/report_options.h"
#include "place/place.h"
#include "record/name.h"

enum {
	OPTION_APPLY = CLI_LONG_OPTION,
	OPTION_PID,
	OPTION_PROGRAM
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct place_options *options = state->input;

	if (key == OPTION_APPLY)
		options->apply = true;
	else if (key == OPTION_PID || key == OPTION_PROGRAM)
		cli_require(filter_set(&options->stream.filter,
				       key == OPTION_PID ? "pid" : "program", arg));
	else if (key == ARGP_KEY_ARG && state->arg_num)
		cli_require(error_input("place takes one recording, and '%s' is a second", arg));
	else if (key == ARGP_KEY_ARG)
		*options->stream.paths = arg;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option option_list[] = {
	{ "apply", OPTION_APPLY, NULL, 0, "Pin the threads and move the pages", 0 },
	{ "pid", OPTION_PID, "PID", 0, "Only this process", 0 },
	{ "program", OPTION_PROGRAM, "NAME", 0, "Only the processes of this program", 0 },
	{},
};

static const struct argp argp = {
	.options = option_list,
	.parser = parse,
	.args_doc = "[FILE]",
	.doc = "Plans how to bring a running process's threads and pages onto the same NUMA nodes, "
	       "from a recording of it (default: " RECORDING_DEFAULT_PATH "). Changes nothing "
	       "without --apply."
	       "\vExample:\n"
	       "  pmubench-ctl record --pid 1234 --duration 10s\n"
	       "  pmubench-ctl place\n"
	       "  pmubench-ctl place --apply",
};

int command_place(int argc, char **argv)
{
	struct place_options options = {
		.stream = { .paths = (char *[]){ RECORDING_DEFAULT_PATH }, .path_count = 1 },
	};
	struct output output = {};
	struct result result = {};
	int err;

	cli_parse(&argp, argc, argv, &options, &output);
	err = report_check_output(&output) ?: output_open(&output);
	err = err ?: place_run(&options, &result);
	filter_free(&options.stream.filter);
	return cli_finish(err, &output, &result);
}
