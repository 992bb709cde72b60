/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Recordings as one stream of accesses: in order of time, resolved and filtered. */
#ifndef ANALYSIS_STREAM_H
#define ANALYSIS_STREAM_H

#include "analysis/filter.h"
#include "base/result.h"
#include "perfdata/describe.h"

/* Zero-initialised but for the paths, it gives every sample. */
struct stream_options {
	char **paths;
	size_t path_count;
	struct filter filter;
	struct symbol_paths symbols;
	struct patterns skipped_frames;
};

typedef int access_visitor(void *context, const struct access *access);

/* Whatever an access points to lives until stream_close(). */
struct stream {
	/* These are final once stream_run() has returned. */
	uint64_t recorded, samples; /* before and after the filters */
	uint64_t lost;
	uint64_t duration; /* from a recording's first sample to its last; the longest */
	unsigned int tells;
	bool first_touches; /* the samples are page faults */
	bool fetches;
	bool is_census; /* every event was sampled, and so there is no sampling error */
	bool has_allocations;
	char source[16];
	struct description sampling;
	uint64_t rate; /* the period, or the frequency negated */
	json_t *recordings;

	const struct stream_options *options;
	struct tasks tasks;
	struct code code;
	struct memory memory;
};

/* NULL without memory. */
struct stream *stream_open(const struct stream_options *options);
/*
 * Visits each access of each recording, with what @resolve (enum resolve) asks for. Notes in
 * @result what makes the recordings incomplete.
 */
int stream_run(struct stream *stream, unsigned int resolve, access_visitor *visit, void *context,
	       struct result *result);
/* Unless the samples tell all that @what @needs (enum tells), an error that says how to record. */
int stream_require(const struct stream *stream, const char *what, unsigned int needs);
/* An error unless the samples of the two stand for the same. */
int stream_compare(const struct stream *first, const struct stream *second);
void stream_close(struct stream *stream);

#endif
