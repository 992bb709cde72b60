// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Threads go to their memory while its node has CPUs to spare; then memory goes to its threads. */
#include <math.h>
#include <sys/param.h>
#include <sys/user.h>

#include "base/array.h"
#include "place/plan.h"

#define THREAD_BITS 20
#define NODE_BITS 10
#define MIN_GAIN 0.02
/* In pages. Samples speak for the unsampled pages of their block, and for few of their region's. */
#define BLOCK_PAGES 512
#define REGION_PAGES (512 * 512)

struct cell {
	uint32_t pid;
	uint16_t node, user; /* of the page, and of the thread once it is placed */
	uint64_t page, samples;
};

struct seats {
	const struct machine *machine;
	double room[NODE_LIMIT]; /* by index, in threads as busy as the busiest */
	uint64_t busiest;
};

static int add_to(struct idmap *counts, uint64_t key)
{
	uint64_t *count = idmap_slot(counts, key);

	if (!count)
		return error_nomem();
	++*count;
	return 0;
}

int plan_count(struct plan *plan, size_t thread, uint64_t address, unsigned int cpu_node,
	       unsigned int memory_node)
{
	struct plan_thread *who = &plan->threads[thread];
	uint64_t *cell;

	if (thread >> THREAD_BITS)
		return error_input("too many threads to place: choose a process with --pid");
	cell = idmap_slot(&plan->cells, address / PAGE_SIZE << THREAD_BITS | thread);
	if (!cell)
		return error_nomem();
	*cell = ((*cell >> NODE_BITS) + 1) << NODE_BITS | memory_node;
	who->samples++;
	who->remote += cpu_node != memory_node;
	return add_to(&who->ran_on, cpu_node) ?: add_to(&who->used, memory_node);
}

static unsigned int commonest(const struct idmap *counts, const struct machine *machine)
{
	unsigned int best = machine->nodes->id;

	for (size_t i = 1; i < machine->node_count; i++)
		if (idmap_get(counts, machine->nodes[i].id) > idmap_get(counts, best))
			best = machine->nodes[i].id;
	return best;
}

static struct cpulist common_cpus(const struct cpulist *a, const struct cpulist *b)
{
	struct cpulist both;

	for (size_t i = 0; i < ARRAY_SIZE(both.words); i++)
		both.words[i] = a->words[i] & b->words[i];
	return both;
}

static bool is_confined(const struct plan_thread *thread, const struct machine *machine)
{
	unsigned int first = machine_cpu_node(machine, cpulist_next(&thread->allowed, 0));

	cpulist_for_each(cpu, &thread->allowed)
		if (machine_cpu_node(machine, cpu) != first)
			return false;
	return true;
}

/* On @node if that has room; with NODE_UNKNOWN, wherever there is most. */
static void seat(struct seats *seats, struct plan_thread *thread, unsigned int node)
{
	const struct machine_node *nodes = seats->machine->nodes;
	double load = (double)thread->samples / seats->busiest;
	size_t count = seats->machine->node_count, best = count;

	if (thread->gone || thread->samples < PLAN_MIN_SAMPLES || thread->to != NODE_UNKNOWN)
		return;
	for (size_t i = 0; i < count; i++) {
		struct cpulist cpus = common_cpus(&nodes[i].cpus, &thread->allowed);
		bool fits = node == NODE_UNKNOWN || (nodes[i].id == node && seats->room[i] >= load);

		if (fits && cpulist_count(&cpus) &&
		    (best == count || seats->room[i] > seats->room[best])) {
			best = i;
			thread->cpus = cpus;
		}
	}
	if (best == count)
		return;
	seats->room[best] -= load;
	thread->to = nodes[best].id;
	thread->pinned = cpulist_count(&thread->cpus) < cpulist_count(&thread->allowed);
}

/* A node takes as many threads as it has CPUs, or its share of more. */
static void measure_room(struct seats *seats, const struct plan *plan)
{
	const struct machine *machine = seats->machine;
	double cpus = 0, load = (double)plan->samples / seats->busiest;

	for (size_t i = 0; i < machine->node_count; i++)
		cpus += seats->room[i] = cpulist_count(&machine->nodes[i].cpus);
	/* A little over, for threads that hardly run. */
	for (size_t i = 0; i < machine->node_count; i++)
		seats->room[i] = seats->room[i] * fmax(1, load / cpus) + 0.1;
}

static void place_threads(struct plan *plan, const struct machine *machine)
{
	struct plan_thread *thread, *end = plan->threads + plan->thread_count;
	struct seats seats = { machine, .busiest = 1 };

	for (thread = plan->threads; thread < end; thread++) {
		thread->from = commonest(&thread->ran_on, machine);
		thread->to = NODE_UNKNOWN;
		if (thread->gone)
			continue;
		seats.busiest = MAX(seats.busiest, thread->samples);
		plan->samples += thread->samples;
		plan->remote += thread->remote;
	}
	measure_room(&seats, plan);
	/* First those that have no choice, and those that are where they should be. */
	for (thread = plan->threads; thread < end; thread++)
		if (is_confined(thread, machine))
			seat(&seats, thread, NODE_UNKNOWN);
	for (thread = plan->threads; thread < end; thread++)
		if (thread->from == commonest(&thread->used, machine))
			seat(&seats, thread, thread->from);
	for (thread = plan->threads; thread < end; thread++)
		seat(&seats, thread, commonest(&thread->used, machine));
	for (thread = plan->threads; thread < end; thread++)
		seat(&seats, thread, thread->from);
	for (thread = plan->threads; thread < end; thread++) {
		seat(&seats, thread, NODE_UNKNOWN);
		if (thread->to == NODE_UNKNOWN)
			thread->to = thread->from;
	}
}

struct vote {
	unsigned int node; /* that of the majority, if there is one */
	uint64_t for_it, samples;
};

static struct vote take_vote(const struct cell *cells, size_t count)
{
	struct vote vote = { .node = NODE_UNKNOWN };
	int64_t lead = 0;

	/* Boyer and Moore's. */
	for (size_t i = 0; i < count; i++) {
		lead += cells[i].user == vote.node ? cells[i].samples : -cells[i].samples;
		if (lead < 0) {
			vote.node = cells[i].user;
			lead = -lead;
		}
	}
	for (size_t i = 0; i < count; i++) {
		vote.samples += cells[i].samples;
		vote.for_it += cells[i].user == vote.node ? cells[i].samples : 0;
	}
	return vote;
}

/* Three quarters of the samples, and three standard deviations more than half. */
static bool is_clear(struct vote vote)
{
	return vote.for_it * 4 >= vote.samples * 3 &&
	       2.0 * vote.for_it - vote.samples >= 3 * sqrt(vote.samples);
}

/* A range of pages, aligned to its size, and its cells. */
struct part {
	uint32_t pid;
	uint64_t first, pages;
	const struct cell *cells;
	size_t count;
};

static int settle(struct plan *plan, struct part part, unsigned int node)
{
	struct plan_move move = { part.pid, node, part.first * PAGE_SIZE,
				  .end = (part.first + part.pages) * PAGE_SIZE };
	struct plan_move *last = plan->move_count ? &plan->moves[plan->move_count - 1] : NULL;

	for (const struct cell *cell = part.cells; cell < part.cells + part.count; cell++) {
		if (cell->user != (node == NODE_UNKNOWN ? cell->node : node))
			plan->remote_after += cell->samples;
		move.samples += cell->samples;
		move.misplaced += cell->node != node ? cell->samples : 0;
	}
	if (node == NODE_UNKNOWN)
		return 0;
	if (!last || last->pid != move.pid || last->to != node || last->end != move.start)
		return array_append(plan->moves, plan->move_count, move);
	last->end = move.end;
	last->samples += move.samples;
	last->misplaced += move.misplaced;
	return 0;
}

/* Halves @part while its samples can decide for themselves. Below that, it follows @verdict. */
/* NOLINTNEXTLINE(misc-no-recursion): one level for each bit of a page's number */
static int divide(struct plan *plan, struct part part, unsigned int verdict)
{
	struct vote vote = take_vote(part.cells, part.count);
	struct part low = part, high = part;
	bool decides = vote.samples >= PLAN_MIN_SAMPLES;

	if (!part.count)
		return part.pages < BLOCK_PAGES ? settle(plan, part, verdict) : 0;
	if (decides)
		verdict = part.pages <= REGION_PAGES && is_clear(vote) ? vote.node : NODE_UNKNOWN;
	if (part.pages == 1 || (!decides && part.pages <= BLOCK_PAGES))
		return settle(plan, part, vote.node == verdict ? verdict : NODE_UNKNOWN);
	low.pages = high.pages = part.pages / 2;
	high.first += high.pages;
	for (low.count = 0; low.count < part.count && part.cells[low.count].page < high.first;)
		low.count++;
	high.cells += low.count;
	high.count -= low.count;
	return divide(plan, low, verdict) ?: divide(plan, high, verdict);
}

static int compare_cells(const void *first, const void *second)
{
	const struct cell *a = first, *b = second;

	if (a->pid != b->pid)
		return a->pid < b->pid ? -1 : 1;
	return (a->page > b->page) - (a->page < b->page);
}

static int place_pages(struct plan *plan)
{
	struct cell *cells = calloc(plan->cells.count + 1, sizeof(*cells));
	size_t count = 0;
	int err = 0;

	if (!cells)
		return error_nomem();
	for (size_t i = 0; i < plan->cells.capacity; i++) {
		struct idmap_entry entry = plan->cells.slots[i];
		const struct plan_thread *thread = &plan->threads[entry.key % BIT(THREAD_BITS)];

		if (entry.value && !thread->gone)
			cells[count++] = (struct cell){ thread->pid, entry.value % BIT(NODE_BITS),
							thread->to, entry.key >> THREAD_BITS,
							entry.value >> NODE_BITS };
	}
	qsort(cells, count, sizeof(*cells), compare_cells);
	for (size_t done = 0; done < count && !err;) {
		struct part space = { cells[done].pid, 0, BIT(64 - THREAD_BITS), &cells[done], 0 };

		for (; done < count && cells[done].pid == space.pid; done++)
			space.count++;
		err = divide(plan, space, NODE_UNKNOWN);
	}
	free(cells);
	return err;
}

int plan_make(struct plan *plan, const struct machine *machine)
{
	size_t kept = 0;
	bool gains;
	int err;

	place_threads(plan, machine);
	err = place_pages(plan);
	gains = plan->remote_after + MIN_GAIN * plan->samples < plan->remote;
	for (size_t i = 0; i < plan->move_count; i++)
		if (gains && plan->moves[i].misplaced)
			plan->moves[kept++] = plan->moves[i];
	plan->move_count = kept;
	for (size_t i = 0; i < plan->thread_count; i++)
		plan->threads[i].pinned &= gains;
	if (!gains)
		plan->remote_after = plan->remote;
	return err;
}

void plan_free(struct plan *plan)
{
	for (size_t i = 0; i < plan->thread_count; i++) {
		idmap_free(&plan->threads[i].ran_on);
		idmap_free(&plan->threads[i].used);
	}
	free(plan->threads);
	free(plan->moves);
	idmap_free(&plan->cells);
}
