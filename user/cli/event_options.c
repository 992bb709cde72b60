// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "base/error.h"
#include "cli/cli.h"
#include "cli/event_options.h"

enum {
	OPTION_METRIC = CLI_LONG_OPTION
};

static int remember(struct event_options *options, int key, const char *text)
{
	if (options->request_count == ARRAY_SIZE(options->requests))
		return error_input("there are more than %d events", EVENT_LIST_MAX);
	options->requests[options->request_count++] = (struct event_request){ key, text };
	return 0;
}

static int carry_out(struct event_options *options, const struct event_request *request)
{
	if (request->key == 'e')
		return events_parse(&options->cpu, request->text, &options->events);
	if (request->key == 'g')
		return groups_parse(&options->cpu, request->text, &options->events,
				    &options->metrics);
	return metrics_parse(&options->cpu, request->text, &options->events, &options->metrics);
}

/* Formulas come last, since they use the names that events were given. */
static void complete(struct event_options *options)
{
	static const int order[] = { 'e', 'g', OPTION_METRIC };

	options->cpu = event_cpu_host();
	for (size_t step = 0; step < ARRAY_SIZE(order); step++)
		for (size_t i = 0; i < options->request_count; i++)
			if (options->requests[i].key == order[step])
				cli_require(carry_out(options, &options->requests[i]));
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	if (key == 'e' || key == 'g' || key == OPTION_METRIC)
		cli_require(remember(state->input, key, arg));
	else if (key == ARGP_KEY_END)
		complete(state->input);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option options[] = {
	{ "metric", OPTION_METRIC, "NAME=EXPR", 0, "Also work out, say, ipc=instructions/cycles",
	  0 },
	{ "events", 'e', "EVENTS", 0, "Names that 'list' shows, raw codes, or @FILE", 0 },
	{ "event", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0 },
	{ "group", 'g', "GROUPS", 0, "ipc, branch, cache, tlb, numa or topdown", 0 },
	{},
};

const struct argp event_metric_argp = { .options = options, .parser = parse };
const struct argp event_argp = { .options = options + 1, .parser = parse };
