// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "catalog/catalog.h"
#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/event_options.h"

struct request {
	struct event_options events;
	const char *pattern;
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;

	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &request->events;
	else if (key == ARGP_KEY_ARG && !request->pattern)
		request->pattern = arg;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_child children[] = { { .argp = &event_cpu_argp }, {} };

static const struct argp argp = {
	.parser = parse,
	.children = children,
	.args_doc = "[PATTERN]",
	.doc = "List the events whose names hold PATTERN, in any letter case, or match its wildcards. "
	       "It needs no PMU."
	       "\vExample:\n  pmubench-ctl list tlb --cpu-model AuthenticAMD-25-11-1",
};

int command_list(int argc, char **argv)
{
	struct request request = {};
	struct output output = {};
	struct result result = {};

	cli_parse(&argp, argc, argv, &request, &output);
	return cli_finish(catalog_list(&request.events.cpu, request.pattern ?: "", &result),
			  &output, &result);
}
