// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Plans for planted accesses, on two nodes of two CPUs each. */
#include "base/array.h"
#include "place/plan.h"
#include "unit.h"

#define MIB BIT(20)
#define BASE UINT64_C(0x7f0000000000)

static struct machine_node nodes[] = { { .id = 0, .cpus = { { 0x3 } } },
				       { .id = 2, .cpus = { { 0xc } } } };
static struct machine machine = { .nodes = nodes, .node_count = 2 };
static struct plan plan;

static size_t add_thread(uint32_t pid, uint32_t allowed)
{
	ck_assert_int_eq(
		array_append(plan.threads, plan.thread_count,
			     (struct plan_thread){ .pid = pid, .allowed = { { allowed } } }),
		0);
	return plan.thread_count - 1;
}

/* 1,000 samples, spread over @size bytes, so that most pages of a large range have none. */
static void use(size_t thread, unsigned int ran_on, uint64_t offset, uint64_t size,
		unsigned int memory_node)
{
	for (uint64_t i = 0; i < 1000; i++)
		if (plan_count(&plan, thread, BASE + offset + i * size / 1000, ran_on, memory_node))
			ck_abort();
}

static void make(uint64_t remote, uint64_t remote_after, size_t moves)
{
	ck_assert_int_eq(machine_index(&machine) ?: plan_make(&plan, &machine), 0);
	ck_assert_uint_eq(plan.remote, remote);
	ck_assert_uint_eq(plan.remote_after, remote_after);
	ck_assert_uint_eq(plan.move_count, moves);
}

static void assert_move(size_t index, uint32_t pid, uint64_t offset, uint64_t size, unsigned int to)
{
	ck_assert_uint_eq(plan.moves[index].pid, pid);
	ck_assert_uint_eq(plan.moves[index].start, BASE + offset);
	ck_assert_uint_eq(plan.moves[index].end, BASE + offset + size);
	ck_assert_uint_eq(plan.moves[index].to, to);
}

START_TEST(a_free_thread_goes_to_its_memory)
{
	use(add_thread(1, 0xf), 0, 0, 64 * MIB, 2);
	make(1000, 0, 0);
	ck_assert(plan.threads->pinned && plan.threads->to == 2);
	ck_assert_uint_eq(plan.threads->cpus.words[0], 0xc);
}

START_TEST(memory_goes_to_a_confined_thread)
{
	use(add_thread(1, 0x1), 0, 0, 64 * MIB, 2);
	make(1000, 0, 1);
	ck_assert(!plan.threads->pinned);
	assert_move(0, 1, 0, 64 * MIB, 0);
}

START_TEST(a_node_gets_no_more_threads_than_cpus)
{
	for (uint64_t i = 0; i < 4; i++)
		use(add_thread(1, 0xf), i < 2 ? 2 : 0, i * 16 * MIB, 16 * MIB, 0);
	make(2000, 0, 1);
	for (size_t i = 0; i < 4; i++)
		ck_assert(plan.threads[i].pinned && plan.threads[i].to == (i < 2 ? 2 : 0));
	assert_move(0, 1, 0, 32 * MIB, 2);
}

START_TEST(what_both_nodes_use_stays)
{
	for (int i = 0; i < 4; i++)
		use(add_thread(1, 0xf), i % 2 * 2, i * 4096, 64 * MIB, 0);
	make(2000, 2000, 0);
	ck_assert(!plan.threads->pinned);
}

START_TEST(neighbours_in_a_block_are_told_apart)
{
	use(add_thread(1, 0x3), 0, 0, 12288, 0);
	use(add_thread(1, 0xc), 2, 12288, 4096, 0);
	make(1000, 0, 1);
	assert_move(0, 1, 12288, 4096, 2);
}

START_TEST(processes_do_not_share_addresses)
{
	use(add_thread(1, 0x3), 0, 0, 4 * MIB, 2);
	use(add_thread(2, 0xc), 2, 0, 4 * MIB, 0);
	make(2000, 0, 2);
	assert_move(0, 1, 0, 4 * MIB, 0);
	assert_move(1, 2, 0, 4 * MIB, 2);
}

void unit_tests(TCase *tests)
{
	tcase_add_test(tests, a_free_thread_goes_to_its_memory);
	tcase_add_test(tests, memory_goes_to_a_confined_thread);
	tcase_add_test(tests, a_node_gets_no_more_threads_than_cpus);
	tcase_add_test(tests, what_both_nodes_use_stays);
	tcase_add_test(tests, neighbours_in_a_block_are_told_apart);
	tcase_add_test(tests, processes_do_not_share_addresses);
}
