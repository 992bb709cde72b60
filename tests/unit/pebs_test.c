// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What we ask of PEBS, given the files that Linux's arch/x86/events/intel/core.c shows. */
#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/error.h"
#include "record/pebs_source.h"
#include "unit.h"

static char folder[] = "/tmp/pmus-XXXXXX";
static struct preamble preamble;
static uint32_t members;

static void put(const char *pmu, const char *file, const char *text)
{
	char path[128];
	FILE *stream;

	snprintf(path, sizeof(path), "%s/%s/%s", folder, pmu, file);
	for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, S_IRWXU);
	}
	stream = fopen(path, "w");
	ck_assert(stream && fprintf(stream, "%s\n", text) > 0 && !fclose(stream));
}

static void put_pmu(const char *pmu, const char *type, const char *loads, const char *stores)
{
	if (strstr(folder, "XXXXXX"))
		ck_assert_ptr_nonnull(mkdtemp(folder));
	put(pmu, "type", type);
	put(pmu, "caps/max_precise", "3");
	put(pmu, "events/mem-loads", loads);
	put(pmu, "events/mem-stores", stores);
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int type UNUSED,
			struct FTW *place UNUSED)
{
	return remove(path);
}

static int ask(struct record_options options)
{
	int err = pebs_events(folder, &options, &preamble, &members);

	nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
	return err;
}

static void assert_event(size_t index, const char *name, uint32_t type, uint64_t config,
			 uint64_t latency)
{
	const struct file_event *event = &preamble.events[index];

	ck_assert_str_eq(event->name, name);
	ck_assert_uint_eq(event->attr.type, type);
	ck_assert_uint_eq(event->attr.config, config);
	ck_assert_uint_eq(event->attr.config1, latency);
	ck_assert_uint_eq(event->attr.precise_ip, strstr(name, "aux") ? 2 : 3);
}

START_TEST(skylake_gets_loads_and_stores)
{
	const uint64_t fields = PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD |
				PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_STRUCT;

	put_pmu("cpu", "4", "event=0xcd,umask=0x1,ldlat=3", "event=0xd0,umask=0x82");
	ck_assert_int_eq(ask((struct record_options){}), 0);
	ck_assert_uint_eq(preamble.event_count, 2);
	assert_event(0, "cpu/mem-loads,ldlat=30/uP", 4, 0x1cd, 30);
	assert_event(1, "cpu/mem-stores/uP", 4, 0x82d0, 0);
	ck_assert(preamble.events->attr.freq && preamble.events->attr.exclude_kernel && !members);
	ck_assert_uint_eq(preamble.events->attr.sample_type & fields, fields);
}

START_TEST(only_the_big_cores_of_a_hybrid_need_a_leader)
{
	put_pmu("cpu_core", "4", "event=0xcd,umask=0x1,ldlat=3", "event=0xcd,umask=0x2");
	put("cpu_core", "events/mem-loads-aux", "event=0x03,umask=0x82");
	put_pmu("cpu_atom", "10", "event=0xd0,umask=0x5,ldlat=3", "event=0xd0,umask=0x6");
	ck_assert_int_eq(ask((struct record_options){ .kernel = true }), 0);
	ck_assert_uint_eq(preamble.event_count, 5);
	assert_event(0, "cpu_core/mem-loads-aux/P", 4, 0x8203, 0);
	assert_event(1, "cpu_core/mem-loads,ldlat=30/P", 4, 0x1cd, 30);
	assert_event(2, "cpu_core/mem-stores/P", 4, 0x2cd, 0);
	assert_event(3, "cpu_atom/mem-loads,ldlat=30/P", 10, 0x5d0, 30);
	assert_event(4, "cpu_atom/mem-stores/P", 10, 0x6d0, 0);
	ck_assert_uint_eq(members, BIT(1));
}

START_TEST(a_latency_leaves_only_loads)
{
	put_pmu("cpu", "4", "event=0xcd,umask=0x1,ldlat=3", "event=0xd0,umask=0x82");
	ck_assert_int_eq(
		ask((struct record_options){ .sampling = { .period = 1009, .min_latency = 64 } }),
		0);
	ck_assert_uint_eq(preamble.event_count, 1);
	assert_event(0, "cpu/mem-loads,ldlat=64/uP", 4, 0x1cd, 64);
	ck_assert(!preamble.events->attr.freq && preamble.events->attr.sample_period == 1009);
}

START_TEST(a_guest_without_pebs_is_passed_over)
{
	put_pmu("cpu", "4", "event=0xcd,umask=0x1,ldlat=3", "event=0xd0,umask=0x82");
	put("cpu", "caps/max_precise", "0");
	ck_assert_int_eq(ask((struct record_options){}), -ENODEV);
}

void unit_tests(TCase *tests)
{
	tcase_add_test(tests, skylake_gets_loads_and_stores);
	tcase_add_test(tests, only_the_big_cores_of_a_hybrid_need_a_leader);
	tcase_add_test(tests, a_latency_leaves_only_loads);
	tcase_add_test(tests, a_guest_without_pebs_is_passed_over);
}
