/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The kernel settings that enable changes. The old value goes into /run before the new one is
 * written, so that disable can restore it whenever enable was killed.
 */
#ifndef MODULE_SETTINGS_H
#define MODULE_SETTINGS_H

#include <stdbool.h>

enum setting {
	SETTING_WATCHDOG,
	SETTING_RDPMC,
	SETTING_COUNT
};

/* Waits for other administrators. Returns a descriptor, whose close() unlocks. */
int settings_lock(void);

const char *setting_name(enum setting setting);
/* -ENOENT if this kernel has no such setting. */
int setting_read(enum setting setting, long *value);
/* Whether an old value is waiting to be restored. */
bool setting_is_changed(enum setting setting);

/* These two need the lock. */
int setting_change(enum setting setting, long value);
int setting_restore(enum setting setting);

#endif
