/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Where samples come from. */
#ifndef RECORD_SOURCE_H
#define RECORD_SOURCE_H

#include "perfdata/writer.h"
#include "pmubench_uapi.h"

struct record_options {
	const struct source *source; /* NULL: the first that is there */
	struct pmubench_sampling sampling;
	bool all_ops, kernel, force;
	const char *path;
	char **command;
};

/* What the recorder and its source share. */
struct capture {
	const struct record_options *options;
	pid_t pid;
	int epoll; /* for descriptors that become readable when a drain is due */
	struct preamble preamble;
	struct writer writer;
	uint64_t samples, lost;
	/* Set where perf_event is denied: the source then tells it of the task of each sample. */
	struct proc_tracker *proc_tracker;
	void *state; /* the source's own */
};

struct source {
	const char *name;
	bool is_ibs;
	/*
	 * Starts sampling the held process, and adds its events and settings to the preamble. With
	 * -ENODEV or -EACCES the source is passed over. close() follows in any case.
	 */
	int (*open)(struct capture *capture);
	void (*drain)(struct capture *capture);
	/* Stops sampling, drains what is left, and adds to @statistics. */
	int (*stop)(struct capture *capture, json_t *statistics);
	void (*close)(struct capture *capture);
};

extern const struct source ibs_source, fault_source;

#endif
