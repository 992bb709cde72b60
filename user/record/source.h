/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Where samples come from. */
#ifndef RECORD_SOURCE_H
#define RECORD_SOURCE_H

#include "base/result.h"
#include "perfdata/writer.h"
#include "record/options.h"
#include "record/scope.h"

/* What the recorder and its source share. */
struct capture {
	const struct record_options *options;
	const struct source *source;
	pid_t pid; /* with its threads and future children; 0 for the whole machine */
	struct scope scope;
	uint64_t horizon; /* when the side band was last drained */
	int epoll;	  /* for descriptors that become readable when a drain is due */
	struct preamble preamble;
	struct writer writer;
	uint64_t samples, lost;
	/* Set where perf_event is denied: the source then tells it of the task of each sample. */
	struct proc_tracker *proc_tracker;
	void *state; /* the source's own */
};

struct source {
	const char *name;
	enum cpu_vendor vendor; /* where two have one name */
	bool is_ibs, has_latency;
	/*
	 * Starts sampling, and adds its events and settings to the preamble. With
	 * -ENODEV or -EACCES the source is passed over. close() follows in any case.
	 */
	int (*open)(struct capture *capture);
	void (*drain)(struct capture *capture);
	/* Stops sampling, drains what is left, and adds to @statistics. */
	int (*stop)(struct capture *capture, json_t *statistics);
	void (*close)(struct capture *capture);
};

extern const struct source ibs_source, perf_ibs_source, pebs_source, fault_source;

int capture_parse_source(const char *text, const char **name);
/* Opens the one that was asked for, or the first that is there. Notes why others were not. */
int capture_open_source(struct capture *capture, struct result *result);
void capture_close_source(struct capture *capture);

#endif
