// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "cli/cli.h"
#include "cli/commands.h"
#include "module/tables.h"

static const struct argp argp = {
	.doc = "Show what is enabled, as read back from the registers, and what this machine lacks."
	       "\vExample:\n  pmubench-ctl status --format json",
};

int command_status(int argc, char **argv)
{
	struct module_status status;
	struct output output = {};
	struct result result = {};
	int err;

	cli_parse(&argp, argc, argv, NULL, &output);
	err = control_status(&status);
	if (!err)
		status_describe(&status, &result);
	return cli_finish(err, &output, &result);
}
