// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/error.h"
#include "base/units.h"
#include "counters/perf_open.h"
#include "perfdata/describe.h"
#include "record/alloc_log.h"
#include "record/destination.h"
#include "record/mappings.h"
#include "record/perf_rings.h"
#include "record/probe.h"
#include "record/proc_tracker.h"
#include "record/recorder.h"
#include "record/running.h"

/* The most that a recorder that is killed has not yet written. */
#define ROUND_MS 100
/* The allocation log is drained more often than rounds need end. */
#define ALLOCS_ROUND_NS (20 * NSEC_PER_MSEC)
#define SIDE_BAND_RING_BYTES BIT(18)

struct recorder {
	struct capture capture;
	struct target *target;
	struct perf_rings side_band;
	struct alloc_log *allocs; /* or NULL */
	struct destination destination;
	char path[PATH_MAX];
	uint64_t start_ns;
	struct result *result;
};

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
	if (!perf_is_denial(err) || capture->source != &ibs_source)
		return err;

	result_note(recorder->result,
		    "mappings come from /proc, so short-lived ones may be missing: %s",
		    error_message());
	capture->proc_tracker = proc_tracker_new();
	return capture->proc_tracker ? 0 : error_nomem();
}

static json_t *first_settings(const struct recorder *recorder)
{
	const struct record_options *options = recorder->capture.options;
	const char *target = options->machine ? "machine" : options->pid ? "pid" : "command";
	json_t *command = json_array();

	for (char **word = options->command; word && *word; word++)
		json_array_append_new(command, value_text(*word));
	return json_pack("{s:o, s:s, s:o, s:b, s:b, s:o, s:s}", "command", command, "target",
			 target, "pid",
			 options->machine ? json_null() : json_integer(recorder->capture.pid),
			 "kernel", options->kernel, "allocs", options->allocs, "start_ns",
			 value_count(recorder->start_ns), "boot", probe_boot().text);
}

/* The command has been forked, and keeps what we had. */
static void lift_limits(void)
{
	struct rlimit files;

	/* Several descriptors for each CPU, and with --pid for each thread too. */
	if (!getrlimit(RLIMIT_NOFILE, &files))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	/* A file that grows too large is then an error like a full disk. */
	signal(SIGXFSZ, SIG_IGN);
}

static int open_target(struct recorder *recorder)
{
	struct capture *capture = &recorder->capture;
	const struct record_options *options = capture->options;
	struct scope *scope = &capture->scope;
	pid_t command;
	int err = 0;

	if (options->allocs)
		err = alloc_log_open(&recorder->allocs, &capture->writer, scope);
	err = err ?: target_open(recorder->target, options, capture->epoll);
	if (err)
		return err;
	lift_limits();
	command = recorder->target->child.pid;
	capture->pid = options->machine ? 0 : options->pid ?: command;
	scope->recorder = getpid();
	scope->command = options->pid ? 0 : command;
	scope->exec_time = scope->command ? UINT64_MAX : 0;
	return name_expand(options, options->pid ?: command ?: getpid(), recorder->path);
}

/* Returns how many milliseconds may pass before the next time. */
static int drain(struct recorder *recorder)
{
	struct capture *capture = &recorder->capture;
	int timeout = capture->proc_tracker ? PROC_TRACKER_ROUND_MS : ROUND_MS;

	/* Samples last, so that a file that is cut has what explains them. */
	capture->horizon = monotonic_ns();
	perf_rings_drain(&recorder->side_band, capture);
	if (recorder->allocs)
		timeout = alloc_log_drain(recorder->allocs);
	capture->source->drain(capture);
	return timeout;
}

/* All in the first round, so that it sorts ahead of the samples that come meanwhile. */
static int describe_running(struct recorder *recorder)
{
	struct capture *capture = &recorder->capture;
	const struct scope *scope = &capture->scope;
	struct task_list all;
	int err;

	if (capture->options->pid)
		return running_describe(&capture->writer, capture->pid, recorder->start_ns);
	if (capture->pid)
		return 0;
	err = running_list(0, &all);
	for (size_t i = 0; i < all.count && !err; i++) {
		uint32_t pid = all.ids[i];

		if (pid != scope->recorder && pid != scope->command)
			err = running_describe(&capture->writer, all.ids[i], recorder->start_ns);
		if (monotonic_ns() - capture->horizon > PROC_TRACKER_ROUND_MS * NSEC_PER_MSEC)
			drain(recorder);
	}
	free(all.ids);
	return err;
}

/* To tell which programs the tracker missed. Only a command's own side band lists them all. */
static int count_programs(struct recorder *recorder)
{
	struct capture *capture = &recorder->capture;

	if (!recorder->allocs || !capture->pid || capture->proc_tracker)
		return 0;
	capture->scope.programs = json_object();
	return capture->scope.programs ? 0 : error_nomem();
}

static int prepare(struct recorder *recorder)
{
	struct capture *capture = &recorder->capture;
	struct preamble *preamble = &capture->preamble;
	int err;

	recorder->start_ns = monotonic_ns();
	preamble->settings = first_settings(recorder);
	err = preamble->settings ? probe_machine(&preamble->machine) : error_nomem();
	err = err ?: capture_open_source(capture, recorder->result);
	err = err ?: open_side_band(recorder);
	err = err ?: count_programs(recorder);
	err = err   ?:
		      writer_begin(&capture->writer, recorder->destination.fd, recorder->path,
				   preamble);
	if (err)
		return err;
	if (!preamble->events->attr.exclude_kernel)
		mappings_write_kernel(&capture->writer);
	return describe_running(recorder);
}

static int end_round(struct capture *capture)
{
	if (capture->scope.failed)
		return error_nomem();
	if (capture->proc_tracker)
		proc_tracker_end_round(capture->proc_tracker, &capture->writer);
	return writer_end_round(&capture->writer);
}

static int follow(struct recorder *recorder)
{
	struct capture *capture = &recorder->capture;
	uint64_t released = monotonic_ns();
	int timeout = 1, err = 0;

	while (!recorder->target->ended && !err) {
		struct epoll_event ready[64];
		int count = epoll_wait(capture->epoll, ready, ARRAY_SIZE(ready), timeout);

		if (recorder->allocs && !count &&
		    monotonic_ns() - capture->horizon < ALLOCS_ROUND_NS) {
			timeout = alloc_log_drain(recorder->allocs);
			continue;
		}
		timeout = drain(recorder);
		err = end_round(capture);
		/* The side band that tells of the exec may be denied, or have overflowed. */
		if (capture->scope.exec_time == UINT64_MAX &&
		    capture->horizon - released > ROUND_MS * NSEC_PER_MSEC)
			capture->scope.exec_time = released;
		for (int i = 0; i < count; i++)
			if (ready[i].data.ptr)
				target_update(recorder->target);
	}
	return err;
}

static int stop(struct recorder *recorder, json_t *statistics)
{
	struct capture *capture = &recorder->capture;
	int err;

	perf_rings_drain(&recorder->side_band, capture);
	err = capture->source->stop(capture, statistics);
	perf_rings_stop(&recorder->side_band, capture);
	if (!err && recorder->allocs)
		err = alloc_log_stop(recorder->allocs, statistics);
	if (!err && json_object_set_new(statistics, "lost_side_band",
					value_count(recorder->side_band.lost)))
		err = error_nomem();
	if (!err && recorder->side_band.missed_threads &&
	    json_object_set_new(statistics, "missed_threads", json_true()))
		err = error_nomem();
	return err;
}

static void summarise(const struct recorder *recorder, const json_t *statistics)
{
	const struct capture *capture = &recorder->capture;
	uint64_t events = json_integer_value(json_object_get(statistics, "alloc_events"));
	char allocs[80] = "";

	if (recorder->allocs)
		snprintf(allocs, sizeof(allocs), " and %s allocations and frees",
			 units_count(events).text);
	describe_trouble(recorder->result, recorder->path, capture->lost, statistics);
	result_note(recorder->result, "%s samples%s in %s: %s", units_count(capture->samples).text,
		    allocs, recorder->path, describe_sampling(&capture->preamble).text);
	if (recorder->target->expired && capture->options->command)
		result_note(recorder->result, "the time is up: asking %s to end",
			    *capture->options->command);
}

static int finish(struct recorder *recorder)
{
	struct capture *capture = &recorder->capture;
	json_t *statistics = json_pack("{s:o}", "end_ns", value_count(monotonic_ns()));
	int err = statistics ? stop(recorder, statistics) : error_nomem();

	err = err ?: end_round(capture) ?: writer_finish(&capture->writer, statistics);
	if (!err)
		summarise(recorder, statistics);
	json_decref(statistics);
	return err;
}

static int record(struct recorder *recorder)
{
	const struct record_options *options = recorder->capture.options;
	int err = destination_open(&recorder->destination, recorder->path, options->force);

	if (err)
		return err;
	err = prepare(recorder) ?: target_start(recorder->target, options);
	if (!err && destination_commit(&recorder->destination))
		result_note(recorder->result, "%s", error_message());
	err = err ?: follow(recorder) ?: finish(recorder);
	return destination_close(&recorder->destination) ?: err;
}

int recorder_run(const struct record_options *options, struct target *target, struct result *result)
{
	struct recorder *recorder = calloc(1, sizeof(*recorder));
	struct capture *capture;
	int err;

	if (!recorder)
		return error_nomem();
	recorder->result = result;
	recorder->target = target;
	capture = &recorder->capture;
	capture->options = options;
	capture->epoll = epoll_create1(EPOLL_CLOEXEC);
	err = capture->epoll < 0 ? error_sys("cannot start recording") : open_target(recorder);
	err = err ?: record(recorder);

	alloc_log_close(recorder->allocs);
	capture_close_source(capture);
	perf_rings_close(&recorder->side_band);
	proc_tracker_free(capture->proc_tracker);
	scope_free(&capture->scope);
	preamble_free(&capture->preamble);
	close(capture->epoll);
	free(recorder);
	return err;
}
