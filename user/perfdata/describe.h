/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A recording's settings and troubles in words, for the recorder and for reports. */
#ifndef PERFDATA_DESCRIBE_H
#define PERFDATA_DESCRIBE_H

#include "base/result.h"
#include "perfdata/features.h"

struct description {
	char text[160];
};

/* "IBS op, every 262,144 cycles, user-mode loads and stores" */
struct description describe_sampling(const struct preamble *preamble);
/* Notes what makes the samples incomplete. @statistics may be NULL. */
void describe_trouble(struct result *result, const char *path, uint64_t lost,
		      const json_t *statistics);

#endif
