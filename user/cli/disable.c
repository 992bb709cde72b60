// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "cli/cli.h"
#include "cli/commands.h"
#include "module/enable.h"
#include "module/tables.h"

static const struct argp argp = {
	.doc = "Print the final totals, give the counters back to perf, and restore the NMI watchdog "
	       "and the rdpmc setting. It also clears up after an enable that was killed."
	       "\vExample:\n  sudo pmubench-ctl disable",
};

int command_disable(int argc, char **argv)
{
	struct module_totals totals = {};
	struct module_status status;
	struct output output = {};
	struct result result = {};
	int err;

	cli_parse(&argp, argc, argv, NULL, &output);
	/* The totals are gone afterwards, so be sure first that they can be written. */
	cli_require(output_open(&output));

	result_fact(&result, "enabled", "Enabled", UNIT_NONE, json_false());
	if (!control_status(&status) && !totals_read(&status, &totals))
		totals_describe(&status, NULL, &totals, false, &result);
	else
		result_table(&result, "events", NULL);
	free(totals.cpus);

	err = module_disable();
	return cli_finish(err, &output, &result);
}
