// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "base/array.h"
#include "base/sysfile.h"
#include "module/sampling.h"
#include "record/ibs_event.h"
#include "record/ibs_record.h"
#include "record/perf_rings.h"

struct pmubench_attach ibs_request(const struct record_options *options)
{
	struct pmubench_attach request = {
		.streams = PMUBENCH_STREAM_SAMPLES,
		.filter = options->kernel ? 0 : PMUBENCH_USER_ONLY,
		.sampling = options->sampling,
	};

	request.sampling.unit = request.sampling.unit ?: PMUBENCH_UNIT_OP;
	if (request.sampling.unit == PMUBENCH_UNIT_OP && !options->all_ops)
		request.filter |= PMUBENCH_MEMORY_ONLY;
	return request;
}

int ibs_describe(const struct pmubench_attach *attach, struct preamble *preamble)
{
	const struct pmubench_sampling *sampling = &attach->sampling;
	const char *pmu = sampling->unit == PMUBENCH_UNIT_OP ? IBS_OP_PMU : IBS_FETCH_PMU;
	struct file_event event = { .attr = perf_rings_attr(IBS_SAMPLE_TYPE) };
	char path[64];
	long type = PERF_TYPE_MAX;
	json_t *settings =
		json_pack("{s:s, s:I, s:s, s:b, s:b, s:b, s:i, s:I}", "unit",
			  sampling_unit_name(sampling), "period", (json_int_t)sampling->period,
			  "period_unit", sampling_period_name(sampling), "memory_only",
			  attach->filter & PMUBENCH_MEMORY_ONLY, "kernel",
			  !(attach->filter & PMUBENCH_USER_ONLY), "l3_miss_only",
			  sampling->flags & PMUBENCH_L3_MISS_ONLY, "min_latency",
			  sampling->min_latency, "ibs_caps", (json_int_t)attach->ibs_caps);

	if (json_object_update_new(preamble->settings, settings))
		return error_nomem();
	/* Any free number serves, since the file says which PMU it stands for. */
	snprintf(path, sizeof(path), PMU_FOLDER "/%s/type", pmu);
	sysfile_read_long(path, &type);
	event.attr.type = type;
	event.attr.sample_period = sampling->period;
	event.attr.exclude_kernel = attach->filter & PMUBENCH_USER_ONLY;
	snprintf(event.pmu, sizeof(event.pmu), "%s", pmu);
	snprintf(event.name, sizeof(event.name), "%s//", pmu);
	return array_append(preamble->events, preamble->event_count, event);
}
