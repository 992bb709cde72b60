/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Where counts come from, and what this process may count there. Open a source, admit each event,
 * and then count a list of them for a family (family.h) or for the calling thread (meter.h).
 */
#ifndef COUNTERS_SOURCE_H
#define COUNTERS_SOURCE_H

#include <sys/resource.h>

#include "events/event.h"

enum source_kind {
	SOURCE_AUTO, /* the module if it holds the counters, or else perf_event */
	SOURCE_MODULE,
	SOURCE_PERF,
	SOURCE_RUSAGE, /* the module does not hold them, and perf_event is denied */
};

/* Why a count is n/a. */
#define MISSING_CORE_TYPE "it ran on a type of core that lacks the event"
#define MISSING_STALE "the module was disabled, or enabled anew, while it counted"
#define MISSING_SHARED "another user of perf_event had the counters for part of the time"

/* Plain data, which holds no descriptor. */
struct source {
	enum source_kind kind; /* of hardware events; never SOURCE_AUTO */
	struct event_cpu cpu;
	/* The PMUBENCH_MODE_* that are allowed, and why not if there are none. */
	unsigned int hardware_modes, software_modes;
	char no_hardware[448], no_software[320];
	/* The counters that are free, and the machine-wide events on the others. */
	uint64_t counters;
	size_t placed_count;
	struct pmubench_event placed[PMUBENCH_MAX_EVENTS];
};

/* Of --source: "auto", "module" or "perf". */
int source_parse(const char *text, enum source_kind *kind);
const char *source_name(enum source_kind kind);

/* Fails only if @wanted names a source that cannot be used. */
int source_open(struct source *source, enum source_kind wanted);
/*
 * An error, with the reason and its fix, if @event cannot be counted here. One that states no mode
 * becomes ":u" where the kernel may not be counted.
 */
int source_admit(const struct source *source, struct event *event);
/* What the user should know about admitted @events, such as why they became ":u"; or NULL. */
const char *source_caveat(const struct source *source, const struct event_list *events);
/* Gives admitted events their counters. -ENOSPC if they cannot all count at once. */
int source_assign(const struct source *source, struct event_list *events);

/* What counts an admitted event. Software events come from perf_event, or failing that rusage. */
enum source_kind source_of(const struct source *source, const struct event *event);

static inline uint64_t source_time_ns(struct timeval time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * UINT64_C(1000);
}

static inline uint64_t source_from_rusage(enum perf_sw_ids id, const struct rusage *usage)
{
	switch (id) {
	case PERF_COUNT_SW_CONTEXT_SWITCHES:
		return usage->ru_nvcsw + usage->ru_nivcsw;
	case PERF_COUNT_SW_PAGE_FAULTS:
		return usage->ru_minflt + usage->ru_majflt;
	case PERF_COUNT_SW_PAGE_FAULTS_MIN:
		return usage->ru_minflt;
	case PERF_COUNT_SW_PAGE_FAULTS_MAJ:
		return usage->ru_majflt;
	default:
		return source_time_ns(usage->ru_utime) + source_time_ns(usage->ru_stime);
	}
}

#endif
