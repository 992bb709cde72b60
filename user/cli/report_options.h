/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The options that report and diff share: filters, symbols and the length of tables. */
#ifndef CLI_REPORT_OPTIONS_H
#define CLI_REPORT_OPTIONS_H

#include "cli/cli.h"
#include "views/report.h"

/* Its input is a struct report_options. */
extern const struct argp report_argp;

/* After parsing: refuses an output that is a recording, and keeps a screen to @screen_rows. */
int report_options_settle(struct report_options *options, const struct output *output,
			  size_t screen_rows);
/* Refuses an -o that names a recording. */
int report_check_output(const struct output *output);
void report_options_free(struct report_options *options);

#endif
