// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/error.h"
#include "base/units.h"
#include "counters/perf_open.h"
#include "perfdata/describe.h"
#include "record/destination.h"
#include "record/mappings.h"
#include "record/perf_rings.h"
#include "record/probe.h"
#include "record/proc_tracker.h"
#include "record/recorder.h"

/* The most that a recorder that is killed has not yet written. */
#define ROUND_MS 100
#define SIDE_BAND_RING_BYTES BIT(18)

/* In order of preference. */
static const struct source *const sources[] = { &ibs_source, &fault_source };

struct recorder {
	struct capture capture;
	const struct source *source;
	struct perf_rings side_band;
	struct destination destination;
	struct result *result;
};

int recorder_parse_source(const char *name, const struct source **source)
{
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		if (!strcasecmp(name, sources[i]->name)) {
			*source = sources[i];
			return 0;
		}
	}
	return error_input("--source '%s' is not ibs or faults", name);
}

/* The first option given that only IBS can honour, or NULL. */
static const char *ibs_option(const struct record_options *options)
{
	if (options->sampling.unit)
		return "--ibs";
	if (options->sampling.flags & PMUBENCH_COUNT_OPS)
		return "--count-ops";
	if (options->sampling.flags & PMUBENCH_L3_MISS_ONLY)
		return "--l3-miss-only";
	if (options->sampling.min_latency)
		return "--min-latency";
	return options->all_ops ? "--all-ops" : NULL;
}

static void close_source(struct recorder *recorder)
{
	if (recorder->source)
		recorder->source->close(&recorder->capture);
	recorder->source = NULL;
	recorder->capture.state = NULL;
}

static int open_source(struct recorder *recorder)
{
	const struct record_options *options = recorder->capture.options;
	const char *option = ibs_option(options);
	int err = 0;

	if (option && options->source && !options->source->is_ibs)
		return error_input("%s is for IBS, not --source %s", option, options->source->name);
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		if (options->source ? options->source != sources[i] : option && !sources[i]->is_ibs)
			continue;
		if (err)
			result_note(recorder->result, "not using %s: %s", recorder->source->name,
				    error_message());
		close_source(recorder);
		recorder->source = sources[i];
		err = recorder->source->open(&recorder->capture);
		if (err != -ENODEV && err != -EACCES)
			break;
	}
	return err;
}

/* Names, forks and mappings with their build ids come from a dummy event of the kernel's. */
static int open_side_band(struct recorder *recorder)
{
	struct capture *capture = &recorder->capture;
	struct perf_event_attr *first = &capture->preamble.events->attr;
	struct file_event dummy = { .attr = perf_rings_attr(first->sample_type &
							    PERF_SAMPLE_IDENTIFIER) };
	struct perf_event_attr *attrs[] = { first, &dummy.attr };
	int err;

	/* In the file, they are the first event's. */
	for (size_t i = 0; i < ARRAY_SIZE(attrs); i++) {
		attrs[i]->mmap = attrs[i]->mmap2 = attrs[i]->mmap_data = attrs[i]->build_id = true;
		attrs[i]->comm = attrs[i]->comm_exec = attrs[i]->task = true;
	}
	dummy.attr.type = PERF_TYPE_SOFTWARE;
	dummy.attr.config = PERF_COUNT_SW_DUMMY;
	recorder->side_band.side_band = true;
	err = perf_rings_open(&recorder->side_band, capture, &dummy, 1, SIDE_BAND_RING_BYTES);
	free(dummy.ids);
	if (!perf_is_denial(err) || recorder->source != &ibs_source)
		return err;

	result_note(recorder->result,
		    "mappings come from /proc, so short-lived ones may be missing: %s",
		    error_message());
	perf_rings_close(&recorder->side_band);
	capture->proc_tracker = proc_tracker_new();
	return capture->proc_tracker ? 0 : error_nomem();
}

static json_t *first_settings(const struct record_options *options)
{
	json_t *command = json_array();

	for (char **word = options->command; *word; word++)
		json_array_append_new(command, value_text(*word));
	return json_pack("{s:o, s:b, s:o}", "command", command, "kernel", options->kernel,
			 "start_ns", value_count(monotonic_ns()));
}

/* The command has been forked, and keeps what we had. */
static void lift_limits(void)
{
	struct rlimit files;

	/* Three descriptors for each CPU. */
	if (!getrlimit(RLIMIT_NOFILE, &files))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	/* A file that grows too large is then an error like a full disk. */
	signal(SIGXFSZ, SIG_IGN);
}

static int prepare(struct recorder *recorder, const struct child *child)
{
	struct capture *capture = &recorder->capture;
	struct preamble *preamble = &capture->preamble;
	struct epoll_event watch = { .events = EPOLLIN, .data.ptr = recorder };
	int err;

	lift_limits();
	capture->epoll = epoll_create1(EPOLL_CLOEXEC);
	if (capture->epoll < 0 || epoll_ctl(capture->epoll, EPOLL_CTL_ADD, child->signals, &watch))
		return error_sys("cannot watch the command");
	preamble->settings = first_settings(capture->options);
	if (!preamble->settings)
		return error_nomem();
	err = probe_machine(&preamble->machine) ?:
		      open_source(recorder)	?:
						  open_side_band(recorder);
	if (err)
		return err;
	if (json_object_set_new(preamble->settings, "source", json_string(recorder->source->name)))
		return error_nomem();
	err = writer_begin(&capture->writer, recorder->destination.fd, capture->options->path,
			   preamble);
	if (err)
		return err;
	if (!preamble->events->attr.exclude_kernel)
		mappings_write_kernel(&capture->writer);
	/* IBS can catch the last steps before the exec. */
	writer_comm(&capture->writer, &(struct record_origin){ child->pid, child->pid, 0, 0 },
		    "pmubench-ctl");
	return 0;
}

static int end_round(struct capture *capture)
{
	if (capture->proc_tracker)
		proc_tracker_end_round(capture->proc_tracker, &capture->writer);
	return writer_end_round(&capture->writer);
}

static int follow(struct recorder *recorder, struct child *child)
{
	struct capture *capture = &recorder->capture;
	int timeout = capture->proc_tracker ? PROC_TRACKER_ROUND_MS : ROUND_MS, err = 0;

	while (child->running && !child->interrupted && !err) {
		struct epoll_event ready[64];
		int count = epoll_wait(capture->epoll, ready, ARRAY_SIZE(ready), timeout);

		perf_rings_drain(&recorder->side_band, &capture->writer);
		recorder->source->drain(capture);
		err = end_round(capture);
		for (int i = 0; i < count; i++)
			if (ready[i].data.ptr)
				child_update(child);
	}
	return err;
}

static int finish(struct recorder *recorder)
{
	struct capture *capture = &recorder->capture;
	json_t *statistics = json_pack("{s:o}", "end_ns", value_count(monotonic_ns()));
	int err = statistics ? recorder->source->stop(capture, statistics) : error_nomem();

	perf_rings_stop(&recorder->side_band, &capture->writer);
	if (!err && json_object_set_new(statistics, "lost_side_band",
					value_count(recorder->side_band.lost)))
		err = error_nomem();
	err = err ?: end_round(capture) ?: writer_finish(&capture->writer, statistics);
	if (!err) {
		describe_trouble(recorder->result, capture->options->path, capture->lost,
				 statistics);
		result_note(recorder->result, "%s samples in %s: %s",
			    units_count(capture->samples).text, capture->options->path,
			    describe_sampling(&capture->preamble).text);
	}
	json_decref(statistics);
	return err;
}

static int record(struct recorder *recorder, struct child *child)
{
	int err = prepare(recorder, child) ?: child_release(child);

	if (err)
		return err;
	if (destination_commit(&recorder->destination))
		result_note(recorder->result, "%s", error_message());
	return follow(recorder, child) ?: finish(recorder);
}

int recorder_run(const struct record_options *options, struct child *child, struct result *result)
{
	struct recorder *recorder = calloc(1, sizeof(*recorder));
	struct capture *capture;
	int err;

	if (!recorder)
		return error_nomem();
	recorder->result = result;
	capture = &recorder->capture;
	capture->options = options;
	capture->pid = child->pid;
	err = destination_open(&recorder->destination, options->path, options->force);
	if (!err) {
		err = record(recorder, child);
		err = destination_close(&recorder->destination) ?: err;
		close(capture->epoll);
	}
	close_source(recorder);
	perf_rings_close(&recorder->side_band);
	proc_tracker_free(capture->proc_tracker);
	preamble_free(&capture->preamble);
	free(recorder);
	return err;
}
