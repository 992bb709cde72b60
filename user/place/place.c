// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "base/array.h"
#include "place/live.h"
#include "place/place.h"
#include "place/steps.h"
#include "record/probe.h"

struct survey {
	struct plan plan;
	struct idmap slots; /* by a thread's index: its index in the plan, plus 1 */
	struct origin {
		const struct thread *thread;
		const struct process *process;
	} * origins; /* of each thread of the plan */
};

static int add_thread(struct survey *survey, const struct thread *thread)
{
	size_t count = survey->plan.thread_count;

	return array_append(survey->origins, count, (struct origin){ thread, thread->process }) ?:
		       array_append(survey->plan.threads, survey->plan.thread_count,
				    (struct plan_thread){ .pid = thread->pid, .tid = thread->tid });
}

static int see(void *context, const struct access *access)
{
	const struct thread *thread = access->thread;
	struct survey *survey = context;
	uint64_t *slot;

	if (!access->locality || !access->sample.address || access->sample.address >> 56)
		return 0;
	slot = idmap_slot(&survey->slots, thread->index);
	if (!slot)
		return error_nomem();
	if (!*slot || survey->origins[*slot - 1].process != thread->process) {
		int err = add_thread(survey, thread);

		if (err)
			return err;
		*slot = survey->plan.thread_count;
	}
	return plan_count(&survey->plan, *slot - 1, access->sample.address, access->cpu_node,
			  access->memory_node);
}

/* Why the recording's ids may name other processes here, or NULL. */
static const char *why_foreign(const struct recording *recording)
{
	const char *then = json_string_value(json_object_get(recording->preamble.settings, "boot"));

	if (!then)
		return "only recordings of pmubench say which machine they are from";
	if (strcmp(then, probe_boot().text))
		return "it is from another machine, container or boot";
	return NULL;
}

/* Leaves out threads that have ended, unless all have. Returns whether any is running. */
static bool find_threads(struct survey *survey, const struct recording *recording, uint64_t end)
{
	const struct machine *machine = &recording->preamble.machine;
	bool here = !why_foreign(recording), any = false;
	struct plan *plan = &survey->plan;

	for (size_t i = 0; i < plan->thread_count; i++) {
		const struct thread *thread = survey->origins[i].thread;

		memcpy(plan->threads[i].name, thread->name, sizeof(thread->name));
		plan->threads[i].gone = !here || thread->exited ||
					thread->process != survey->origins[i].process ||
					!live_find(&plan->threads[i], end);
		any |= !plan->threads[i].gone;
	}
	for (size_t i = 0; i < plan->thread_count && !any; i++) {
		plan->threads[i].gone =
			survey->origins[i].thread->process != survey->origins[i].process;
		for (unsigned int cpu = 0; cpu < CPULIST_MAX; cpu++)
			if (machine_cpu_node(machine, cpu) != NODE_UNKNOWN)
				cpulist_add(&plan->threads[i].allowed, cpu);
	}
	return any;
}

static uint64_t end_of(const struct recording *recording, const struct stream *stream)
{
	uint64_t end = json_integer_value(json_object_get(recording->statistics, "end_ns"));

	return end ?: stream->memory.epoch + stream->duration;
}

static int place(const struct place_options *options, const struct recording *recording,
		 struct stream *stream, struct survey *survey, struct result *result)
{
	const char *target =
		json_string_value(json_object_get(recording->preamble.settings, "target"));
	const char *obstacle = NULL;
	int err;

	if (options->apply && target && !strcmp(target, "machine") && !options->stream.filter.set)
		return error_input(
			"%s is of the whole machine: choose what to place with --pid or --program",
			recording->path);
	err = stream_run(stream, 0, see, survey, result);
	err = err ?: stream_require(stream, "place", TELLS_TRAFFIC | TELLS_ADDRESS | TELLS_NODES);
	if (err)
		return err;
	if (!survey->plan.thread_count)
		return error_input("%s has no samples of those processes", recording->path);
	if (!find_threads(survey, recording, end_of(recording, stream)))
		obstacle = why_foreign(recording) ?:
				   "its threads have ended; record a running process with --pid";
	if (obstacle && options->apply)
		return error_input("cannot apply %s: %s", recording->path, obstacle);
	err = plan_make(&survey->plan, &recording->preamble.machine);
	err = err ?: steps_take(&survey->plan, options->apply, result);
	if (err || options->apply)
		return err;
	if (obstacle)
		result_note(result, "%s cannot be applied: %s", recording->path, obstacle);
	else if (survey->plan.remote_after < survey->plan.remote)
		result_note(result, "nothing was changed: --apply carries out the plan");
	return 0;
}

int place_run(const struct place_options *options, struct result *result)
{
	struct stream *stream = stream_open(&options->stream);
	struct survey survey = {};
	struct recording recording;
	int err;

	if (!stream)
		return error_nomem();
	err = recording_open(&recording, *options->stream.paths);
	err = err ?: place(options, &recording, stream, &survey, result);
	recording_close(&recording);
	plan_free(&survey.plan);
	idmap_free(&survey.slots);
	free(survey.origins);
	stream_close(stream);
	return err ?: result_check(result);
}
