/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The module's generic netlink family. Each call makes its own connection. */
#ifndef MODULE_CONTROL_H
#define MODULE_CONTROL_H

#include "base/cpulist.h"
#include "events/event.h"

/* What every call returns when the module is not loaded, or speaks another ABI. */
#define CONTROL_NOT_LOADED (-ENOENT)
#define CONTROL_OTHER_ABI (-EPROTO)

struct module_config {
	bool hold_counters;
	struct event_list events;
	struct cpulist cpus;		   /* empty: all that are online */
	uint64_t interval_ns;		   /* 0: the default */
	struct pmubench_sampling sampling; /* all 0: none */
};

struct event_state {
	unsigned int rdpmc_index, width;
	uint64_t control; /* read back from the register */
	bool disturbed;
	unsigned int disturbed_cpu;
};

struct module_status {
	unsigned int abi;
	uint64_t counters;
	char no_counters[128], no_ibs[128]; /* why not, or empty */
	unsigned int ibs_caps, samplers;
	uint64_t enabled_at; /* 0: disabled, and what follows is empty */
	struct module_config config;
	struct event_state states[PMUBENCH_MAX_EVENTS];
};

struct module_totals {
	uint64_t enabled_at;
	size_t count;
	struct pmubench_totals *cpus; /* the caller frees it */
};

/* With CONTROL_OTHER_ABI, @status->abi is set. */
int control_status(struct module_status *status);
/* -EBUSY: someone else holds the counters. */
int control_enable(const struct module_config *config);
/* Works with any ABI, so that an old module can be stopped after an upgrade. */
int control_disable(void);
int control_read(struct module_totals *totals);

#endif
