// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <inttypes.h>
#include <stdlib.h>

#include "analysis/stream.h"
#include "base/error.h"

/* Samples are resolved some at a time, so that their cache misses overlap. */
#define BATCH 32

/* The replay of one recording. */
struct pass {
	struct stream *stream;
	unsigned int resolve;
	access_visitor *visit;
	void *context;
	struct recording recording;
	struct access_decoder decoder;
	struct idmap verdicts;
	struct access batch[BATCH];
	size_t waiting;
	bool has_begun;
	/* perf may tell of one loss in both kinds of record. */
	uint64_t ring_losses, sample_losses, unreadable, throttles;
};

static unsigned int what_it_tells(const struct access *access)
{
	const struct sample *sample = &access->sample;

	return !!sample->address * TELLS_ADDRESS | (sample->cpu != SAMPLE_NO_CPU) * TELLS_CPU |
	       !!sample->physical * TELLS_PHYSICAL | !!access->locality * TELLS_NODES |
	       (access->kind.level < LEVEL_UNKNOWN) * TELLS_LEVEL |
	       !!sample->latency * TELLS_LATENCY | !!access->kind.tlb * TELLS_TLB |
	       (access->kind.loads | access->kind.stores) * TELLS_OPERATION;
}

static int visit_access(struct pass *pass, struct access *access)
{
	struct stream *stream = pass->stream;
	const struct filter *filter = &stream->options->filter;
	int err = 0;

	access->object = NULL;
	if (pass->resolve & RESOLVE_OBJECTS && access->sample.address)
		err = memory_resolve(&stream->memory, access);
	if (err || (filter->set && !filter_passes(filter, &pass->verdicts, access)))
		return err;
	stream->samples++;
	return pass->visit(pass->context, access);
}

/* Due before anything changes what the waiting samples would resolve to. */
static int flush(struct pass *pass)
{
	struct access *access, *end = pass->batch + pass->waiting;
	int err = 0;

	pass->waiting = 0;
	for (access = pass->batch; access < end && pass->resolve & RESOLVE_CODE; access++) {
		access->location = code_locate(&pass->stream->code, access->thread->process,
					       access->sample.ip);
		if (!access->location)
			return error_nomem();
		__builtin_prefetch(&access->location->function);
	}
	for (access = pass->batch; access < end && !err; access++)
		err = visit_access(pass, access);
	return err;
}

static int take_sample(struct pass *pass, const struct record *record)
{
	struct access *access = &pass->batch[pass->waiting];
	struct stream *stream = pass->stream;

	if (!access_decode(&pass->decoder, record, access)) {
		pass->unreadable++;
		return 0;
	}
	if (pass->resolve & RESOLVE_CODE)
		code_expect(&stream->code, access->sample.ip);
	if (!pass->has_begun)
		stream->memory.epoch = record->time;
	pass->has_begun = true;
	access->time = record->time - MIN(record->time, stream->memory.epoch);
	stream->duration = MAX(stream->duration, access->time);
	stream->recorded++;
	stream->tells |= what_it_tells(access);
	access->thread = tasks_sampled(&stream->tasks, access->sample.pid, access->sample.tid);
	if (!access->thread)
		return error_nomem();
	return ++pass->waiting < BATCH ? 0 : flush(pass);
}

static int take_other(struct pass *pass, const struct record *record)
{
	struct cursor body = record->body;

	switch (record->header.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return pass->resolve ? memory_map(&pass->stream->memory, record) : 0;
	case PERF_RECORD_LOST:
		cursor_u64(&body); /* the event's id */
		pass->ring_losses += cursor_u64(&body);
		return 0;
	case PERF_RECORD_LOST_SAMPLES:
		pass->sample_losses += cursor_u64(&body);
		return 0;
	case PERF_RECORD_THROTTLE:
		pass->throttles++;
		return 0;
	default:
		return tasks_apply(&pass->stream->tasks, record);
	}
}

static int take_record(void *pass, const struct record *record)
{
	if (record->header.type == PERF_RECORD_SAMPLE)
		return take_sample(pass, record);
	return flush(pass) ?: take_other(pass, record);
}

static int take_allocation(void *context, const struct alloc_event *event)
{
	struct pass *pass = context;

	return flush(pass) ?: memory_apply(&pass->stream->memory, event);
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

static uint64_t rate_of(const struct preamble *preamble)
{
	const struct perf_event_attr *attr = &preamble->events->attr;

	return attr->freq ? -attr->sample_freq : attr->sample_period;
}

static void describe(struct stream *stream, const struct preamble *preamble)
{
	const struct file_event *event = preamble->events;

	snprintf(stream->source, sizeof(stream->source), "%s", source_of(preamble));
	stream->sampling = describe_sampling(preamble);
	stream->rate = rate_of(preamble);
	stream->first_touches = !strcmp(stream->source, "faults");
	stream->is_census = stream->first_touches && stream->rate == 1;
	stream->fetches = !strcmp(event->pmu, IBS_FETCH_PMU);
	stream->tells = stream->first_touches ? 0 : TELLS_TRAFFIC;
}

/* Samples that stand for different things must not be added up or compared. */
static int check_alike(const struct stream *stream, const char *path, const char *sampling,
		       uint64_t rate)
{
	const char *first = stream->options->paths[0];

	if (strcmp(sampling, stream->sampling.text))
		return error_input("%s (%s) was not sampled like %s (%s): report them one by one",
				   path, sampling, first, stream->sampling.text);
	if (rate != stream->rate)
		return error_input("%s was not sampled like %s: their periods differ", path, first);
	return 0;
}

static int check_comparable(struct stream *stream, const struct recording *recording)
{
	const struct preamble *preamble = &recording->preamble;

	if (!json_array_size(stream->recordings))
		describe(stream, preamble);
	return check_alike(stream, recording->path, describe_sampling(preamble).text,
			   rate_of(preamble));
}

int stream_compare(const struct stream *first, const struct stream *second)
{
	return check_alike(first, second->options->paths[0], second->sampling.text, second->rate);
}

static int account_for(struct pass *pass, struct result *result)
{
	const struct recording *recording = &pass->recording;
	const struct machine *machine = &recording->preamble.machine;
	uint64_t lost = MAX(pass->ring_losses, pass->sample_losses);
	const char *path = recording->path;
	json_t *entry;

	pass->stream->lost += lost;
	if (recording->cut)
		result_note(result, "%s was cut short: this is what came before the cut", path);
	if (recording->damaged_at)
		result_note(result, "%s is damaged at byte %" PRIu64 ": this is what came before",
			    path, recording->damaged_at);
	if (pass->unreadable)
		result_note(result, "%s: %" PRIu64 " damaged samples were left out", path,
			    pass->unreadable);
	if (pass->throttles)
		result_note(result, "%s: the kernel paused sampling %" PRIu64 " times", path,
			    pass->throttles);
	describe_trouble(result, path, lost, recording->statistics);

	entry = json_pack(
		"{s:o, s:o, s:o, s:b, s:O?, s:O?}", "path", value_text(path), "host",
		value_text(machine->hostname), "cpu_model",
		value_text(machine->model.family ? cpu_model_id(&machine->model).text : NULL),
		"complete", !recording->cut && !recording->damaged_at && !pass->unreadable,
		"settings", recording->preamble.settings, "statistics", recording->statistics);
	return json_array_append_new(pass->stream->recordings, entry) ? error_nomem() : 0;
}

static int replay(struct pass *pass)
{
	struct recording *recording = &pass->recording;
	struct stream *stream = pass->stream;
	bool wants_objects = pass->resolve & RESOLVE_OBJECTS;

	tasks_begin_recording(&stream->tasks, recording->path);
	access_decoder_begin(&pass->decoder, &recording->preamble);
	stream->memory.recording = recording;
	stream->memory.recording_number++;
	stream->memory.wants_objects = wants_objects;
	stream->has_allocations |=
		json_is_true(json_object_get(recording->preamble.settings, "allocs"));
	return code_begin_recording(&stream->code, recording) ?:
		       recording_replay_allocs(recording, take_record,
					       wants_objects ? take_allocation : NULL, pass);
}

static int run_pass(struct pass *pass, const char *path, struct result *result)
{
	int err = recording_open(&pass->recording, path);

	err = err ?: check_comparable(pass->stream, &pass->recording);
	err = err ?: replay(pass);
	err = err ?: flush(pass);
	err = err ?: account_for(pass, result);
	pass->stream->memory.recording = NULL;
	recording_close(&pass->recording);
	idmap_free(&pass->verdicts);
	return err;
}

struct stream *stream_open(const struct stream_options *options)
{
	struct stream *stream = calloc(1, sizeof(*stream));

	if (!stream)
		return NULL;
	stream->options = options;
	stream->recordings = json_array();
	stream->code.paths = options->symbols;
	stream->memory.tasks = &stream->tasks;
	stream->memory.sites = (struct sites){ &stream->code, options->skipped_frames.items,
					       .skipped_count = options->skipped_frames.count };
	return stream;
}

int stream_run(struct stream *stream, unsigned int resolve, access_visitor *visit, void *context,
	       struct result *result)
{
	const struct stream_options *options = stream->options;
	unsigned int missing;
	const char *filter;
	int err = 0;

	resolve |= filter_resolves(&options->filter);
	for (size_t i = 0; i < options->path_count && !err; i++)
		err = run_pass(&(struct pass){ stream, resolve, visit, .context = context },
			       options->paths[i], result);
	filter = filter_unsupported(&options->filter, stream->tells, &missing);
	return err ?: filter ? stream_require(stream, filter, missing) : 0;
}

int stream_require(const struct stream *stream, const char *what, unsigned int needs)
{
	const unsigned int from_faults = TELLS_ADDRESS | TELLS_CPU | TELLS_PHYSICAL | TELLS_NODES;
	static const char *const reasons[] = {
		"data addresses: give perf record -d",
		"CPUs: give perf record --sample-cpu",
		"physical addresses, which take root (and, of perf record, --phys-data)",
		"nodes, which take root (and, of perf record, --sample-cpu --phys-data)",
		"data sources: record with IBS or PEBS (perf mem record)",
		"latencies: record with IBS or PEBS (perf mem record)",
		"TLB outcomes: record with IBS or PEBS (perf mem record)",
		"kinds of access: record with IBS ops or PEBS (perf mem record)",
	};
	unsigned int missing = needs & ~stream->tells;

	if (stream->first_touches && missing & ~from_faults)
		return error_input(
			"%s needs samples from IBS or PEBS: page faults show first touch, not traffic",
			what);
	if (missing && stream->recorded)
		return error_input("%s needs what %s does not hold, %s", what,
				   stream->options->paths[0], reasons[__builtin_ctz(missing)]);
	return 0;
}

void stream_close(struct stream *stream)
{
	if (!stream)
		return;
	memory_free(&stream->memory);
	code_free(&stream->code);
	tasks_free(&stream->tasks);
	json_decref(stream->recordings);
	free(stream);
}
