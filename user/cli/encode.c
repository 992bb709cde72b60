// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "base/error.h"
#include "catalog/catalog.h"
#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/event_options.h"

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct event_options *options = state->input;

	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = options;
	else if (key == ARGP_KEY_ARG)
		cli_require(event_options_add(options, 'e', arg));
	else if (key != ARGP_KEY_END)
		return ARGP_ERR_UNKNOWN;
	else if (!options->events.count)
		cli_require(
			error_input("name the events, as in 'pmubench-ctl encode cycles,r01c2'"));
	return 0;
}

static const struct argp_child children[] = { { .argp = &event_any_cpu_argp }, {} };

static const struct argp argp = {
	.parser = parse,
	.children = children,
	.args_doc = "EVENTS...",
	.doc = "Show how events are encoded, and on which counters they would count together. "
	       "It needs no PMU."
	       "\vExample:\n  pmubench-ctl encode --cpu-model GenuineIntel-6-8F-8 cycles,UOPS_ISSUED.ANY:u",
};

int command_encode(int argc, char **argv)
{
	struct event_options options = {};
	struct output output = {};
	struct result result = {};
	uint64_t counters;
	int err;

	cli_parse(&argp, argc, argv, &options, &output);
	counters = options.other_cpu ? 0 : event_host_counters();
	err = events_assign(&options.events, counters ?: event_cpu_counters(&options.cpu), NULL, 0);
	if (!err)
		catalog_describe(&options.cpu, &options.events, &options.metrics, &result);
	return cli_finish(err, &output, &result);
}
