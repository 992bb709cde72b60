// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "base/error.h"
#include "events/event.h"
#include "unit.h"

#define OFFCORE(value) "cpu/event=0xb7,umask=1,offcore_rsp=" #value "/,"

static struct event_cpu cpu;
static struct event_list list;
static struct pmubench_event placed[PMUBENCH_MAX_EVENTS];
static size_t placed_count;

static int assign(const char *model, const char *text)
{
	ck_assert_int_eq(event_cpu_parse(model, &cpu), 0);
	list.count = 0;
	ck_assert_msg(!events_parse(&cpu, text, &list), "%s", error_message());
	return events_assign(&list, event_cpu_counters(&cpu), placed, placed_count);
}

static void enable(const char *model, const char *text)
{
	placed_count = 0;
	ck_assert_int_eq(assign(model, text), 0);
	for (; placed_count < list.count; placed_count++)
		placed[placed_count] = event_to_module(&list.events[placed_count]);
}

static uint64_t needs(const struct event *event, unsigned int counter)
{
	return (event->encodings[0].paired ? UINT64_C(3) : 1) << counter;
}

/* The judge: all the sets of six counters that the events can leave free, as bits of one word. */
static bool can_fit(uint64_t counters)
{
	uint64_t reachable = BIT(counters);

	for (const struct event *event = list.events; event < list.events + list.count; event++) {
		uint64_t next = 0;

		for (unsigned int left = 0; left < 64; left++)
			for (unsigned int n = 0; n < 6 && reachable & BIT(left); n++)
				if (event->encodings[0].allowed & BIT(n) &&
				    !(needs(event, n) & ~left))
					next |= BIT(left & ~needs(event, n));
		reachable = next;
	}
	return reachable;
}

static bool is_valid(uint64_t counters)
{
	for (const struct event *event = list.events; event < list.events + list.count; event++) {
		if (!(event->encodings[0].allowed & BIT(event->counter)) ||
		    needs(event, event->counter) & ~counters)
			return false;
		counters &= ~needs(event, event->counter);
	}
	return true;
}

START_TEST(a_placement_is_found_whenever_there_is_one)
{
	unsigned int seed = 1, fitted = 0, rounds = 20000;

	for (unsigned int round = 0; round < rounds; round++) {
		uint64_t counters = (rand_r(&seed) | rand_r(&seed) >> 8) & 0x3f;
		bool fits;

		list.count = 1 + rand_r(&seed) % 6;
		for (size_t i = 0; i < list.count; i++) {
			bool paired = rand_r(&seed) % 6 == 0;

			list.events[i] = (struct event){ .core_types = 1 };
			list.events[i].encodings[0].paired = paired;
			list.events[i].encodings[0].allowed =
				rand_r(&seed) >> 4 & (paired ? 0x15 : 0x3f);
		}
		fits = !events_assign(&list, counters, NULL, 0);
		if (fits != can_fit(counters) || (fits && !is_valid(counters)))
			ck_abort_msg("round %u is wrong", round);
		fitted += fits;
	}
	ck_assert(fitted > rounds / 5 && fitted < rounds * 4 / 5);
}
END_TEST

START_TEST(fixed_counters_leave_the_general_ones_free)
{
	ck_assert_int_eq(
		assign("GenuineIntel-6-55-4",
		       "cycles,instructions,cs,r01d1,r02d1,r04d1,inst_retired.any:u,ref-cycles"),
		0);
	ck_assert_uint_eq(list.events[0].counter, PMUBENCH_FIXED + 1);
	ck_assert_uint_lt(list.events[1].counter, 4);
	ck_assert_uint_eq(list.events[6].counter, PMUBENCH_FIXED);
	ck_assert_int_eq(assign("GenuineIntel-6-55-4", "r01d1,r02d1,r04d1,r08d1,r10d1"), -ENOSPC);
	assert_contains(error_message(), "'r10d1': there are 4 general and 3 fixed");
}
END_TEST

START_TEST(a_hybrid_uses_counters_that_suit_both_types)
{
	ck_assert_int_eq(
		assign("GenuineIntel-6-97-2",
		       "branches,branch-misses,cache-misses,cache-references,dTLB-load-misses"),
		0);
	ck_assert_uint_lt(list.events[4].counter, 4);
}
END_TEST

START_TEST(offcore_events_take_a_register_for_each_value)
{
	ck_assert_int_eq(assign("GenuineIntel-6-55-4", OFFCORE(1) OFFCORE(2) OFFCORE(2) OFFCORE(1)),
			 0);
	for (size_t i = 0; i < list.count; i++) {
		const struct event_encoding *encoding = list.events[i].encodings;

		ck_assert_uint_eq(encoding->config, encoding->extra_value == 1 ? 0x1b7 : 0x1bb);
		ck_assert_uint_eq(encoding->extra_msr, 0x1a5 + encoding->extra_value);
	}
	ck_assert_int_eq(assign("GenuineIntel-6-55-4", OFFCORE(1) OFFCORE(2) OFFCORE(3)), -ENOSPC);
	assert_contains(error_message(), "two offcore MSRs");
	ck_assert_int_eq(
		assign("GenuineIntel-6-55-4", "frontend_retired.l1i_miss,frontend_retired.l2_miss"),
		-ENOSPC);
	assert_contains(error_message(), "one front-end MSR");
}
END_TEST

START_TEST(an_event_with_one_register_gets_it)
{
	ck_assert_int_eq(assign("GenuineIntel-6-86-4", OFFCORE(1) "ocr.demand_data_rd.outstanding"),
			 0);
	ck_assert_uint_eq(list.events[0].encodings[0].config, 0x2b7);
	ck_assert_uint_eq(list.events[1].encodings[0].extra_msr, 0x1a6);
}
END_TEST

START_TEST(placed_events_are_shared_or_avoided)
{
	enable("GenuineIntel-6-55-4", "cycles," OFFCORE(1) OFFCORE(2));
	ck_assert_int_eq(assign("GenuineIntel-6-55-4",
				OFFCORE(2) "r003c,cycles:u,cpu/r01b7,offcore_rsp=2/u"),
			 0);
	ck_assert_uint_eq(list.events[0].counter, placed[2].counter);
	ck_assert_uint_eq(list.events[0].encodings[0].config, 0x1bb);
	ck_assert_uint_eq(list.events[1].counter, PMUBENCH_FIXED + 1);
	ck_assert_uint_eq(BIT(list.events[2].counter) | BIT(list.events[3].counter), 0xc);
	ck_assert_uint_eq(list.events[3].encodings[0].extra_msr, 0x1a7);
	ck_assert_int_eq(assign("GenuineIntel-6-55-4", OFFCORE(3)), -ENOSPC);

	enable("GenuineIntel-6-97-2", "cycles");
	ck_assert_int_eq(assign("GenuineIntel-6-97-2", "cpu_core/cycles/"), 0);
	ck_assert_uint_eq(list.events[0].counter, 0);

	enable("AuthenticAMD-25-11-1", "fp_ret_sse_avx_ops.all");
	ck_assert_int_eq(assign("AuthenticAMD-25-11-1", "cycles,r1f03"), 0);
	ck_assert_uint_eq(list.events[0].counter, 2);
	ck_assert_uint_eq(list.events[1].counter, 0);
	placed_count = 0;
}
END_TEST

void unit_tests(TCase *tests)
{
	tcase_add_test(tests, a_placement_is_found_whenever_there_is_one);
	tcase_add_test(tests, fixed_counters_leave_the_general_ones_free);
	tcase_add_test(tests, a_hybrid_uses_counters_that_suit_both_types);
	tcase_add_test(tests, offcore_events_take_a_register_for_each_value);
	tcase_add_test(tests, an_event_with_one_register_gets_it);
	tcase_add_test(tests, placed_events_are_shared_or_avoided);
}
