// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <string.h>

#include "base/error.h"
#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/event_options.h"
#include "cli/sampling_options.h"
#include "module/enable.h"
#include "module/tables.h"

enum {
	OPTION_RDPMC = CLI_LONG_OPTION,
	OPTION_INTERVAL
};

struct request {
	struct module_config config;
	struct event_options events;
	bool rdpmc_for_all;
};

static int parse_cpus(const char *text, struct cpulist *cpus)
{
	int err = cpulist_parse(text, cpus);

	return err || cpulist_count(cpus) ? err : error_input("--cpus '%s' names no CPU", text);
}

static int complete(struct request *request)
{
	struct module_config *config = &request->config;
	const struct pmubench_sampling *sampling = &config->sampling;

	config->events = request->events.events;
	for (size_t i = 0; i < config->events.count; i++)
		if (config->events.events[i].kind != EVENT_HARDWARE)
			return error_input(
				"'%s' is a software event, and enable sets hardware counters: use 'pmubench-ctl stat'",
				config->events.events[i].name);
	if (!sampling->unit && (sampling->period || sampling->flags || sampling->min_latency))
		return error_input(
			"--period and the other sampling options need --ibs op or --ibs fetch");
	if (config->interval_ns && !config->events.count)
		return error_input(
			"--interval is the time between snapshots of --events, and needs them");
	config->hold_counters = !sampling->unit || config->events.count || request->rdpmc_for_all;
	if (!config->hold_counters && cpulist_count(&config->cpus))
		return error_input("--cpus chooses where --events count; IBS samples on every CPU");
	return 0;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &request->config.sampling;
		state->child_inputs[1] = &request->events;
		return 0;
	case 'C':
		cli_require(parse_cpus(arg, &request->config.cpus));
		return 0;
	case OPTION_RDPMC:
		if (strcasecmp(arg, "all"))
			cli_require(error_input("--rdpmc '%s': the only choice is 'all'", arg));
		request->rdpmc_for_all = true;
		return 0;
	case OPTION_INTERVAL:
		cli_require(cli_parse_interval(arg, &request->config.interval_ns));
		return 0;
	case ARGP_KEY_END:
		cli_require(complete(request));
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option options[] = {
	{ "cpus", 'C', "LIST", 0, "Count on these CPUs only, as in 0,2-3", 0 },
	{ "rdpmc", OPTION_RDPMC, "all", 0, "Let every process use rdpmc, until disable", 0 },
	{ "interval", OPTION_INTERVAL, "TIME", 0, "Between the snapshots in /dev/pmubench (1s)",
	  0 },
	{},
};

static const struct argp_child children[] = {
	{ &sampling_argp, 0, "What readers of /dev/pmubench sample:", 1 },
	{ &event_argp, 0, NULL, 0 },
	{},
};

static const struct argp argp = {
	.options = options,
	.parser = parse,
	.children = children,
	.doc = "Take the counters, pausing the NMI watchdog and locking perf out until disable. "
	       "With --ibs alone, both are left as they are. A second enable replaces the first."
	       "\vExample:\n  sudo pmubench-ctl enable --events cycles,instructions:u,r01c2",
};

int command_enable(int argc, char **argv)
{
	struct request request = {};
	struct module_status status;
	struct output output = {};
	struct result result = {};
	int err;

	cli_parse(&argp, argc, argv, &request, &output);
	err = output_open(&output);
	if (!err)
		err = module_enable(&request.config, request.rdpmc_for_all);
	if (!err)
		err = control_status(&status);
	if (!err)
		status_describe(&status, &result);
	return cli_finish(err, &output, &result);
}
