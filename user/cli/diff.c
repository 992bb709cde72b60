// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "base/array.h"
#include "cli/commands.h"
#include "cli/report_options.h"

#define SCREEN_ROWS 10

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct report_options *options = state->input;
	struct stream_options *stream = &options->stream;

	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = options;
	else if (key == ARGP_KEY_ARG)
		cli_require(array_append(stream->paths, stream->path_count, arg));
	else if (key == ARGP_KEY_END && stream->path_count != 2)
		cli_require(error_input("diff takes two recordings: before and after"));
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_child children[] = { { .argp = &report_argp }, {} };

static const struct argp argp = {
	.parser = parse,
	.children = children,
	.args_doc = "BEFORE AFTER",
	.doc = "Compares two recordings by allocation site and by function. Both should hold the "
	       "same work, sampled alike."
	       "\vExample:\n"
	       "  pmubench-ctl diff slow.data fixed.data",
};

int command_diff(int argc, char **argv)
{
	struct report_options options = {};
	struct output output = {};
	struct result result = {};
	int err;

	cli_parse(&argp, argc, argv, &options, &output);
	err = report_options_settle(&options, &output, SCREEN_ROWS) ?:
								      report_diff(&options, &result);
	report_options_free(&options);
	return cli_finish(err, &output, &result);
}
