/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* perf events on what is being recorded, with one ring on each CPU. */
#ifndef RECORD_PERF_RINGS_H
#define RECORD_PERF_RINGS_H

#include "record/source.h"

#define PMU_FOLDER "/sys/bus/event_source/devices"

/* Writes what is to be kept of @sample, and says whether that was anything. */
typedef bool sample_converter(struct capture *capture, const uint64_t *sample);

/* Zero-initialise one to begin, and close it whatever happens. */
struct perf_rings {
	/* No samples: its losses are not theirs, and its event is not in the file. */
	bool side_band;
	bool per_cpu;	  /* open it on whole CPUs, even for one process */
	uint32_t members; /* a bit for each event that the one before it leads */
	sample_converter *convert;

	uint64_t samples, filtered, throttles;
	uint64_t lost, dropped; /* by a full ring, and by the hardware */
	bool displaced;		/* a pinned event lost the hardware to another */
	bool missed_threads;	/* new ones kept coming while we attached */

	struct perf_fd {
		int fd;
		unsigned int cpu;
	} * fds;
	size_t fd_count;
	void **maps;
	size_t map_count, ring_bytes;
	bool identified;
	uint64_t record[8 * 1024];
};

/* What all of a recording's events have in common. */
struct perf_event_attr perf_rings_attr(uint64_t sample_type);
/*
 * Fills in the ids of @events, which start at once or, for a command, at its exec. The rings get
 * @ring_bytes, or as much of it as may be locked. After an error it can be tried again.
 */
int perf_rings_open(struct perf_rings *rings, struct capture *capture, struct file_event *events,
		    size_t count, size_t ring_bytes);
void perf_rings_drain(struct perf_rings *rings, struct capture *capture);
/* Stops the events and drains them. @rings->lost then includes the very last losses. */
void perf_rings_stop(struct perf_rings *rings, struct capture *capture);
void perf_rings_close(struct perf_rings *rings);

/* The parts of a source whose state is a struct perf_rings. */
int perf_source_begin(struct capture *capture);
/* Opens the preamble's events, without physical addresses if those alone are denied. */
int perf_source_open(struct capture *capture, size_t ring_bytes);
void perf_source_drain(struct capture *capture);
int perf_source_stop(struct capture *capture, json_t *statistics);
void perf_source_close(struct capture *capture);

#endif
