// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <signal.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/units.h"
#include "cli/cli.h"
#include "cli/commands.h"
#include "module/tables.h"

enum {
	OPTION_INTERVAL = CLI_LONG_OPTION,
	OPTION_PER_CPU
};

struct request {
	uint64_t interval_ns, count;
	bool per_cpu;
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;

	switch (key) {
	case OPTION_INTERVAL:
		cli_require(cli_parse_interval(arg, &request->interval_ns));
		return 0;
	case 'n':
		cli_require(units_parse_count("--count", arg, &request->count));
		if (!request->count)
			cli_require(error_input("--count '%s' is too small", arg));
		return 0;
	case OPTION_PER_CPU:
		request->per_cpu = true;
		return 0;
	case ARGP_KEY_END:
		if (request->count && !request->interval_ns)
			cli_require(error_input(
				"--count is a number of intervals, and needs --interval"));
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option options[] = {
	{ "interval", OPTION_INTERVAL, "TIME", 0, "Print each interval's counts, until Ctrl-C", 0 },
	{ "count", 'n', "N", 0, "Stop after N intervals", 0 },
	{ "per-cpu", OPTION_PER_CPU, NULL, 0, "One row for each CPU and event", 0 },
	{},
};

static const struct argp argp = {
	.options = options,
	.parser = parse,
	.doc = "Print the totals of the enabled events since enable."
	       "\vExample:\n  sudo pmubench-ctl read --interval 500ms --per-cpu --format csv",
};

/* False on Ctrl-C, which is held back while a result is being printed. */
static bool wait_until(uint64_t deadline)
{
	uint64_t now = monotonic_ns();
	struct timespec left = timespec_from_ns(deadline > now ? deadline - now : 0);
	sigset_t interrupt;

	sigemptyset(&interrupt);
	sigaddset(&interrupt, SIGINT);
	sigprocmask(SIG_BLOCK, &interrupt, NULL);
	return sigtimedwait(&interrupt, NULL, &left) != SIGINT;
}

static int print_totals(const struct request *request, const struct module_status *status,
			const struct module_totals *before, const struct module_totals *now,
			struct output *output)
{
	struct result result = {};
	int err;

	totals_describe(status, before, now, request->per_cpu, &result);
	err = output_print(output, &result);
	result_free(&result);
	return err;
}

/* Returns the exit status. */
static int follow(const struct request *request, const struct module_status *status,
		  struct module_totals *last, struct output *output)
{
	uint64_t deadline = monotonic_ns();
	int err = 0;

	for (uint64_t done = 0; !err && (!request->count || done < request->count); done++) {
		struct module_totals now;

		deadline += request->interval_ns;
		if (!wait_until(deadline))
			return STATUS_INTERRUPTED;
		err = totals_read(status, &now);
		if (!err)
			err = print_totals(request, status, last, &now, output);
		free(last->cpus);
		*last = now;
	}
	return cli_status(err);
}

int command_read(int argc, char **argv)
{
	struct module_status status;
	struct module_totals totals;
	struct request request = {};
	struct output output = {};
	int exit_status;

	cli_parse(&argp, argc, argv, &request, &output);
	cli_require(control_status(&status));
	cli_require(totals_read(&status, &totals));

	if (request.interval_ns)
		exit_status = follow(&request, &status, &totals, &output);
	else
		exit_status = cli_status(print_totals(&request, &status, NULL, &totals, &output));
	free(totals.cpus);
	cli_require(output_close(&output));
	return exit_status;
}
