// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/module.h>

#include "counters.h"
#include "device.h"
#include "follow.h"
#include "hw.h"
#include "ibs.h"
#include "machine.h"
#include "netlink.h"
#include "processes.h"
#include "rdpmc.h"
#include "snapshot.h"

/* In order of dependence. The two interfaces come last, once all behind them is ready. */
static const struct {
	int (*init)(void);
	void (*exit)(void);
} parts[] = {
	{ hw_init, hw_exit },
	{ counters_init, counters_exit },
	{ snapshot_init },
	{ rdpmc_init, rdpmc_exit },
	{ processes_init, processes_exit },
	{ follow_init, follow_exit },
	{ ibs_init, ibs_exit },
	{ machine_init, machine_exit },
	{ netlink_init, netlink_exit },
	{ device_init, device_exit },
};

static void unwind(unsigned int count)
{
	while (count--)
		if (parts[count].exit)
			parts[count].exit();
}

static int __init pmubench_init(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(parts); i++) {
		int err = parts[i].init();

		if (err) {
			unwind(i);
			return err;
		}
	}
	return 0;
}

static void __exit pmubench_exit(void)
{
	unwind(ARRAY_SIZE(parts));
}

module_init(pmubench_init);
module_exit(pmubench_exit);

MODULE_DESCRIPTION("Performance counters, user rdpmc and AMD IBS sampling");
MODULE_LICENSE("Dual MIT/GPL");
