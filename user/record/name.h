/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The name of a recording, which differs for each rank of a parallel job. */
#ifndef RECORD_NAME_H
#define RECORD_NAME_H

#include <limits.h>

#include "record/options.h"

#define RECORDING_DEFAULT_PATH "pmubench.data"

/* Fills in %h (host), %p (@pid), %r (rank) and %%. */
int name_expand(const struct record_options *options, pid_t pid, char path[PATH_MAX]);

#endif
