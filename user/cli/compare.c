// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "base/array.h"
#include "cli/commands.h"
#include "cli/stat_options.h"
#include "runner/baseline.h"
#include "runner/gate.h"

enum {
	OPTION_BASELINE = CLI_LONG_OPTION,
	OPTION_FAIL_IF
};

struct compare_command {
	struct stat_options options;
	char **lines;
	size_t line_count;
	const char *baseline_path;
	struct baseline baseline;
	struct gate *gates;
	size_t gate_count;
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct compare_command *command = state->input;
	struct gate gate;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &command->options;
		return 0;
	case OPTION_BASELINE:
		command->baseline_path = arg;
		return 0;
	case OPTION_FAIL_IF:
		cli_require(gate_parse(arg, &gate));
		cli_require(array_append(command->gates, command->gate_count, gate));
		return 0;
	case ARGP_KEY_ARG:
		cli_require(array_append(command->lines, command->line_count, arg));
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option option_list[] = {
	{ "baseline", OPTION_BASELINE, "FILE", 0, "Compare with the JSON that stat saved", 0 },
	{ "fail-if", OPTION_FAIL_IF, "GATE", 0,
	  "Exit with 3 if the whole interval is past a limit: 'time>5%', 'ipc<-2%'", 0 },
	{},
};

static const struct argp argp = {
	.options = option_list,
	.parser = parse,
	.args_doc = "'COMMAND' 'COMMAND'...\n--baseline FILE 'COMMAND'...",
	.doc = "Runs commands by turns, in random order and without a shell, and gives each one's "
	       "change against the first. The intervals all hold together 95% of the time."
	       "\vExamples:\n"
	       "  pmubench-ctl compare -n 30 'gzip -1 -c big.txt' 'gzip -9 -c big.txt'\n"
	       "  pmubench-ctl compare --baseline old.json --fail-if 'instructions>2%' ./new",
	.children = (const struct argp_child[]){ { .argp = &stat_argp }, {} },
};

static int choose_measures(struct compare_command *command)
{
	struct measures *measures = &command->options.experiment.measures;
	int err = 0;

	if (!measures->events.count)
		err = command->baseline_path ? baseline_choose(&command->baseline, measures) :
					       measures_add_defaults(measures);
	for (size_t i = 0; !err && i < command->gate_count; i++)
		err = gate_require(&command->gates[i], measures);
	return err ?: measures_arrange(measures);
}

static int read_input(struct compare_command *command)
{
	struct experiment *experiment = &command->options.experiment;
	const char *path = command->baseline_path;
	int err = 0;

	if (command->line_count)
		err = experiment_of_lines(experiment, command->lines, command->line_count);
	if (err)
		return err;
	if (experiment->trial_count < (path ? 1 : 2))
		return error_input(
			"compare takes two commands, each in quotes, or one and --baseline");
	if (!path)
		return 0;
	experiment->baseline = &command->baseline.trial;
	return stat_protect(&command->options, path) ?: baseline_load(&command->baseline, path);
}

static int run(struct compare_command *command)
{
	struct experiment *experiment = &command->options.experiment;
	int err = read_input(command)			  ?:
			  stat_prepare(&command->options) ?:
							    choose_measures(command);

	if (!err && experiment->baseline)
		err = baseline_match(&command->baseline, &experiment->measures);
	for (size_t i = 0; !err && i < command->gate_count; i++)
		err = gate_bind(&command->gates[i], experiment);
	return err ?: experiment_run(experiment);
}

static int report(void *context)
{
	struct compare_command *command = context;
	struct results *results = &command->options.results;
	int tripped;

	if (results->experiment->baseline)
		baseline_describe(&command->baseline, results->experiment, &results->result);
	results_add_comparison(results);
	tripped = gates_judge(command->gates, command->gate_count, results->experiment,
			      &results->result);
	return tripped > 0 ? STATUS_GATE : tripped;
}

int command_compare(int argc, char **argv)
{
	static struct compare_command command;
	int status;

	cli_parse(&argp, argc, argv, &command, &command.options.output);
	status = stat_conclude(&command.options, run(&command), report, &command);
	baseline_free(&command.baseline);
	free(command.gates);
	free(command.lines);
	return status;
}
