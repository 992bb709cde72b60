// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "cli/cli.h"
#include "cli/commands.h"
#include "doctor/doctor.h"

static const struct argp argp = {
	.doc = "Check what this machine allows, and say how to fix what it does not. Nothing is "
	       "changed. The status is 1 if the module cannot count here."
	       "\vExample:\n  sudo pmubench-ctl doctor",
};

int command_doctor(int argc, char **argv)
{
	struct output output = {};
	struct result result = {};
	struct symptoms symptoms;
	bool healthy;
	int status;

	cli_parse(&argp, argc, argv, NULL, &output);
	doctor_examine(&symptoms);
	healthy = doctor_diagnose(&symptoms, &result);
	status = cli_finish(0, &output, &result);
	return status || healthy ? status : STATUS_FAILED;
}
