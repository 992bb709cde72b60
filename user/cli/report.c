// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/report.h"
#include "base/array.h"
#include "cli/cli.h"
#include "cli/commands.h"
#include "record/recorder.h"

enum {
	OPTION_VIRT = CLI_LONG_OPTION,
	OPTION_ALL
};

/* The first word is a view if it names one, and else a file. */
static int add_word(struct report_options *options, char *word)
{
	const char *guess;

	if (!options->view && !options->path_count) {
		options->view = report_find_view(word, &guess);
		if (options->view)
			return 0;
		if (access(word, F_OK) && errno == ENOENT && !strpbrk(word, "./"))
			return guess ? error_input("no view or file '%s': did you mean '%s'?", word,
						   guess) :
				       error_input(
					       "no view or file '%s': see 'pmubench-ctl report --help'",
					       word);
	}
	return array_append(options->paths, options->path_count, word);
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct report_options *options = state->input;

	if (key == OPTION_VIRT)
		cli_require(report_parse_range("--virt", arg, &options->virtual));
	else if (key == OPTION_ALL)
		options->all = true;
	else if (key == ARGP_KEY_ARG)
		cli_require(add_word(options, arg));
	else if (key == ARGP_KEY_END && !options->path_count)
		cli_require(add_word(options, RECORDING_DEFAULT_PATH));
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option option_list[] = {
	{ "virt", OPTION_VIRT, "A-B", 0, "Only data addresses from A up to B", 0 },
	{ "all", OPTION_ALL, NULL, 0, "Show every thread's matrix, and every CPU", 0 },
	{},
};

static const struct argp argp = {
	.options = option_list,
	.parser = parse,
	.args_doc = "[VIEW] [FILE...]",
	.doc = "Reports on recordings of pmubench or perf (default: " RECORDING_DEFAULT_PATH ")."
	       "\vViews:\n"
	       "  threads   each thread's CPUs, and the memory nodes that it used from them\n\n"
	       "Example:\n"
	       "  pmubench-ctl report threads --virt 0x7f3a40000000-0x7f3a50000000",
};

/* To record, -o names the recording: the same habit here must not destroy it. */
static int check_output(const struct output *output, const struct report_options *options)
{
	struct stat written, read;

	if (!output->path || stat(output->path, &written))
		return 0;
	for (size_t i = 0; i < options->path_count; i++)
		if (!stat(options->paths[i], &read) && read.st_dev == written.st_dev &&
		    read.st_ino == written.st_ino)
			return error_input("-o %s would overwrite the recording", output->path);
	return 0;
}

int command_report(int argc, char **argv)
{
	struct report_options options = {};
	struct output output = {};
	struct result result = {};
	int err;

	cli_parse(&argp, argc, argv, &options, &output);
	err = check_output(&output, &options) ?: report_run(&options, &result);
	free(options.paths);
	return cli_finish(err, &output, &result);
}
