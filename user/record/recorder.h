/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Records a command: a source's samples, with the names and mappings that explain them. */
#ifndef RECORD_RECORDER_H
#define RECORD_RECORDER_H

#include "base/result.h"
#include "record/source.h"
#include "runner/child.h"

#define RECORDING_DEFAULT_PATH "pmubench.data"

int recorder_parse_source(const char *name, const struct source **source);
/*
 * Releases @child and records it until it ends or is interrupted. Leaves a summary in the notes
 * of @result.
 */
int recorder_run(const struct record_options *options, struct child *child, struct result *result);

#endif
