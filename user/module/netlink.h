/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One request to the module's netlink family, and its answer. */
#ifndef MODULE_NETLINK_H
#define MODULE_NETLINK_H

#include <netlink/attr.h>
#include <netlink/msg.h>

#include "pmubench_uapi.h"

struct exchange {
	enum pmubench_command command;
	int flags;
	/* Both are optional, and return 0 or a negative errno. */
	int (*fill)(struct nl_msg *request, const void *question);
	int (*take)(struct nlattr **attributes, void *answer);
	const void *question;
	void *answer;

	/* Set if the module refused: its errno and its extended ack. */
	int refusal;
	char reason[128];
	struct pmubench_culprit culprit;
};

/* -ENOENT if the module is not loaded. A refusal is recorded with its reason as the message. */
int netlink_exchange(struct exchange *exchange);

#endif
