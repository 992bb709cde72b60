/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the subcommands share. Each is one short file: parse, call, print. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <argp.h>

#include "output/output.h"

enum exit_status {
	STATUS_DONE = 0,
	STATUS_FAILED = 1,
	STATUS_USAGE = 2,
	STATUS_GATE = 3,
	STATUS_INTERRUPTED = 130,
};

/* Keys for options that have no letter start here. */
#define CLI_LONG_OPTION 0x100

/*
 * Parses a subcommand's arguments, and exits on --help or a mistake. With @output, --format and
 * -o are added to its options.
 */
void cli_parse(const struct argp *argp, int argc, char **argv, void *input, struct output *output);
/* For option parsers: exits with the recorded error if @err is one. */
void cli_require(int err);
int cli_parse_interval(const char *text, uint64_t *ns);
/* Whether both name one regular file, or one that is yet to be made. Either may be NULL. */
bool cli_same_file(const char *a, const char *b);
/* The first Ctrl-C or SIGTERM then only sets cli_interrupted(); a second kills. */
void cli_catch_interrupt(void);
bool cli_interrupted(void);
/* Prints the recorded error if @err is one, and returns the exit status for it. */
int cli_status(int err);
/* Prints @result unless @err is an error, frees it, closes @output and returns the exit status. */
int cli_finish(int err, struct output *output, struct result *result);

#endif
