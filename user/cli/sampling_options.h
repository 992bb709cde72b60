/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef CLI_SAMPLING_OPTIONS_H
#define CLI_SAMPLING_OPTIONS_H

#include <argp.h>

/*
 * --ibs, --period, --count-ops, --l3-miss-only and --min-latency, as an argp child whose input
 * is a struct pmubench_sampling. A field stays 0 unless its option is given.
 */
extern const struct argp sampling_argp;

#endif
