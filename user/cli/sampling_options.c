// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "base/error.h"
#include "base/units.h"
#include "cli/cli.h"
#include "cli/sampling_options.h"
#include "module/sampling.h"

enum {
	OPTION_IBS = CLI_LONG_OPTION,
	OPTION_PERIOD,
	OPTION_OPS,
	OPTION_L3,
	OPTION_LATENCY
};

static int parse_positive(const char *what, const char *text, __u32 *value)
{
	uint64_t count;
	int err = units_parse_count(what, text, &count);

	if (err)
		return err;
	if (!count || count > UINT32_MAX)
		return error_input("%s '%s' is too %s", what, text, count ? "large" : "small");
	*value = count;
	return 0;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct pmubench_sampling *sampling = state->input;

	switch (key) {
	case OPTION_IBS:
		cli_require(sampling_parse_unit(arg, sampling));
		return 0;
	case OPTION_PERIOD:
		cli_require(parse_positive("--period", arg, &sampling->period));
		return 0;
	case OPTION_OPS:
		sampling->flags |= PMUBENCH_COUNT_OPS;
		return 0;
	case OPTION_L3:
		sampling->flags |= PMUBENCH_L3_MISS_ONLY;
		return 0;
	case OPTION_LATENCY:
		cli_require(parse_positive("--min-latency", arg, &sampling->min_latency));
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option options[] = {
	{ "ibs", OPTION_IBS, "op|fetch", 0, "Sample executed ops, or instruction fetches", 0 },
	{ "period", OPTION_PERIOD, "N", 0, "Mean distance between samples (IBS: 262144 cycles)",
	  0 },
	{ "count-ops", OPTION_OPS, NULL, 0, "Measure the period in ops, not cycles", 0 },
	{ "l3-miss-only", OPTION_L3, NULL, 0, "Sample only what missed L3 (Zen 4 on)", 0 },
	{ "min-latency", OPTION_LATENCY, "CYCLES", 0,
	  "Sample only loads this slow: 128, 256 ... 2048 (Zen 5 on)", 0 },
	{},
};

const struct argp sampling_argp = { .options = options, .parser = parse };
