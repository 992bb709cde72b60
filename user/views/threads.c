// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The view "threads": where each thread ran, and which nodes' memory it used from there. */
#include <inttypes.h>

#include "base/array.h"
#include "base/units.h"
#include "views/matrix.h"
#include "views/report.h"

/* On screen, without --all. */
#define MOST_MATRICES 16
#define MOST_CPUS 8

/* A cell's key: the thread, the CPU, its node and the memory's, so that they sort in that order. */
#define THREAD_SHIFT 36
#define CPU_SHIFT 22
#define CPU_NODE_SHIFT 11

enum served_by {
	SERVED_UNKNOWN, /* also a miss in flight, a device, and a store beyond L2 */
	SERVED_CACHE,
	SERVED_LOCAL_DRAM,
	SERVED_REMOTE_DRAM,
	SERVED_KINDS
};

struct tally {
	const struct thread *thread;
	uint64_t samples, local, remote, no_access, cpu_changes;
	uint64_t served[SERVED_KINDS];
	unsigned int cpu; /* of the newest sample */
	const struct cell *cells;
	size_t cell_count;
};

struct threads {
	struct tally *tallies; /* by the thread's index */
	size_t count;
	struct idmap counts;
	struct cell *cells;
	/* Whether the recordings tell these at all. */
	bool has_nodes, has_levels;
};

static enum served_by served_by(const struct access *access)
{
	static const uint8_t kinds[LEVELS] = {
		[LEVEL_L1... LEVEL_FAR_CACHE] = SERVED_CACHE,
		[LEVEL_LOCAL_DRAM] = SERVED_LOCAL_DRAM,
		[LEVEL_REMOTE_DRAM] = SERVED_REMOTE_DRAM,
		[LEVEL_SLOW_MEMORY] = SERVED_LOCAL_DRAM,
	};

	return kinds[access->kind.level] +
	       (access->kind.level == LEVEL_SLOW_MEMORY && access->locality == LOCALITY_REMOTE);
}

static int add(void *state, const struct access *access)
{
	uint64_t index = access->thread->index, cpu = MIN(access->sample.cpu, CPU_UNKNOWN),
		 *samples;
	struct threads *threads = state;
	struct tally *tally;

	while (threads->count <= index)
		if (array_append(threads->tallies, threads->count, (struct tally){}))
			return -ENOMEM;
	samples = idmap_slot(&threads->counts, index << THREAD_SHIFT | cpu << CPU_SHIFT |
						       access->cpu_node << CPU_NODE_SHIFT |
						       access->memory_node);
	if (!samples)
		return error_nomem();
	++*samples;

	tally = &threads->tallies[index];
	tally->thread = access->thread;
	tally->cpu_changes += tally->samples++ && tally->cpu != cpu;
	tally->cpu = cpu;
	tally->served[served_by(access)]++;
	threads->has_levels |= served_by(access) != SERVED_UNKNOWN;
	return 0;
}

static void add_cell(struct threads *threads, struct tally *tally, const struct cell *cell)
{
	if (!tally->cell_count++)
		tally->cells = cell;
	if (cell->memory_node == NODE_NO_ACCESS) {
		tally->no_access += cell->samples;
	} else if (cell->memory_node < NODE_LIMIT && cell->cpu_node < NODE_LIMIT) {
		*(cell->memory_node == cell->cpu_node ? &tally->local : &tally->remote) +=
			cell->samples;
		threads->has_nodes = true;
	}
}

static int gather_cells(struct threads *threads)
{
	idmap_sort(&threads->counts);
	threads->cells = calloc(threads->counts.count + 1, sizeof(*threads->cells));
	if (!threads->cells)
		return error_nomem();
	for (size_t i = 0; i < threads->counts.count; i++) {
		uint64_t key = threads->counts.slots[i].key;

		threads->cells[i] = (struct cell){
			.cpu = bits(key, THREAD_SHIFT - 1, CPU_SHIFT),
			.cpu_node = bits(key, CPU_SHIFT - 1, CPU_NODE_SHIFT),
			.memory_node = bits(key, CPU_NODE_SHIFT - 1, 0),
			.samples = threads->counts.slots[i].value,
		};
		add_cell(threads, &threads->tallies[key >> THREAD_SHIFT], &threads->cells[i]);
	}
	return 0;
}

static int by_samples(const void *a, const void *b)
{
	const struct tally *first = a, *second = b;

	if (first->samples != second->samples)
		return first->samples > second->samples ? -1 : 1;
	return (first->cells > second->cells) - (first->cells < second->cells);
}

static json_t *count_if(bool known, uint64_t count)
{
	return known ? value_count(count) : json_null();
}

static json_t *make_row(const struct threads *threads, const struct tally *tally)
{
	const struct thread *thread = tally->thread;
	uint64_t placed = tally->local + tally->remote;

	return json_pack(
		"{s:o, s:i, s:i, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}",
		"name", value_text(thread->name), "tid", thread->tid, "pid", thread->pid, "samples",
		value_count(tally->samples), "local", count_if(threads->has_nodes, tally->local),
		"remote", count_if(threads->has_nodes, tally->remote), "remote_percent",
		placed ? json_real(100.0 * tally->remote / placed) : json_null(), "unknown_node",
		value_count(tally->samples - placed - tally->no_access), "no_access",
		value_count(tally->no_access), "cache_hits",
		count_if(threads->has_levels, tally->served[SERVED_CACHE]), "local_dram",
		count_if(threads->has_levels, tally->served[SERVED_LOCAL_DRAM]), "remote_dram",
		count_if(threads->has_levels, tally->served[SERVED_REMOTE_DRAM]), "other_source",
		value_count(tally->served[SERVED_UNKNOWN] - tally->no_access), "cpu_changes",
		count_if(tally->cpu != CPU_UNKNOWN, tally->cpu_changes), "recording",
		value_text(thread->path));
}

static int add_rows(const struct threads *threads, const struct report *report,
		    struct result *result)
{
	static const struct column columns[] = {
		{ "name", "Thread", UNIT_NONE }, { "tid", "TID", UNIT_NONE }, { "pid", "PID", UNIT_NONE },
		{ "samples", "Samples", UNIT_COUNT }, { "local", "Local", UNIT_COUNT },
		{ "remote", "Remote", UNIT_COUNT }, { "remote_percent", "Remote", UNIT_PERCENT },
		{ .key = "unknown_node" }, { .key = "no_access" }, { .key = "cache_hits" },
		{ .key = "local_dram" }, { .key = "remote_dram" }, { .key = "other_source" },
		{ .key = "cpu_changes" }, { .key = "recording" },
	}, level_columns[] = {
		{ "name", "Thread", UNIT_NONE }, { "tid", "TID", UNIT_NONE },
		{ "cache_hits", "Cache hits", UNIT_COUNT }, { "local_dram", "Local DRAM", UNIT_COUNT },
		{ "remote_dram", "Remote DRAM", UNIT_COUNT }, { "other_source", "Other", UNIT_COUNT },
	};
	struct table *table = result_table(result, report->key,
					   report->stream->first_touches ?
						   "First touches, by the node of the page" :
						   "Samples, by the node of the page");
	struct table *levels = threads->has_levels && !report->brief ?
				       result_table(result, NULL, "Accesses, by what served them") :
				       NULL;
	size_t shown = report_shown(report, result, threads->count, "threads");
	int err = 0;

	table_columns(table, columns, ARRAY_SIZE(columns));
	table_columns(levels, level_columns, ARRAY_SIZE(level_columns));
	for (size_t i = 0; i < shown && !err; i++) {
		const struct tally *tally = &threads->tallies[i];
		json_t *row = make_row(threads, tally);

		err = matrix_json(row, tally->cells, tally->cell_count);
		table_row(levels, json_incref(row));
		table_row(table, row);
		if (tally->local)
			table_tone(table, "local", TONE_GOOD);
		if (tally->remote)
			table_tone(table, "remote", TONE_BAD);
	}
	return err;
}

static int add_matrices(const struct threads *threads, bool all, struct result *result)
{
	size_t shown = all ? threads->count : MIN(threads->count, MOST_MATRICES);
	int err = 0;

	for (size_t i = 0; i < shown && !err; i++) {
		const struct tally *tally = &threads->tallies[i];
		char title[128];

		if (tally->cpu == CPU_UNKNOWN)
			continue;
		snprintf(title, sizeof(title),
			 "%s (tid %" PRId32 "): CPU by memory node, %s CPU change%s",
			 tally->thread->name, tally->thread->tid,
			 units_count(tally->cpu_changes).text, tally->cpu_changes == 1 ? "" : "s");
		err = matrix_table(result, title, tally->cells, tally->cell_count,
				   all ? SIZE_MAX : MOST_CPUS);
	}
	if (shown < threads->count)
		result_note(
			result,
			"the screen shows the matrices of the %zu busiest threads; --all shows all",
			shown);
	return err;
}

static int finish(void *state, const struct report *report, struct result *result)
{
	struct threads *threads = state;
	int err = gather_cells(threads);

	if (err)
		return err;
	if (threads->count)
		qsort(threads->tallies, threads->count, sizeof(*threads->tallies), by_samples);
	while (threads->count && !threads->tallies[threads->count - 1].samples)
		threads->count--;
	if (threads->count && !threads->has_nodes)
		result_note(
			result,
			"local and remote are n/a: they need each sample's CPU and physical address, "
			"which take root (and, of perf record, --sample-cpu --phys-data)");
	err = add_rows(threads, report, result);
	return err || report->brief ? err : add_matrices(threads, report->options->all, result);
}

static void release(void *state)
{
	struct threads *threads = state;

	free(threads->tallies);
	free(threads->cells);
	idmap_free(&threads->counts);
}

const struct view threads_view = {
	.name = "threads",
	.state_size = sizeof(struct threads),
	.add = add,
	.finish = finish,
	.free = release,
};
