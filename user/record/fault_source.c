// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Page faults, through perf_event: real addresses without a PMU. Minor and major faults are
 * counted once the page is there; the event "page-faults" comes before, with no physical address.
 */
#include "base/array.h"
#include "record/perf_rings.h"

/* A thread can fault a million times a second. */
#define RING_BYTES BIT(21)

static int add_event(struct capture *capture, uint64_t config, const char *name)
{
	const struct record_options *options = capture->options;
	/* The data source says nothing, but perf mem and perf c2c want the field. */
	struct file_event event = {
		.attr = perf_rings_attr(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_ADDR |
					PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR),
	};

	event.attr.type = PERF_TYPE_SOFTWARE;
	event.attr.config = config;
	event.attr.sample_period = options->sampling.period ?: 1;
	event.attr.exclude_kernel = !options->kernel;
	snprintf(event.name, sizeof(event.name), "%s%s", name, options->kernel ? "" : ":u");
	return array_append(capture->preamble.events, capture->preamble.event_count, event);
}

static int fault_open(struct capture *capture)
{
	json_t *settings = capture->preamble.settings;
	int err = perf_source_begin(capture);

	err = err ?: add_event(capture, PERF_COUNT_SW_PAGE_FAULTS_MIN, "minor-faults");
	err = err ?: add_event(capture, PERF_COUNT_SW_PAGE_FAULTS_MAJ, "major-faults");
	err = err ?: perf_source_open(capture, RING_BYTES);
	if (err)
		return err;
	if (json_object_update_new(
		    settings, json_pack("{s:I, s:s}", "period",
					(json_int_t)capture->preamble.events->attr.sample_period,
					"period_unit", "faults")))
		return error_nomem();
	return 0;
}

const struct source fault_source = {
	.name = "faults",
	.open = fault_open,
	.drain = perf_source_drain,
	.stop = perf_source_stop,
	.close = perf_source_close,
};
