// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/cred.h>
#include <linux/sched/signal.h>
#include <linux/sched/user.h>

#include "quota.h"

/* The limit is the user's, not the descriptor's: anyone in the group can open many. */
int quota_charge(struct quota *quota, unsigned long pages, bool privileged, struct fault *fault)
{
	if (privileged)
		return 0;
	quota->user = get_current_user();
	quota->pages = pages;
	if (atomic_long_add_return(pages, &quota->user->locked_vm) >
	    rlimit(RLIMIT_MEMLOCK) >> PAGE_SHIFT && !capable(CAP_IPC_LOCK))
		return refuse(fault, -ENOMEM, "this would exceed RLIMIT_MEMLOCK (ulimit -l)");
	return 0;
}

void quota_release(struct quota *quota)
{
	if (quota->user)
		atomic_long_sub(quota->pages, &quota->user->locked_vm);
	free_uid(quota->user);
	quota->user = NULL;
}
