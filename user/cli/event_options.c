// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "base/error.h"
#include "catalog/catalog.h"
#include "cli/cli.h"
#include "cli/event_options.h"

enum {
	OPTION_METRIC = CLI_LONG_OPTION,
	OPTION_TABLE,
	OPTION_CPU
};

int event_options_add(struct event_options *options, int key, const char *text)
{
	if (options->request_count == ARRAY_SIZE(options->requests))
		return error_input("there are more than %d events", EVENT_LIST_MAX);
	options->requests[options->request_count++] = (struct event_request){ key, text };
	return 0;
}

static int carry_out(struct event_options *options, const struct event_request *request)
{
	struct event_cpu *cpu = &options->cpu;

	switch (request->key) {
	case OPTION_CPU:
		options->other_cpu = true;
		return event_cpu_parse(request->text, cpu);
	case OPTION_TABLE:
		return catalog_load(cpu, request->text);
	case 'e':
		return events_parse(cpu, request->text, &options->events);
	case 'g':
		return groups_parse(cpu, request->text, &options->events, &options->metrics);
	default:
		return metrics_parse(cpu, request->text, &options->events, &options->metrics);
	}
}

/* Each kind of option builds on those before it. */
static void complete(struct event_options *options)
{
	static const int order[] = { OPTION_CPU, OPTION_TABLE, 'e', 'g', OPTION_METRIC };

	options->cpu = event_cpu_host();
	for (size_t step = 0; step < ARRAY_SIZE(order); step++)
		for (size_t i = 0; i < options->request_count; i++)
			if (options->requests[i].key == order[step])
				cli_require(carry_out(options, &options->requests[i]));
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	if (key == 'e' || key == 'g' || (key >= OPTION_METRIC && key <= OPTION_CPU))
		cli_require(event_options_add(state->input, key, arg));
	else if (key == ARGP_KEY_END)
		complete(state->input);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

/* clang-format off */
#define EVENTS \
	{ "events", 'e', "EVENTS", 0, "Names that 'list' shows, raw codes, or @FILE", 0 }, \
	{ "event", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0 }, \
	{ "group", 'g', "GROUPS", 0, "Any of " GROUP_NAMES, 0 }
#define TABLE { "event-table", OPTION_TABLE, "PATH", 0, "More names, from a vendor's JSON files", 0 }
#define METRIC { "metric", OPTION_METRIC, "NAME=EXPR", 0, "Also work out, say, cpi=cycles/instructions", 0 }
#define CPU { "cpu-model", OPTION_CPU, "ID", 0, "For another CPU, as in GenuineIntel-6-97-2/atom", 0 }
#define ARGP(...) { .options = (const struct argp_option[]){ __VA_ARGS__, {} }, .parser = parse }
/* clang-format on */

const struct argp event_argp = ARGP(EVENTS, TABLE);
const struct argp event_metric_argp = ARGP(EVENTS, TABLE, METRIC);
const struct argp event_any_cpu_argp = ARGP(EVENTS, TABLE, METRIC, CPU);
const struct argp event_cpu_argp = ARGP(TABLE, CPU);
