// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * IBS through Linux's driver. That can filter neither by mode nor by kind of op, so we do, and the
 * registers of what is kept are written as the module's are.
 */
#include <cpuid.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "counters/perf_open.h"
#include "module/sampling.h"
#include "record/ibs_event.h"
#include "record/ibs_record.h"
#include "record/perf_rings.h"

#define RING_BYTES BIT(21)
#define CAPS_LEAF 0x8000001b
#define PERIOD_STEP 16

#define CONFIG_COUNT_OPS BIT(19)
#define CONFIG_OP_L3_MISS_ONLY BIT(16)
#define CONFIG_FETCH_L3_MISS_ONLY BIT(59)
#define CAP_BRANCH_TARGET BIT(5)

/* What we ask the kernel for. */
struct raw_sample {
	struct perf_event_header header;
	uint64_t ip;
	uint32_t pid, tid;
	uint64_t time;
	uint32_t cpu, reserved;
	uint32_t size, caps;
	uint64_t registers[];
};

static bool is_kernel(uint64_t address)
{
	return address >> 63;
}

/* As the module judges it: a late interrupt says nothing of the mode, so the addresses do. */
static bool wants_op(const struct record_options *options, struct pmubench_op *op, uint32_t caps)
{
	bool accesses = op->data3 & (PMUBENCH_OP_LOAD | PMUBENCH_OP_STORE);

	if (!accesses || !(op->data3 & PMUBENCH_OP_LINEAR_VALID))
		op->linear = 0;
	if (!(op->data & PMUBENCH_OP_BRANCH) || !(caps & CAP_BRANCH_TARGET))
		op->branch_target = 0;
	return (accesses || options->all_ops) &&
	       (options->kernel || !(op->data & PMUBENCH_OP_RIP_INVALID ||
				     is_kernel(op->rip | op->linear | op->branch_target)));
}

static bool convert(struct capture *capture, const uint64_t *words)
{
	const struct record_options *options = capture->options;
	const struct raw_sample *raw = (const void *)words;
	struct ibs_decoder decoder = ibs_decoder(&capture->preamble.machine.model, raw->caps);
	bool fetch = options->sampling.unit == PMUBENCH_UNIT_FETCH;
	struct pmubench_record record = { fetch ? PMUBENCH_RECORD_FETCH : PMUBENCH_RECORD_OP,
					  raw->cpu, raw->time,
					  .op.task = { .pid = raw->pid, .tid = raw->tid } };

	memcpy((char *)&record + offsetof(struct pmubench_record, op.ctl), raw->registers,
	       MIN(raw->size - sizeof(raw->caps), sizeof(struct ibs_op_registers)));
	if (fetch ? !options->kernel && is_kernel(record.fetch.linear) :
		    !wants_op(options, &record.op, raw->caps))
		return false;
	return ibs_record_write(&capture->writer, &decoder, &record);
}

static int require(const struct file_event *event, const char *field, const char *option)
{
	char path[128];

	snprintf(path, sizeof(path), PMU_FOLDER "/%s/format/%s", event->pmu, field);
	if (access(path, F_OK))
		return error_set(EOPNOTSUPP, "perf_event has no %s for %s on this CPU and kernel",
				 option, event->pmu);
	return 0;
}

static int configure(struct file_event *event, const struct pmubench_sampling *sampling)
{
	bool fetch = sampling->unit == PMUBENCH_UNIT_FETCH;
	struct perf_event_attr *attr = &event->attr;
	int err = 0;

	if (sampling->period < PMUBENCH_MIN_PERIOD ||
	    sampling->period > (fetch ? PMUBENCH_MAX_FETCH_PERIOD : PMUBENCH_MAX_OP_PERIOD))
		return sampling_refused(sampling, -ERANGE, "");
	if (sampling->flags & PMUBENCH_COUNT_OPS) {
		attr->config |= CONFIG_COUNT_OPS;
		err = require(event, "cnt_ctl", "--count-ops");
	}
	if (sampling->flags & PMUBENCH_L3_MISS_ONLY) {
		attr->config |= fetch ? CONFIG_FETCH_L3_MISS_ONLY : CONFIG_OP_L3_MISS_ONLY;
		err = err ?: require(event, "l3missonly", "--l3-miss-only");
	}
	if (sampling->min_latency) {
		attr->config1 = sampling->min_latency;
		err = err ?: require(event, "ldlat", "--min-latency");
	}
	attr->sample_type = perf_rings_attr(PERF_SAMPLE_IP | PERF_SAMPLE_RAW).sample_type;
	attr->exclude_kernel = attr->exclude_hv = false;
	/* So that it is never multiplexed with another user's unnoticed. */
	attr->pinned = true;
	return err;
}

/* A pinned event that finds IBS taken reads as the end of a file. */
static int check_free(struct perf_event_attr attr, bool per_cpu)
{
	uint64_t count;
	bool taken;
	int fd;

	attr.disabled = false;
	fd = per_cpu ? perf_open(&attr, -1, sched_getcpu(), -1) : perf_open(&attr, 0, -1, -1);
	if (fd < 0)
		return perf_is_denial(fd) ? -EACCES : fd;
	taken = !read(fd, &count, sizeof(count));
	close(fd);
	if (taken)
		return error_set(EBUSY, "IBS is busy: the module or another profiler is using it");
	return 0;
}

static int open_event(struct capture *capture, struct file_event *event)
{
	struct perf_rings *rings = capture->state;
	int err = check_free(event->attr, !capture->pid);

	/* Before Linux 6.2, IBS cannot follow a task. */
	if (err == -EINVAL && capture->pid) {
		rings->per_cpu = capture->scope.by_thread = true;
		err = check_free(event->attr, true);
	}
	rings->convert = convert;
	err = err ?: perf_rings_open(rings, capture, event, 1, RING_BYTES);
	free(event->ids);
	return err;
}

static int perf_ibs_open(struct capture *capture)
{
	struct pmubench_attach attach = ibs_request(capture->options);
	struct pmubench_sampling *sampling = &attach.sampling;
	unsigned int ebx, ecx, edx;
	struct file_event event;
	int err;

	if (access(PMU_FOLDER "/" IBS_OP_PMU, F_OK))
		return error_set(ENODEV, "this machine has no IBS");
	__cpuid(CAPS_LEAF, attach.ibs_caps, ebx, ecx, edx);
	sampling->period = sampling->period ?: PMUBENCH_DEFAULT_PERIOD;
	err = perf_source_begin(capture) ?: ibs_describe(&attach, &capture->preamble);
	if (err)
		return err;
	event = *capture->preamble.events;
	event.attr.sample_period -= sampling->period % PERIOD_STEP;
	return configure(&event, sampling) ?: open_event(capture, &event);
}

static int perf_ibs_stop(struct capture *capture, json_t *statistics)
{
	const struct perf_rings *rings = capture->state;
	int err = perf_source_stop(capture, statistics);

	if (!err &&
	    json_object_update_new(
		    statistics,
		    json_pack("{s:o, s:o, s:o, s:o}", "taken",
			      value_count(rings->samples + rings->filtered + capture->lost), "kept",
			      value_count(rings->samples), "filtered", value_count(rings->filtered),
			      "lost", value_count(capture->lost))))
		return error_nomem();
	return err;
}

const struct source perf_ibs_source = {
	.name = "perf",
	.vendor = VENDOR_AMD,
	.is_ibs = true,
	.open = perf_ibs_open,
	.drain = perf_source_drain,
	.stop = perf_ibs_stop,
	.close = perf_source_close,
};
