// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "base/error.h"
#include "base/units.h"
#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/sampling_options.h"
#include "record/recorder.h"
#include "record/source.h"

enum {
	OPTION_SOURCE = CLI_LONG_OPTION,
	OPTION_ALL_OPS,
	OPTION_KERNEL,
	OPTION_ALLOCS,
};

static int parse_pid(const char *text, struct record_options *options)
{
	char *end;
	long pid = strtol(text, &end, 10);

	if (*end || pid <= 0 || pid > INT_MAX || options->pid)
		return error_input("--pid '%s': give the id of one process", text);
	options->pid = pid;
	return 0;
}

static int parse_duration(const char *text, uint64_t *ns)
{
	int err = units_parse_ns("--duration", text, ns);

	return err ?: *ns ? 0 : error_input("--duration '%s' is no time at all", text);
}

static int check_target(const struct record_options *options)
{
	if (options->pid && options->machine)
		return error_input("give --pid or --all, not both");
	if (options->allocs && (options->pid || (options->machine && !options->command)))
		return error_input(
			"--allocs cannot go with %s: the tracker is loaded as a program starts, so record has to start it",
			options->pid ? "--pid" : "--all alone");
	if (!options->command && !options->pid && !options->machine)
		return error_input(
			"no command to record: try 'pmubench-ctl record -- ./program', --pid or --all");
	return 0;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct record_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->sampling;
		return 0;
	case OPTION_SOURCE:
		cli_require(capture_parse_source(arg, &options->source));
		return 0;
	case OPTION_ALL_OPS:
		options->all_ops = true;
		return 0;
	case OPTION_KERNEL:
		options->kernel = true;
		return 0;
	case OPTION_ALLOCS:
		options->allocs = true;
		return 0;
	case 'p':
		cli_require(parse_pid(arg, options));
		return 0;
	case 'a':
		options->machine = true;
		return 0;
	case 'd':
		cli_require(parse_duration(arg, &options->duration_ns));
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
	case ARGP_KEY_END:
		cli_require(check_target(options));
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option option_list[] = {
	{ "pid", 'p', "PID", 0, "Record a process that is already running", 0 },
	{ "all", 'a', NULL, 0, "Record the whole machine", 0 },
	{ "duration", 'd', "TIME", 0, "Stop after TIME, and end the command", 0 },
	{ "allocs", OPTION_ALLOCS, NULL, 0,
	  "Log the command's allocations, so that reports can name heap objects", 0 },
	{ "source", OPTION_SOURCE, "SOURCE", 0,
	  "ibs, perf or faults (default: the first that is there)", 0 },
	{ "all-ops", OPTION_ALL_OPS, NULL, 0, "Keep ops that neither load nor store, too", 0 },
	{ "kernel", OPTION_KERNEL, NULL, 0, "Keep kernel-mode samples, too", 0 },
	{ "output", 'o', "FILE", 0,
	  "Record to FILE (default: " RECORDING_DEFAULT_PATH
	  "); %h is the host, %p the pid and %r the rank",
	  0 },
	{ "force", 'f', NULL, 0, "Replace FILE if it exists", 0 },
	{},
};

static const struct argp argp = {
	.options = option_list,
	.parser = parse,
	.args_doc = "-- COMMAND [ARG...]\n--pid PID\n--all",
	.doc = "Samples the memory accesses of a command with its threads and children, of a running "
	       "process, or of the whole machine: with AMD's IBS, Intel's PEBS, or else at each page "
	       "fault. perf can read the recording too."
	       "\vExamples:\n"
	       "  pmubench-ctl record --allocs -- ./program input.txt\n"
	       "  pmubench-ctl record --pid 1234 --duration 10s\n"
	       "  mpirun -n 4 pmubench-ctl record -o run.%r.data -- ./solver\n"
	       "  pmubench-ctl report",
	.children = (const struct argp_child[]){ { .argp = &sampling_argp }, {} },
};

int command_record(int argc, char **argv)
{
	struct record_options options = {};
	struct result result = {};
	struct target target = {};
	int err, status;
	json_t *note;
	size_t i;

	cli_parse(&argp, argc, argv, &options, NULL);
	err = recorder_run(&options, &target, &result);
	json_array_foreach(result.notes, i, note)
		output_message("%s", json_string_value(note));
	result_free(&result);
	/* Said at once: after a full disk, the command runs on to its end. */
	status = cli_status(err);
	target_close(&target);
	return status ?: cli_status(target_outcome(&target));
}
