// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "base/error.h"
#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/sampling_options.h"
#include "record/recorder.h"

enum {
	OPTION_SOURCE = CLI_LONG_OPTION,
	OPTION_ALL_OPS,
	OPTION_KERNEL
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct record_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->sampling;
		return 0;
	case OPTION_SOURCE:
		cli_require(recorder_parse_source(arg, &options->source));
		return 0;
	case OPTION_ALL_OPS:
		options->all_ops = true;
		return 0;
	case OPTION_KERNEL:
		options->kernel = true;
		return 0;
	case 'o':
		options->path = arg;
		return 0;
	case 'f':
		options->force = true;
		return 0;
	case ARGP_KEY_ARGS:
		options->command = state->argv + state->next;
		return 0;
	case ARGP_KEY_NO_ARGS:
		cli_require(error_input(
			"no command to record: try 'pmubench-ctl record -- ./program'"));
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option option_list[] = {
	{ "source", OPTION_SOURCE, "SOURCE", 0, "ibs or faults (default: the first that is there)",
	  0 },
	{ "all-ops", OPTION_ALL_OPS, NULL, 0, "Keep ops that neither load nor store, too", 0 },
	{ "kernel", OPTION_KERNEL, NULL, 0, "Keep kernel-mode samples, too", 0 },
	{ "output", 'o', "FILE", 0, "Record to FILE (default: " RECORDING_DEFAULT_PATH ")", 0 },
	{ "force", 'f', NULL, 0, "Replace FILE if it exists", 0 },
	{},
};

static const struct argp argp = {
	.options = option_list,
	.parser = parse,
	.args_doc = "-- COMMAND [ARG...]",
	.doc = "Samples the memory accesses of a command, its threads and its children: with AMD's IBS "
	       "if the module is loaded, or else at each page fault. perf can read the recording too."
	       "\vExample:\n"
	       "  pmubench-ctl record -- ./program input.txt\n"
	       "  pmubench-ctl report threads",
	.children = (const struct argp_child[]){ { .argp = &sampling_argp }, {} },
};

int command_record(int argc, char **argv)
{
	struct record_options options = { .path = RECORDING_DEFAULT_PATH };
	struct result result = {};
	struct child child;
	int err, status;
	json_t *note;
	size_t i;

	cli_parse(&argp, argc, argv, &options, NULL);
	cli_require(child_hold(&child, options.command));
	err = recorder_run(&options, &child, &result);
	json_array_foreach(result.notes, i, note)
		output_message("%s", json_string_value(note));
	result_free(&result);
	/* Said at once: after a full disk, the command runs on to its end. */
	status = cli_status(err);
	child_close(&child);
	return status ?: cli_status(child_outcome(&child));
}
