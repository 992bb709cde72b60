// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/commands.h"

struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
};

static const struct command commands[] = {
	{ "doctor", command_doctor, "Check what this machine allows, and how to fix the rest" },
	{ "list", command_list, "List a CPU's events" },
	{ "encode", command_encode, "Show events' encodings and counters" },
	{ "enable", command_enable, "Take the counters and count events, or set up IBS" },
	{ "status", command_status, "Show what is enabled, read back from the registers" },
	{ "read", command_read, "Print the totals of the enabled events" },
	{ "disable", command_disable, "Restore the registers and the kernel's settings" },
	{ "stat", command_stat, "Run a command many times, and count its events" },
	{ "compare", command_compare, "Tell whether commands differ, and by how much" },
	{ "regions", command_regions,
	  "Count the named regions of a program, and explain the tail" },
	{ "record", command_record, "Sample the memory accesses of a command, process or machine" },
	{ "report", command_report, "Show a recording's functions, objects and nodes, and advice" },
	{ "diff", command_diff, "Compare two recordings by allocation site and function" },
	{ "place", command_place, "Pin a running process's threads and move its pages" },
	{ "tlb", command_tlb, "Find the TLB levels of a GPU or CPU" },
	{ "gpu-bench", command_gpu_bench, "Time a workload on a share of a GPU" },
	{ "gpu-isolate", command_gpu_isolate, "Measure how much one GPU job disturbs another" },
	{},
};

static void usage(FILE *file)
{
	fputs("Usage: pmubench-ctl COMMAND [OPTION...]\n"
	      "Tells what the hardware did while your code ran.\n\n",
	      file);
	for (const struct command *command = commands; command->name; command++)
		fprintf(file, "  %-12s %s\n", command->name, command->summary);
	fputs("\n'pmubench-ctl COMMAND --help' has each command's options and an example.\n", file);
}

static int run(const struct command *command, int argc, char **argv)
{
	static char name[64];

	/* argp takes the name for its messages from here. */
	snprintf(name, sizeof(name), "pmubench-ctl %s", command->name);
	argv[0] = name;
	return command->run(argc, argv);
}

int main(int argc, char **argv)
{
	struct text_guess guess = { .typed = argv[1] };

	/* Or else a message would take a system call for each character. */
	setlinebuf(stderr);
	if (argc < 2) {
		usage(stderr);
		return STATUS_USAGE;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
		usage(stdout);
		return STATUS_DONE;
	}
	if (!strcmp(argv[1], "--version")) {
		puts("pmubench-ctl " PMUBENCH_VERSION);
		return STATUS_DONE;
	}

	for (const struct command *command = commands; command->name; command++) {
		if (!strcmp(argv[1], command->name))
			return run(command, argc - 1, argv + 1);
		text_guess_try(&guess, command->name);
	}
	if (guess.best)
		return cli_status(error_input("unknown command '%s': did you mean '%s'?", argv[1],
					      guess.best));
	return cli_status(error_input("unknown command '%s': see 'pmubench-ctl --help'", argv[1]));
}
