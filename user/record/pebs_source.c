// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Intel's PEBS loads and stores, through perf_event, with the events that the kernel names. */
#include "base/array.h"
#include "base/sysfile.h"
#include "counters/perf_open.h"
#include "record/pebs_source.h"
#include "record/perf_rings.h"

/* perf's defaults. */
#define FREQUENCY 4000
#define LATENCY 30

#define MIN_LATENCY 3
#define MAX_LATENCY 0xffff
#define RING_BYTES BIT(20)
#define SAMPLE_TYPE                                                                        \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD | \
	 PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR)

static long pmu_number(const char *folder, const char *pmu, const char *file)
{
	char path[PATH_MAX];
	long number = 0;

	snprintf(path, sizeof(path), "%s/%s/%s", folder, pmu, file);
	sysfile_read_long(path, &number);
	return number;
}

static struct file_event common_part(const char *folder, const char *pmu,
				     const struct record_options *options)
{
	struct file_event event = { .attr = perf_rings_attr(SAMPLE_TYPE) };
	long most = FREQUENCY;

	/* The kernel lowers its limit when interrupts are slow. */
	sysfile_read_long("/proc/sys/kernel/perf_event_max_sample_rate", &most);
	event.attr.type = pmu_number(folder, pmu, "type");
	event.attr.precise_ip = pmu_number(folder, pmu, "caps/max_precise");
	event.attr.exclude_kernel = !options->kernel;
	event.attr.exclude_guest = true;
	event.attr.freq = !options->sampling.period;
	event.attr.sample_period = options->sampling.period ?: MIN(most, FREQUENCY);
	snprintf(event.pmu, sizeof(event.pmu), "%s", pmu);
	return event;
}

/* False: the PMU has no such event. */
static bool encode(const char *folder, const char *name, struct file_event *event)
{
	char path[PATH_MAX], text[64], latency[32] = "";
	unsigned int code, mask;

	snprintf(path, sizeof(path), "%s/%s/events/%s", folder, event->pmu, name);
	if (sysfile_read(path, text, sizeof(text)) ||
	    sscanf(text, "event=%x,umask=%x", &code, &mask) != 2)
		return false;
	event->attr.config = code | mask << 8;
	if (event->attr.config1)
		snprintf(latency, sizeof(latency), ",ldlat=%llu", event->attr.config1);
	snprintf(event->name, sizeof(event->name), "%s/%s%s/%sP", event->pmu, name, latency,
		 event->attr.exclude_kernel ? "u" : "");
	return true;
}

static int add_pmu(const char *folder, const char *pmu, const struct record_options *options,
		   struct preamble *preamble, uint32_t *members)
{
	struct file_event loads = common_part(folder, pmu, options), stores = loads, aux = loads;
	int err = 0;

	loads.attr.config1 = options->sampling.min_latency ?: LATENCY;
	if (!loads.attr.precise_ip || !encode(folder, "mem-loads", &loads))
		return 0;
	/* From Sapphire Rapids on, loads have a data source only while this one leads them. */
	if (encode(folder, "mem-loads-aux", &aux)) {
		/* Any more would put it on counter 0, which is the only one for stores. */
		aux.attr.precise_ip = 2;
		err = array_append(preamble->events, preamble->event_count, aux);
		*members |= BIT(preamble->event_count);
	}
	err = err ?: array_append(preamble->events, preamble->event_count, loads);
	if (!err && !options->sampling.min_latency && encode(folder, "mem-stores", &stores))
		err = array_append(preamble->events, preamble->event_count, stores);
	return err;
}

int pebs_events(const char *folder, const struct record_options *options, struct preamble *preamble,
		uint32_t *members)
{
	static const char *const pmus[] = { "cpu", "cpu_core", "cpu_atom", "cpu_lowpower" };
	uint32_t latency = options->sampling.min_latency;
	int err = 0;

	if (latency && (latency < MIN_LATENCY || latency > MAX_LATENCY))
		return error_input("--min-latency %u is out of range: PEBS takes %d to %d cycles",
				   latency, MIN_LATENCY, MAX_LATENCY);
	for (size_t i = 0; i < ARRAY_SIZE(pmus) && !err; i++)
		err = add_pmu(folder, pmus[i], options, preamble, members);
	if (!err && !preamble->event_count)
		return error_set(ENODEV, "this machine has no PEBS for memory accesses");
	return err;
}

static int pebs_open(struct capture *capture)
{
	const struct record_options *options = capture->options;
	struct preamble *preamble = &capture->preamble;
	int err = perf_source_begin(capture);
	struct perf_rings *rings = capture->state;

	err = err ?: pebs_events(PMU_FOLDER, options, preamble, &rings->members);
	err = err ?: perf_source_open(capture, RING_BYTES);
	if (err == -EBUSY)
		return error_set(
			EBUSY,
			"the module holds the counters that PEBS needs: run 'pmubench-ctl disable', or use --source faults");
	if (err == -EINVAL && !error_is_input())
		err = -EOPNOTSUPP;
	if (err == -EOPNOTSUPP || err == -ENOENT)
		return error_set(ENODEV, "the kernel refuses PEBS here: %s", error_message());
	if (err)
		return err;
	if (json_object_update_new(
		    preamble->settings,
		    json_pack("{s:b, s:I, s:s, s:i, s:b}", "pebs", true, "period",
			      (json_int_t)preamble->events->attr.sample_period, "period_unit",
			      options->sampling.period ? "accesses" : "Hz", "min_latency",
			      options->sampling.min_latency ?: LATENCY, "stores",
			      !options->sampling.min_latency)))
		return error_nomem();
	return 0;
}

const struct source pebs_source = {
	.name = "perf",
	.vendor = VENDOR_INTEL,
	.has_latency = true,
	.open = pebs_open,
	.drain = perf_source_drain,
	.stop = perf_source_stop,
	.close = perf_source_close,
};
