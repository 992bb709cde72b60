// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Page faults, through perf_event: real addresses without a PMU. Minor and major faults are
 * counted once the page is there; the event "page-faults" comes before, with no physical address.
 */
#include "base/array.h"
#include "counters/perf_open.h"
#include "record/perf_rings.h"

/* A thread can fault a million times a second. */
#define RING_BYTES BIT(21)

static int add_event(struct capture *capture, uint64_t config, const char *name, bool physical)
{
	const struct record_options *options = capture->options;
	/* The data source says nothing, but perf mem and perf c2c want the field. */
	struct file_event event = {
		.attr = perf_rings_attr(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_ADDR |
					PERF_SAMPLE_DATA_SRC |
					(physical ? PERF_SAMPLE_PHYS_ADDR : 0)),
	};

	event.attr.type = PERF_TYPE_SOFTWARE;
	event.attr.config = config;
	event.attr.sample_period = options->sampling.period ?: 1;
	event.attr.exclude_kernel = !options->kernel;
	snprintf(event.name, sizeof(event.name), "%s%s", name, options->kernel ? "" : ":u");
	return array_append(capture->preamble.events, capture->preamble.event_count, event);
}

static int open_events(struct capture *capture, bool physical)
{
	struct preamble *preamble = &capture->preamble;
	int err;

	preamble->event_count = 0;
	err = add_event(capture, PERF_COUNT_SW_PAGE_FAULTS_MIN, "minor-faults", physical) ?:
		      add_event(capture, PERF_COUNT_SW_PAGE_FAULTS_MAJ, "major-faults", physical);
	return err   ?:
		       perf_rings_open(capture->state, capture, preamble->events,
				       preamble->event_count, RING_BYTES);
}

static int fault_open(struct capture *capture)
{
	json_t *settings = capture->preamble.settings;
	struct perf_rings *rings = calloc(1, sizeof(*rings));
	int err;

	if (!rings)
		return error_nomem();
	capture->state = rings;
	err = open_events(capture, true);
	/* Physical addresses take more privilege than the rest. */
	if (perf_is_denial(err) && !rings->fd_count)
		err = open_events(capture, false);
	if (err)
		return err;
	if (json_object_update_new(
		    settings, json_pack("{s:I, s:s}", "period",
					(json_int_t)capture->preamble.events->attr.sample_period,
					"period_unit", "faults")))
		return error_nomem();
	return 0;
}

static void fault_drain(struct capture *capture)
{
	perf_rings_drain(capture->state, &capture->writer);
}

static int fault_stop(struct capture *capture, json_t *statistics UNUSED)
{
	struct record_origin origin = { .time = monotonic_ns() };
	struct perf_rings *rings = capture->state;

	perf_rings_stop(rings, &capture->writer);
	/* The total, as perf writes it at the end. */
	if (rings->lost)
		writer_lost(&capture->writer, &origin, rings->lost);
	capture->samples = rings->samples;
	capture->lost = rings->lost;
	return 0;
}

static void fault_close(struct capture *capture)
{
	if (capture->state)
		perf_rings_close(capture->state);
	free(capture->state);
}

const struct source fault_source = {
	.name = "faults",
	.open = fault_open,
	.drain = fault_drain,
	.stop = fault_stop,
	.close = fault_close,
};
