/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* IBS settings, as the commands that take them name and check them. */
#ifndef MODULE_SAMPLING_H
#define MODULE_SAMPLING_H

#include "pmubench_uapi.h"

/* "op" or "fetch" */
int sampling_parse_unit(const char *text, struct pmubench_sampling *sampling);
const char *sampling_unit_name(const struct pmubench_sampling *sampling);
/* "cycles", "ops" or "fetches" */
const char *sampling_period_name(const struct pmubench_sampling *sampling);
/* Records why the module refused @sampling with @err, given its @reason, and returns @err. */
int sampling_refused(const struct pmubench_sampling *sampling, int err, const char *reason);

#endif
