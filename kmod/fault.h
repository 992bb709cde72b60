/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Why a request was refused, for netlink's extended ack or an ioctl's reason. */
#ifndef PMUBENCH_FAULT_H
#define PMUBENCH_FAULT_H

#include "pmubench_uapi.h"

struct fault {
	const char *text;
	struct pmubench_culprit culprit;
};

#define FAULT_INIT { .culprit = { .event = -1, .cpu = -1, .counter = -1 } }

static inline int refuse(struct fault *fault, int err, const char *text)
{
	fault->text = text;
	return err;
}

#endif
