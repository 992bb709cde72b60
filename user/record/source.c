// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Choosing a source. */
#include <stdlib.h>

#include "base/error.h"
#include "record/source.h"

/* In order of preference. */
static const struct source *const sources[] = { &ibs_source, &perf_ibs_source, &pebs_source,
						&fault_source };

int capture_parse_source(const char *text, const char **name)
{
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		if (!strcasecmp(text, sources[i]->name)) {
			*name = sources[i]->name;
			return 0;
		}
	}
	return error_input("--source '%s' is not ibs, perf or faults", text);
}

/* The first option given that @source cannot honour, or NULL. */
static const char *unfit_option(const struct source *source, const struct record_options *options)
{
	if (source->is_ibs)
		return NULL;
	if (options->sampling.unit)
		return "--ibs";
	if (options->sampling.flags & PMUBENCH_COUNT_OPS)
		return "--count-ops";
	if (options->sampling.flags & PMUBENCH_L3_MISS_ONLY)
		return "--l3-miss-only";
	if (options->sampling.min_latency && !source->has_latency)
		return "--min-latency";
	return options->all_ops ? "--all-ops" : NULL;
}

static bool is_candidate(const struct source *source, const struct capture *capture)
{
	const char *wanted = capture->options->source;
	bool intel = capture->preamble.machine.model.vendor == VENDOR_INTEL;

	if (source->vendor && intel != (source->vendor == VENDOR_INTEL))
		return false;
	return wanted ? !strcmp(wanted, source->name) : !unfit_option(source, capture->options);
}

int capture_open_source(struct capture *capture, struct result *result)
{
	int err = -ENODEV;

	for (size_t i = 0; i < ARRAY_SIZE(sources) && (err == -ENODEV || err == -EACCES); i++) {
		const char *option = unfit_option(sources[i], capture->options);

		if (!is_candidate(sources[i], capture))
			continue;
		if (option)
			return error_input("%s is for IBS, not %s", option,
					   sources[i]->has_latency ? "PEBS" : "--source faults");
		if (capture->source)
			result_note(result, "not using %s: %s", capture->source->name,
				    error_message());
		capture_close_source(capture);
		capture->preamble.event_count = 0;
		capture->source = sources[i];
		err = capture->source->open(capture);
	}
	if (!err && json_object_set_new(capture->preamble.settings, "source",
					json_string(capture->source->name)))
		return error_nomem();
	return err;
}

void capture_close_source(struct capture *capture)
{
	if (capture->source)
		capture->source->close(capture);
	capture->source = NULL;
	capture->state = NULL;
}
