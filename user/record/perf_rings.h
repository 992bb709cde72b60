/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* perf events that follow a process and its descendants, with one ring on each CPU. */
#ifndef RECORD_PERF_RINGS_H
#define RECORD_PERF_RINGS_H

#include "record/source.h"

/* Zero-initialise one to begin, and close it whatever happens. */
struct perf_rings {
	bool side_band; /* no samples: its losses are not theirs, and its event is not in the file
			 */
	uint64_t samples, lost;

	int *fds; /* for each CPU, every event */
	size_t fd_count, event_count;
	void **maps;
	size_t map_count, ring_bytes;
};

/* What all of a recording's events have in common. They start at the process's exec. */
struct perf_event_attr perf_rings_attr(uint64_t sample_type);
/* Fills in the ids of @events. The rings get @ring_bytes, or as much of it as may be locked. */
int perf_rings_open(struct perf_rings *rings, const struct capture *capture,
		    struct file_event *events, size_t count, size_t ring_bytes);
void perf_rings_drain(struct perf_rings *rings, struct writer *writer);
/* Stops the events and drains them. @rings->lost then includes the very last losses. */
void perf_rings_stop(struct perf_rings *rings, struct writer *writer);
void perf_rings_close(struct perf_rings *rings);

#endif
