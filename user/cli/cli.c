// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/units.h"
#include "cli/cli.h"
#include "pmubench_uapi.h"

enum {
	OPTION_FORMAT = CLI_LONG_OPTION
};

struct inputs {
	void *command;
	struct output *output;
};

static error_t parse_output(int key, char *arg, struct argp_state *state)
{
	struct output *output = state->input;

	if (key == OPTION_FORMAT)
		cli_require(output_parse_format(arg, &output->format));
	else if (key == 'o')
		output->path = arg;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option output_options[] = {
	{ "format", OPTION_FORMAT, "FORMAT", 0, "table (the default), csv, json or markdown", 0 },
	{ "output", 'o', "FILE", 0, "Write the result to FILE", 0 },
	{},
};

static const struct argp output_argp = { .options = output_options, .parser = parse_output };

static error_t share_inputs(int key, char *arg UNUSED, struct argp_state *state)
{
	const struct inputs *inputs = state->input;

	if (key != ARGP_KEY_INIT)
		return ARGP_ERR_UNKNOWN;
	state->child_inputs[0] = inputs->command;
	if (inputs->output)
		state->child_inputs[1] = inputs->output;
	return 0;
}

void cli_parse(const struct argp *argp, int argc, char **argv, void *input, struct output *output)
{
	const struct argp_child children[] = {
		{ .argp = argp },
		{ .argp = output ? &output_argp : NULL },
		{},
	};
	const struct argp whole = { .parser = share_inputs, .children = children };
	struct inputs inputs = { input, output };

	argp_err_exit_status = STATUS_USAGE;
	/* In order, so that a parser can take everything from a measured command's name on. */
	if (argp_parse(&whole, argc, argv, ARGP_IN_ORDER, NULL, &inputs))
		cli_require(error_nomem());
}

void cli_require(int err)
{
	if (err < 0)
		exit(cli_status(err));
}

int cli_parse_interval(const char *text, uint64_t *ns)
{
	int err = units_parse_ns("--interval", text, ns);

	if (!err && (*ns < PMUBENCH_MIN_INTERVAL_NS || *ns > PMUBENCH_MAX_INTERVAL_NS))
		err = error_input("--interval '%s' is not between 1 ms and 24 h", text);
	return err;
}

bool cli_same_file(const char *a, const char *b)
{
	struct stat x, y;

	if (!a || !b)
		return false;
	if (stat(a, &x) || stat(b, &y))
		return !strcmp(a, b);
	return S_ISREG(x.st_mode) && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

static _Atomic uint64_t interrupted_at;

/* timeout(1) sends its signal twice at once, and that is one request. */
static void interrupt(int number)
{
	if (!interrupted_at) {
		interrupted_at = monotonic_ns();
	} else if (monotonic_ns() - interrupted_at > NSEC_PER_SEC / 10) {
		signal(number, SIG_DFL);
		raise(number);
	}
}

void cli_catch_interrupt(void)
{
	const struct sigaction action = { .sa_handler = interrupt, .sa_flags = SA_RESTART };

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
}

bool cli_interrupted(void)
{
	return interrupted_at;
}

int cli_status(int err)
{
	if (err >= 0)
		return STATUS_DONE;
	output_message("%s", error_message());
	if (err == -EINTR)
		return STATUS_INTERRUPTED;
	return error_is_input() ? STATUS_USAGE : STATUS_FAILED;
}

int cli_finish(int err, struct output *output, struct result *result)
{
	int status = cli_status(err < 0 ? err : output_print(output, result));
	int closed = cli_status(output_close(output));

	result_free(result);
	return status ? status : closed;
}
