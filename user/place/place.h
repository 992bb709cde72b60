/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* From a recording of a running process to thread pinning and page moves. */
#ifndef PLACE_PLACE_H
#define PLACE_PLACE_H

#include "analysis/stream.h"

struct place_options {
	struct stream_options stream; /* with one path */
	bool apply;
};

int place_run(const struct place_options *options, struct result *result);

#endif
