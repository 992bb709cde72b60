/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Memory held for a user without CAP_PERFMON, counted against RLIMIT_MEMLOCK. */
#ifndef PMUBENCH_QUOTA_H
#define PMUBENCH_QUOTA_H

#include "fault.h"

struct quota {
	struct user_struct *user;
	unsigned long pages;
};

/* Whether or not it fails, it is undone by quota_release(). */
int quota_charge(struct quota *quota, unsigned long pages, bool privileged, struct fault *fault);
void quota_release(struct quota *quota);

#endif
