// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* With software events, which need no PMU. tests/vm/library.t has the hardware ones. */
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "counters/family.h"
#include "runner/child.h"
#include "unit.h"

#define PAGES 500

static struct source source;
static struct event_list events;

static int admit(const char *text)
{
	int err = events_parse(&source.cpu, text, &events);

	return err ? err : source_admit(&source, &events.events[events.count - 1]);
}

static void *touch_pages(void *gate)
{
	char *pages = mmap(NULL, PAGES * 4096L, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(pages, PAGES * 4096L, MADV_NOHUGEPAGE);
	if (gate)
		pthread_barrier_wait(gate);
	for (size_t i = 0; i < PAGES; i++)
		pages[i * 4096] = 1;
	return NULL;
}

START_TEST(threads_from_before_and_after_count)
{
	struct family_totals totals;
	struct family *family;
	pthread_barrier_t gate;
	pthread_t early, late;

	ck_assert_int_eq(admit("page-faults"), 0);
	pthread_barrier_init(&gate, NULL, 2);
	pthread_create(&early, NULL, touch_pages, &gate);
	ck_assert_int_eq(family_open(&family, &source, &events, getpid(), FAMILY_NOW), 0);
	pthread_barrier_wait(&gate);
	pthread_create(&late, NULL, touch_pages, NULL);
	pthread_join(early, NULL);
	pthread_join(late, NULL);

	ck_assert_int_eq(family_read(family, NULL, &totals), 0);
	ck_assert_ptr_null(totals.missing[0]);
	ck_assert_uint_ge(totals.counts[0], 2UL * PAGES);
	ck_assert_uint_lt(totals.counts[0], 2UL * PAGES + 100);
	family_close(family);
}
END_TEST

START_TEST(a_command_is_missing_until_its_exec)
{
	char *argv[] = { "true", NULL };
	struct family_totals totals;
	struct family *family;
	struct child child;

	ck_assert_int_eq(admit("page-faults"), 0);
	ck_assert_int_eq(child_hold(&child, argv), 0);
	ck_assert_int_eq(family_open(&family, &source, &events, child.pid, FAMILY_ON_EXEC), 0);
	ck_assert_int_eq(family_read(family, NULL, &totals), 0);
	assert_contains(totals.missing[0], "did not start");

	ck_assert_int_eq(child_release(&child), 0);
	child_close(&child);
	ck_assert_int_eq(family_read(family, &child.usage, &totals), 0);
	ck_assert_ptr_null(totals.missing[0]);
	ck_assert_uint_gt(totals.counts[0], 10);
	ck_assert_uint_le(totals.counts[0], child.usage.ru_minflt + child.usage.ru_majflt);
	family_close(family);
}
END_TEST

START_TEST(without_the_kernel_events_become_user_mode)
{
	source.hardware_modes = source.software_modes = PMUBENCH_MODE_USER;
	ck_assert_int_eq(admit("task-clock"), 0);
	ck_assert_int_eq(admit("context-switches"), 0);
	ck_assert_ptr_null(source_caveat(&source, &events));
	ck_assert_int_eq(admit("r00c0"), 0);
	assert_contains(source_caveat(&source, &events), ":u");
	ck_assert_str_eq(events.events[0].name, "task-clock");
	ck_assert_int_eq(source_of(&source, &events.events[1]), SOURCE_RUSAGE);
	ck_assert_str_eq(events.events[2].name, "r00c0:u");

	ck_assert_int_eq(admit("cpu-migrations"), -EACCES);
	ck_assert_int_eq(admit("r00c0:k"), -EACCES);
	assert_contains(error_message(), "perf_event_paranoid=1");
}
END_TEST

START_TEST(without_perf_event_rusage_stands_in)
{
	struct rusage usage = { .ru_minflt = 40, .ru_majflt = 2 };
	struct family_totals totals;
	struct family *family;

	source.software_modes = 0;
	ck_assert_int_eq(admit("page-faults"), 0);
	ck_assert_int_eq(family_open(&family, &source, &events, getpid(), FAMILY_NOW), 0);
	ck_assert_int_eq(family_read(family, &usage, &totals), 0);
	ck_assert_uint_eq(totals.counts[0], 42);
	ck_assert_int_eq(family_read(family, NULL, &totals), 0);
	ck_assert_ptr_nonnull(totals.missing[0]);
	family_close(family);
	ck_assert_int_eq(admit("page-faults:u"), -EACCES);
}
END_TEST

void unit_tests(TCase *tests)
{
	source_open(&source, SOURCE_AUTO);
	if (!source.software_modes)
		unit_skip(source.no_software);
	tcase_add_test(tests, threads_from_before_and_after_count);
	tcase_add_test(tests, a_command_is_missing_until_its_exec);
	tcase_add_test(tests, without_the_kernel_events_become_user_mode);
	tcase_add_test(tests, without_perf_event_rusage_stands_in);
}
