// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <limits.h>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/stat_options.h"

struct stat_command {
	struct stat_options options;
	char **argv;
	uint64_t pid;
};

static int check(struct stat_command *command)
{
	struct experiment *experiment = &command->options.experiment;

	if (!command->pid)
		return command->argv ?
			       0 :
			       error_input(
				       "no command to run: try 'pmubench-ctl stat -- ./program'");
	if (command->argv)
		return error_input("give --pid or a command, not both");
	if (!experiment->duration_ns)
		return error_input("--pid needs --duration, as in --duration 5s");
	if (command->options.launch_option)
		return error_input("--%s does not go with --pid", command->options.launch_option);
	experiment->runs = experiment->runs ?: 1;
	return 0;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct stat_command *command = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &command->options;
		return 0;
	case 'p':
		cli_require(units_parse_count("--pid", arg, &command->pid));
		if (!command->pid || command->pid > INT_MAX)
			cli_require(error_input("there is no process %s", arg));
		return 0;
	case ARGP_KEY_ARGS:
		command->argv = state->argv + state->next;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option option_list[] = {
	{ "pid", 'p', "PID", 0, "Count a running process for --duration, -n times (default: once)",
	  0 },
	{},
};

static const struct argp argp = {
	.options = option_list,
	.parser = parse,
	.args_doc = "-- COMMAND [ARG...]\n--pid PID --duration TIME",
	.doc = "Runs a command again and again, without a shell, and counts events from its exec to "
	       "its exit, threads and children included."
	       "\vExamples:\n"
	       "  pmubench-ctl stat -n 20 --warmup 2 -- gzip -c big.txt\n"
	       "  pmubench-ctl stat -g ipc --param l=1,6,9 -- gzip -{l} -c big.txt\n"
	       "  pmubench-ctl stat --format json -o baseline.json -- ./program",
	.children = (const struct argp_child[]){ { .argp = &stat_argp }, {} },
};

static int report(void *context)
{
	struct results *results = context;
	const struct experiment *experiment = results->experiment;

	results_add_statistics(results);
	for (size_t i = 0; i < experiment->trial_count && experiment->trials[i].runs; i++) {
		const struct trial *trial = &experiment->trials[i];
		json_t *title = trial->parameters ? results_heading(results, trial) : NULL;

		results_add_summary(results, trial, json_string_value(title));
		results_add_extras(results, trial);
		json_decref(title);
	}
	return STATUS_DONE;
}

static int run(struct stat_command *command)
{
	struct experiment *experiment = &command->options.experiment;
	struct measures *measures = &experiment->measures;
	int err = check(command) ?: stat_prepare(&command->options);

	if (!err && !measures->events.count)
		err = measures_add_defaults(measures);
	if (!err)
		err = measures_arrange(measures);
	if (err)
		return err;
	if (command->pid)
		return experiment_attach(experiment, (pid_t)command->pid);
	return experiment_of_command(experiment, command->argv) ?: experiment_run(experiment);
}

int command_stat(int argc, char **argv)
{
	static struct stat_command command;

	cli_parse(&argp, argc, argv, &command, &command.options.output);
	return stat_conclude(&command.options, run(&command), report, &command.options.results);
}
