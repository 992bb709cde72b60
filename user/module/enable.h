/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Enabling and disabling: the module's state and the kernel's settings, kept in step. */
#ifndef MODULE_ENABLE_H
#define MODULE_ENABLE_H

#include "module/control.h"

/* Assigns @config's events to counters. On failure everything is as it was. */
int module_enable(struct module_config *config, bool rdpmc_for_all);
/* Succeeds if there is nothing to do, even without the module. */
int module_disable(void);

#endif
