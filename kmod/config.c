// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/module.h>
#include <linux/slab.h>

#include "config.h"
#include "counters.h"
#include "hw.h"
#include "ibs.h"
#include "machine.h"
#include "ownership.h"
#include "reader.h"
#include "set.h"

static struct config *enabled;

const struct config *config_current(void)
{
	return enabled;
}

static bool holds_counters(const struct config *config)
{
	return config && config->hold_counters;
}

static int check(struct config *config, struct fault *fault)
{
	int err;

	if (!config->hold_counters && config->event_count)
		return refuse(fault, -EINVAL, "events need the counters to be held");
	if (!config->hold_counters && !config->sampling.unit)
		return refuse(fault, -EINVAL, "neither counters nor sampling were asked for");
	if (config->hold_counters && hw.missing)
		return refuse(fault, -ENODEV, hw.missing);
	if (cpumask_empty(&config->cpus))
		return refuse(fault, -EINVAL, "the CPU list is empty");
	if (config->interval_ns < PMUBENCH_MIN_INTERVAL_NS ||
	    config->interval_ns > PMUBENCH_MAX_INTERVAL_NS)
		return refuse(fault, -EINVAL, "the interval must lie between 1 ms and a day");

	err = hw_check_events(config->events, config->event_count, fault);
	if (!err && config->sampling.unit)
		err = ibs_check(&config->sampling, fault);
	return err;
}

/* All that can fail, done while the previous configuration still stands. */
static int prepare(const struct config *config, struct fault *fault)
{
	bool owner = holds_counters(enabled);
	int err;

	if (!config->hold_counters)
		return 0;
	err = owner ? 0 : ownership_take(fault);
	if (err)
		return err;

	err = counters_prepare(&config->cpus, fault) ?:
	      hw_try_extras(config->events, config->event_count, &config->cpus, fault);
	if (err && !owner)
		ownership_release();
	return err;
}

static void replace(struct config *config)
{
	readers_end_followers();
	sets_mark_stale();
	if (holds_counters(enabled))
		counters_stop();
	if (holds_counters(enabled) && !holds_counters(config))
		ownership_release();

	if (enabled)
		module_put(THIS_MODULE);
	kfree(enabled);
	enabled = config;

	if (holds_counters(config))
		counters_start(config);
}

int config_enable(struct config *config, struct fault *fault)
{
	int err = check(config, fault);

	if (err)
		return err;
	/* Until disable: unloading would leave the counters reserved. */
	if (!try_module_get(THIS_MODULE))
		return refuse(fault, -ENOENT, "the module is being unloaded");
	err = prepare(config, fault);
	if (err) {
		module_put(THIS_MODULE);
		return err;
	}
	config->enabled_at = ktime_get_ns();
	replace(config);
	return 0;
}

void config_disable(void)
{
	replace(NULL);
}
