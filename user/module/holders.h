/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef MODULE_HOLDERS_H
#define MODULE_HOLDERS_H

#include <stdbool.h>

struct holders {
	char text[200]; /* "perf (pid 12), qemu (pid 40) and 3 more", or empty */
};

/*
 * The processes that may be using the counters: those, of the ones we may look into, with a perf
 * event or a KVM guest open. The kernel does not tell which of their events are hardware ones.
 */
struct holders holders_find(void);
/* Such a guest's counters are loaded straight into the hardware, past any reservation. */
bool holders_mediated_pmu(void);

#endif
