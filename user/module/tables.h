/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The module's status and totals, as results. */
#ifndef MODULE_TABLES_H
#define MODULE_TABLES_H

#include "base/result.h"
#include "events/metric.h"
#include "module/control.h"

void status_describe(const struct module_status *status, struct result *result);

/* Fails if the configuration is no longer the one in @status. */
int totals_read(const struct module_status *status, struct module_totals *totals);
/* What was counted up to @now: since @before, or if that is NULL since enable. */
void totals_describe(const struct module_status *status, const struct module_totals *before,
		     const struct module_totals *now, bool per_cpu, struct result *result);

#endif
