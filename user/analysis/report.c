// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "analysis/report.h"
#include "base/error.h"
#include "base/text.h"
#include "perfdata/describe.h"

/* The first is the default. */
static const struct view *const views[] = { &threads_view };

struct analysis {
	struct report report;
	const struct view *view;
	void *state;
	struct result *result;
	struct recording recording;
	/* Of the current recording. perf may tell of one loss in both kinds of record. */
	uint64_t ring_losses, sample_losses, unreadable, throttles;
	uint64_t recorded, lost;
	char source[16];
	struct description sampling;
	json_t *recordings;
};

const struct view *report_find_view(const char *name, const char **guess)
{
	struct text_guess nearest = { .typed = name };

	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		if (!strcasecmp(name, views[i]->name))
			return views[i];
		text_guess_try(&nearest, views[i]->name);
	}
	*guess = nearest.best;
	return NULL;
}

static const char *take_address(const char *text, uint64_t *address)
{
	char *end;

	text += strspn(text, " ");
	errno = 0;
	*address = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return errno || !isdigit(*text) ? NULL : end + strspn(end, " ");
}

int report_parse_range(const char *what, const char *text, struct address_range *range)
{
	const char *rest = take_address(text, &range->start);

	rest = rest && *rest == '-' ? take_address(rest + 1, &range->end) : NULL;
	if (!rest || *rest)
		return error_input("%s '%s' is not a range such as 0x7f0000-0x7fa000", what, text);
	return range->start < range->end ? 0 : error_input("%s '%s' is an empty range", what, text);
}

static bool passes(const struct report_options *options, const struct access *access)
{
	uint64_t address = access->sample.address;

	return !options->virtual.end ||
	       (address && address >= options->virtual.start && address < options->virtual.end);
}

static int take_sample(struct analysis *analysis, const struct record *record)
{
	struct report *report = &analysis->report;
	struct access access;

	if (!access_decode(&analysis->recording.preamble, record, &access)) {
		analysis->unreadable++;
		return 0;
	}
	analysis->recorded++;
	if (!passes(report->options, &access))
		return 0;
	report->samples++;
	access.thread = tasks_sampled(&report->tasks, access.sample.pid, access.sample.tid);
	return access.thread ? analysis->view->add(analysis->state, &access) : error_nomem();
}

static int take_record(void *context, const struct record *record)
{
	struct analysis *analysis = context;
	struct cursor body = record->body;

	switch (record->header.type) {
	case PERF_RECORD_SAMPLE:
		return take_sample(analysis, record);
	case PERF_RECORD_LOST:
		cursor_u64(&body); /* the event's id */
		analysis->ring_losses += cursor_u64(&body);
		return 0;
	case PERF_RECORD_LOST_SAMPLES:
		analysis->sample_losses += cursor_u64(&body);
		return 0;
	case PERF_RECORD_THROTTLE:
		analysis->throttles++;
		return 0;
	default:
		return tasks_apply(&analysis->report.tasks, record);
	}
}

static bool is_fault(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
						    attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
						    attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

static const char *source_of(const struct preamble *preamble)
{
	const char *own = json_string_value(json_object_get(preamble->settings, "source"));

	for (size_t i = 0; !own && i < preamble->event_count; i++) {
		const struct perf_event_attr *attr = &preamble->events[i].attr;

		if (!is_fault(attr) &&
		    !(attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY))
			return "perf";
	}
	return own ?: "faults";
}

/* Samples that stand for different things must not be added up. */
static int check_comparable(struct analysis *analysis)
{
	const struct recording *recording = &analysis->recording;
	struct description sampling = describe_sampling(&recording->preamble);

	if (!json_array_size(analysis->recordings)) {
		snprintf(analysis->source, sizeof(analysis->source), "%s",
			 source_of(&recording->preamble));
		analysis->report.first_touches = !strcmp(analysis->source, "faults");
		analysis->sampling = sampling;
	}
	if (strcmp(sampling.text, analysis->sampling.text))
		return error_input("%s (%s) was not sampled like %s (%s): report them one by one",
				   recording->path, sampling.text,
				   analysis->report.options->paths[0], analysis->sampling.text);
	if (analysis->report.options->virtual.end &&
	    !(recording->preamble.events->attr.sample_type & (PERF_SAMPLE_ADDR | PERF_SAMPLE_RAW)))
		return error_input(
			"%s holds no data addresses, which --virt needs: give perf record -d",
			recording->path);
	return 0;
}

static int account_for(struct analysis *analysis)
{
	const struct recording *recording = &analysis->recording;
	const struct machine *machine = &recording->preamble.machine;
	uint64_t lost = MAX(analysis->ring_losses, analysis->sample_losses);
	struct result *result = analysis->result;
	const char *path = recording->path;
	json_t *entry;

	analysis->lost += lost;
	if (recording->cut)
		result_note(result, "%s was cut short: this is what came before the cut", path);
	if (recording->damaged_at)
		result_note(result, "%s is damaged at byte %" PRIu64 ": this is what came before",
			    path, recording->damaged_at);
	if (analysis->unreadable)
		result_note(result, "%s: %" PRIu64 " damaged samples were left out", path,
			    analysis->unreadable);
	if (analysis->throttles)
		result_note(result, "%s: the kernel paused sampling %" PRIu64 " times", path,
			    analysis->throttles);
	describe_trouble(result, path, lost, recording->statistics);

	entry = json_pack(
		"{s:o, s:o, s:o, s:b, s:O?, s:O?}", "path", value_text(path), "host",
		value_text(machine->hostname), "cpu_model",
		value_text(machine->model.family ? cpu_model_id(&machine->model).text : NULL),
		"complete", !recording->cut && !recording->damaged_at && !analysis->unreadable,
		"settings", recording->preamble.settings, "statistics", recording->statistics);
	return json_array_append_new(analysis->recordings, entry) ? error_nomem() : 0;
}

static int analyse(struct analysis *analysis, const char *path)
{
	int err = recording_open(&analysis->recording, path) ?: check_comparable(analysis);

	analysis->ring_losses = analysis->sample_losses = 0;
	analysis->unreadable = analysis->throttles = 0;
	tasks_begin_recording(&analysis->report.tasks, path);
	err = err								    ?:
		      recording_replay(&analysis->recording, take_record, analysis) ?:
		      account_for(analysis);
	recording_close(&analysis->recording);
	return err;
}

/* One of the module's counts, over all recordings, if each has it. */
static void add_total(struct analysis *analysis, const char *key, const char *title)
{
	uint64_t total = 0;
	json_t *recording;
	size_t i;

	json_array_foreach(analysis->recordings, i, recording) {
		const json_t *count =
			json_object_get(json_object_get(recording, "statistics"), key);

		if (!json_is_integer(count))
			return;
		total += json_integer_value(count);
	}
	result_fact(analysis->result, key, title, UNIT_COUNT, value_count(total));
}

static void add_facts(struct analysis *analysis)
{
	const struct report *report = &analysis->report;
	struct result *result = analysis->result;

	result_fact(result, "source", "Source", UNIT_NONE, value_text(analysis->source));
	result_fact(result, "sampling", "Sampling", UNIT_NONE, value_text(analysis->sampling.text));
	add_total(analysis, "taken", "Taken");
	add_total(analysis, "filtered", "Filtered");
	result_fact(result, "lost", "Lost", UNIT_COUNT, value_count(analysis->lost));
	result_fact(result, "recorded", report->options->virtual.end ? "Recorded" : NULL,
		    UNIT_COUNT, value_count(analysis->recorded));
	result_fact(result, "samples", "Samples", UNIT_COUNT, value_count(report->samples));
	result_fact(result, "first_touches", NULL, UNIT_NONE, json_boolean(report->first_touches));
	result_fact(result, "recordings", NULL, UNIT_NONE, json_incref(analysis->recordings));
	if (report->first_touches)
		result_note(result,
			    "page faults show who touched each page first, not who uses it most");
}

/* Shows when each CPU last sampled, so that one that fell silent stands out. */
static void add_cpu_table(struct result *result, const json_t *recording, bool all)
{
	static const struct column columns[] = {
		{ "cpu", "CPU", UNIT_NONE },
		{ "taken", "Taken", UNIT_COUNT },
		{ "kept", "Kept", UNIT_COUNT },
		{ "lost", "Lost", UNIT_COUNT },
		{ "restarts", "Restarts", UNIT_COUNT },
		{ "throttles", "Throttles", UNIT_COUNT },
		{ "last", "Last sample at", UNIT_NS },
	};
	const json_t *start = json_object_get(json_object_get(recording, "settings"), "start_ns");
	struct table *table =
		result_table(result, NULL, json_string_value(json_object_get(recording, "path")));
	json_t *cpu;
	size_t i;

	table_columns(table, columns, ARRAY_SIZE(columns));
	json_array_foreach(json_object_get(json_object_get(recording, "statistics"), "cpus"), i,
			   cpu) {
		uint64_t last = json_integer_value(json_object_get(cpu, "last_sample_ns"));
		json_t *row;

		if (!json_is_object(cpu) ||
		    !(all || json_integer_value(json_object_get(cpu, "restarts"))))
			continue;
		row = json_copy(cpu);
		json_object_set_new(row, "last",
				    last ? value_count(last - json_integer_value(start)) :
					   json_null());
		table_row(table, row);
	}
}

int report_run(const struct report_options *options, struct result *result)
{
	const struct view *view = options->view ?: views[0];
	struct analysis analysis = {
		.report.options = options,
		.view = view,
		.state = calloc(1, view->state_size),
		.result = result,
		.recordings = json_array(),
	};
	int err = analysis.state && analysis.recordings ? 0 : error_nomem();

	for (size_t i = 0; i < options->path_count && !err; i++)
		err = analyse(&analysis, options->paths[i]);
	if (!err) {
		add_facts(&analysis);
		err = view->finish(analysis.state, &analysis.report, result);
	}
	for (size_t i = 0; i < options->path_count && !err; i++)
		add_cpu_table(result, json_array_get(analysis.recordings, i), options->all);
	if (analysis.state)
		view->free(analysis.state);
	free(analysis.state);
	tasks_free(&analysis.report.tasks);
	json_decref(analysis.recordings);
	return err;
}
