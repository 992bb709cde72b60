/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Reads perf.data, ours or perf's, in order of time. Nothing in the file is trusted. */
#ifndef PERFDATA_READER_H
#define PERFDATA_READER_H

#include "base/idmap.h"
#include "perfdata/allocs.h"
#include "perfdata/features.h"

struct recording {
	const char *path;
	struct preamble preamble;
	json_t *statistics; /* NULL in a file of perf's, or one that was cut */
	/* These two are final once the last record has been read. */
	bool cut;	     /* its recorder did not finish, or its end is missing */
	uint64_t damaged_at; /* the offset where reading had to stop, or 0 */
	/* Of the allocation log, by id. The array moves as a replay goes on; the frames stay. */
	struct alloc_stack *stacks;
	size_t stack_count;

	uint8_t *bytes;
	size_t size;
	struct cursor data;
	struct cursor build_ids;  /* perf's feature section */
	size_t sample_time_at;	  /* in every sample, from its header on; or 0 */
	struct idmap event_of_id; /* the event's index, plus 1 */
};

struct record {
	struct perf_event_header header;
	struct cursor body;
	const struct file_event *event;
	uint64_t time;
};

#define SAMPLE_NO_CPU UINT32_MAX

/* A field that the event does not record is 0. */
struct sample {
	uint32_t pid, tid, cpu;
	uint64_t ip, address, physical, period, data_source, latency, page_size;
	struct cursor raw;
};

/* Close it whether or not this succeeds. */
int recording_open(struct recording *recording, const char *path);
void recording_close(struct recording *recording);

typedef int record_visitor(void *context, const struct record *record);

/* Visits the kernel's records in order of time, until one gives an error. */
int recording_replay(struct recording *recording, record_visitor *visit, void *context);
/* The same, with the allocation log's events among them unless @visit_alloc is NULL. */
int recording_replay_allocs(struct recording *recording, record_visitor *visit,
			    alloc_visitor *visit_alloc, void *context);

/* Finds the event and the time, which is 0 if there is none. False: the record is damaged. */
bool record_locate(const struct recording *recording, struct record *record);
/* For a recording's @sample_time_at. */
size_t sample_time_offset(const struct preamble *preamble);
/* False: the sample is too short for its fields. */
bool sample_parse(const struct record *record, struct sample *sample);

#endif
