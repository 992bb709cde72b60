// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/units.h"
#include "cli/report_options.h"

enum {
	OPTION_TOP = CLI_LONG_OPTION,
	OPTION_ALL,
	OPTION_SKIP_FRAMES,
	OPTION_SYMFS,
	OPTION_KALLSYMS,
	FIRST_FILTER
};

#define FILTER(name, argument, doc)                                   \
	{                                                             \
		name, FIRST_FILTER + __COUNTER__, argument, 0, doc, 0 \
	}

static const struct argp_option option_list[] = {
	{ "top", OPTION_TOP, "N", 0, "Show N rows of each table", 0 },
	{ "all", OPTION_ALL, NULL, 0, "Show every row, thread and CPU", 0 },
	{ "skip-frames", OPTION_SKIP_FRAMES, "PATTERN", 0,
	  "Look past these functions, files or libraries for the allocation site", 0 },
	{ "symfs", OPTION_SYMFS, "FOLDER", 0, "Find the recorded machine's binaries here", 0 },
	{ "kallsyms", OPTION_KALLSYMS, "FILE", 0, "A copy of its /proc/kallsyms", 0 },
	{ .doc = "Filters; a sample must pass each kind that is given:", .group = 1 },
	FILTER("program", "PATTERN", "The name of the process or thread"),
	FILTER("pid", "LIST", "Processes, as 120,124"),
	FILTER("tid", "LIST", "Threads"),
	FILTER("cpu", "LIST", "CPUs, as 0,2-3"),
	FILTER("cpu-node", "LIST", "The CPU's node"),
	FILTER("node", "LIST", "The memory's node"),
	FILTER("user", NULL, "User mode"),
	FILTER("kernel", NULL, "Kernel mode"),
	FILTER("local", NULL, "The page is on the CPU's node"),
	FILTER("remote", NULL, "The page is on another node"),
	FILTER("data-source", "LIST", "cache, dram, or names from 'report sources'"),
	FILTER("loads", NULL, "Accesses that load"),
	FILTER("stores", NULL, "Accesses that store"),
	FILTER("min-latency", "CYCLES", "At least this latency"),
	FILTER("function", "PATTERN", "The function that made the access"),
	FILTER("site", "PATTERN", "The object's site, its function or its FILE:LINE"),
	FILTER("virt", "A-B", "Data addresses from A up to B"),
	FILTER("phys", "A-B", "Physical addresses from A up to B"),
	FILTER("time", "A-B", "Time since the first sample, as 500ms-2s or 1s-"),
	{},
};

static int parse_top(const char *text, size_t *top)
{
	int err = units_parse_count("--top", text, top);

	return err || *top ? err : error_input("--top must be at least 1");
}

static int take_path(const char *name, const char *path, const char **member)
{
	*member = path;
	return access(path, R_OK) ? error_input("%s %s: %s", name, path, strerror(errno)) : 0;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct report_options *options = state->input;
	struct stream_options *stream = &options->stream;
	const struct argp_option *option = option_list;

	while (option->doc && (!option->name || option->key != key))
		option++;
	if (!option->name)
		return ARGP_ERR_UNKNOWN;
	if (key == OPTION_TOP)
		cli_require(parse_top(arg, &options->top));
	else if (key == OPTION_ALL)
		options->all = true;
	else if (key == OPTION_SKIP_FRAMES)
		cli_require(array_append(stream->skipped_frames.items, stream->skipped_frames.count,
					 arg));
	else if (key == OPTION_SYMFS)
		cli_require(take_path("--symfs", arg, &stream->symbols.symfs));
	else if (key == OPTION_KALLSYMS)
		cli_require(take_path("--kallsyms", arg, &stream->symbols.kallsyms));
	else
		cli_require(filter_set(&stream->filter, option->name, arg));
	return 0;
}

const struct argp report_argp = { .options = option_list, .parser = parse };

static bool is_recording(const char *path)
{
	char magic[PERFDATA_MAGIC_SIZE] = "";
	struct stat status;
	FILE *file = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
	bool found = file && fread(magic, sizeof(magic), 1, file) &&
		     !memcmp(magic, PERFDATA_MAGIC, sizeof(magic));

	if (file)
		fclose(file);
	return found;
}

int report_check_output(const struct output *output)
{
	/* To record, -o names the recording: the same habit here must not destroy one. */
	if (output->path && is_recording(output->path))
		return error_input("writing %s would overwrite a recording", output->path);
	return 0;
}

int report_options_settle(struct report_options *options, const struct output *output,
			  size_t screen_rows)
{
	bool for_people = output->format != OUTPUT_CSV && output->format != OUTPUT_JSON;

	if (!options->top && !options->all && for_people)
		options->top = screen_rows;
	return report_check_output(output);
}

void report_options_free(struct report_options *options)
{
	free(options->stream.paths);
	free(options->stream.skipped_frames.items);
	free(options->between.items);
	free(options->private_to.items);
	filter_free(&options->stream.filter);
}
