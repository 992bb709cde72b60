// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <string.h>

#include "base/error.h"
#include "base/units.h"
#include "module/sampling.h"

int sampling_parse_unit(const char *text, struct pmubench_sampling *sampling)
{
	if (!strcasecmp(text, "op"))
		sampling->unit = PMUBENCH_UNIT_OP;
	else if (!strcasecmp(text, "fetch"))
		sampling->unit = PMUBENCH_UNIT_FETCH;
	else
		return error_input("--ibs '%s' is not op or fetch", text);
	return 0;
}

const char *sampling_unit_name(const struct pmubench_sampling *sampling)
{
	return sampling->unit == PMUBENCH_UNIT_FETCH ? "fetch" : "op";
}

const char *sampling_period_name(const struct pmubench_sampling *sampling)
{
	if (sampling->unit == PMUBENCH_UNIT_FETCH)
		return "fetches";
	return sampling->flags & PMUBENCH_COUNT_OPS ? "ops" : "cycles";
}

int sampling_refused(const struct pmubench_sampling *sampling, int err, const char *reason)
{
	bool fetch = sampling->unit == PMUBENCH_UNIT_FETCH;

	if (err == -ERANGE)
		return error_input(
			"--period %u is out of range: IBS %s sampling takes %s to %s %s",
			sampling->period, sampling_unit_name(sampling),
			units_count(PMUBENCH_MIN_PERIOD).text,
			units_count(fetch ? PMUBENCH_MAX_FETCH_PERIOD : PMUBENCH_MAX_OP_PERIOD)
				.text,
			sampling_period_name(sampling));
	if (err == -EINVAL)
		return error_input("%s", reason);
	return error_set(-err, "%s", reason);
}
