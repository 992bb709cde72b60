/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Makes a recording: a source's samples, with the names, mappings and allocations behind them. */
#ifndef RECORD_RECORDER_H
#define RECORD_RECORDER_H

#include "base/result.h"
#include "record/name.h"
#include "record/target.h"

/*
 * Opens @target and records until it ends. Leaves a summary in the notes of @result. The caller
 * closes @target whatever happens.
 */
int recorder_run(const struct record_options *options, struct target *target,
		 struct result *result);

#endif
