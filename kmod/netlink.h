/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef PMUBENCH_NETLINK_H
#define PMUBENCH_NETLINK_H

int netlink_init(void);
void netlink_exit(void);

#endif
