/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef RECORD_PROBE_H
#define RECORD_PROBE_H

#include "perfdata/machine.h"

/* Describes this machine. Memory whose node the kernel does not tell is left out. */
int probe_machine(struct machine *machine);

struct boot_id {
	char text[80];
};

/* Equal wherever a process id means the same: this boot, and this pid namespace. */
struct boot_id probe_boot(void);

#endif
