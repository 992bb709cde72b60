/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Perf events whose only purpose is to keep perf's other users off a piece of hardware. */
#ifndef PMUBENCH_PLACEHOLDER_H
#define PMUBENCH_PLACEHOLDER_H

#include <linux/perf_event.h>

/*
 * An enabled, pinned, exclusive event on @cpu, to be ended by perf_event_release_kernel().
 * -EEXIST: another pinned event was there first.
 */
struct perf_event *placeholder_create(struct perf_event_attr *attr, unsigned int cpu,
				      perf_overflow_handler_t overflow);

/* The number that /sys/bus/event_source/devices/@name/type shows, or a negative errno. */
int placeholder_pmu_type(const char *name);

#endif
