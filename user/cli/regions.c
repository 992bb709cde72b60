// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"
#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/event_options.h"
#include "regions/session.h"
#include "runner/child.h"

enum {
	OPTION_SOURCE = CLI_LONG_OPTION,
	OPTION_PER_THREAD
};

struct request {
	struct event_options events;
	struct region_session session;
	char **command;
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &request->events;
		return 0;
	case OPTION_SOURCE:
		cli_require(source_parse(arg, &request->session.wanted));
		return 0;
	case OPTION_PER_THREAD:
		request->session.per_thread = true;
		return 0;
	case ARGP_KEY_ARGS:
		request->command = state->argv + state->next;
		return 0;
	case ARGP_KEY_NO_ARGS:
		cli_require(
			error_input("no command to run: try 'pmubench-ctl regions -- ./program'"));
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option options[] = {
	{ "per-thread", OPTION_PER_THREAD, NULL, 0, "Show each thread's share of a region, too",
	  0 },
	{ "source", OPTION_SOURCE, "SOURCE", 0,
	  "module or perf (default: the module if it holds the counters)", 0 },
	{},
};

static const struct argp argp = {
	.options = options,
	.parser = parse,
	.args_doc = "-- COMMAND [ARG...]",
	.doc = "Runs a program that has PMUBENCH_BEGIN(\"name\") and PMUBENCH_END(\"name\") in it. "
	       "Prints each region's calls and counts, and how its slowest 1% of calls differ from "
	       "the median call."
	       "\vExample:\n"
	       "  cc -O2 program.c -o program $(pkg-config --cflags --libs pmubench)\n"
	       "  pmubench-ctl regions -e cycles,instructions,cache-misses -- ./program",
	.children = (const struct argp_child[]){ { .argp = &event_metric_argp }, {} },
};

/* CSV and JSON have standard output to themselves. */
static int hold(struct child *child, char **command, const struct output *output)
{
	bool divert = output->format != OUTPUT_TABLE && !output->path;
	int saved = divert ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : -1, err;

	if (saved >= 0)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	err = child_hold(child, command);
	if (saved >= 0) {
		dup2(saved, STDOUT_FILENO);
		close(saved);
	}
	return err;
}

int command_regions(int argc, char **argv)
{
	static struct request request;
	struct region_session *session = &request.session;
	struct result result = {};
	struct output output = {};
	struct child child;
	int err, status;

	cli_parse(&argp, argc, argv, &request, &output);
	session->events = &request.events.events;
	session->metrics = &request.events.metrics;
	cli_require(region_session_open(session));
	cli_require(output_open(&output));

	err = hold(&child, request.command, &output);
	if (!err) {
		err = child_release(&child);
		child_close(&child);
	}
	status = cli_finish(err ?: region_session_report(session, &result), &output, &result);
	if (err)
		return status;
	status = cli_status(region_session_outcome(session)) ?: status;
	return cli_status(child_outcome(&child)) ?: status;
}
