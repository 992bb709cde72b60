// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>

#include "base/error.h"
#include "events/metric.h"
#include "events/spelling.h"
#include "events/table.h"
#include "unit.h"

#define HASWELL_X "GenuineIntel-6-3F"
#define SKYLAKE_X "GenuineIntel-6-55-4"
#define CASCADE_LAKE "GenuineIntel-6-55-7"
#define KABY_LAKE "GenuineIntel-6-9E-9"
#define SAPPHIRE "GenuineIntel-6-8F-8"
#define ALDER_LAKE "GenuineIntel-6-97-2"
#define LUNAR_LAKE "GenuineIntel-6-BD-1"
#define NEW_INTEL "GenuineIntel-19-1-0"
#define GENOA "AuthenticAMD-25-11-1"
#define NEW_AMD "AuthenticAMD-26-50-0"

#define U PMUBENCH_MODE_USER
#define K PMUBENCH_MODE_KERNEL
#define FIXED(n) BIT(PMUBENCH_FIXED + (n))

static struct event_cpu cpu;
static struct event_list list;

static int parse(const char *model, const char *text)
{
	ck_assert_int_eq(event_cpu_parse(model, &cpu), 0);
	list.count = 0;
	return events_parse(&cpu, text, &list);
}

static const struct event *must_parse(const char *model, const char *text)
{
	ck_assert_msg(!parse(model, text), "%s: %s", model, error_message());
	return list.events;
}

static const struct {
	const char *cpu, *text;
	uint64_t config, counters;
	unsigned int modes, extra_msr;
	uint64_t extra_value;
} spellings[] = {
	{ SKYLAKE_X, "CPU-Cycles:ppu", 0x3c, 0xf | FIXED(1), U, 0, 0 },
	{ SKYLAKE_X, "l1d-load-miss", 0x151, 0xf, 0, 0, 0 },
	{ SKYLAKE_X, "LLC-misses", 0x1b7, 0xf, 0, 0x1a6, 0x3ffc020001 },
	{ SKYLAKE_X, "INST_RETIRED.ANY", 0xc0, FIXED(0), 0, 0, 0 },
	{ SKYLAKE_X, "ref-cycles:k", 0x300, FIXED(2), K, 0, 0 },
	{ SKYLAKE_X, "cpu_clk_unhalted.thread_any", 0x20003c, 0xf, 0, 0, 0 },
	{ SKYLAKE_X, "r01c0", 0x1c0, 0x2, 0, 0, 0 },
	{ SKYLAKE_X, "r0x1c2:UK", 0x1c2, 0xf, U | K, 0, 0 },
	{ SKYLAKE_X, "cpu/event=0xd1,umask=1,cmask=2,inv,name=x/u", 0x28001d1, 0xf, U, 0, 0 },
	{ SKYLAKE_X, "cpu/ cmask = 010, uops_issued.any /:k", 0xa00010e, 0xf, K, 0, 0 },
	{ SKYLAKE_X, "cpu/config=0x1c6,config1=0x12/", 0x1c6, 0xf, 0, 0x3f7, 0x12 },
	{ SKYLAKE_X, "uops_issued.any:c1:i1:u", 0x180010e, 0xf, U, 0, 0 },
	{ SKYLAKE_X, "OFFCORE_RESPONSE_1:DMND_DATA_RD:ANY_RESPONSE", 0x1bb, 0xf, 0, 0x1a7,
	  0x10001 },
	{ SKYLAKE_X, "MEM_LOAD_RETIRED:L1_HIT:u", 0x1d1, 0xf, U, 0, 0 },
	{ SKYLAKE_X, "perf::PERF_COUNT_HW_BRANCH_MISSES", 0xc5, 0xf, 0, 0, 0 },
	{ SKYLAKE_X, "perf::PERF_COUNT_HW_CACHE_MISSES", 0x412e, 0xf, 0, 0, 0 },
	{ SKYLAKE_X, "perf::PERF_COUNT_HW_CACHE_L1D:READ:MISS:u", 0x151, 0xf, U, 0, 0 },
	{ SKYLAKE_X, "PERF_COUNT_HW_CACHE_LL:WRITE:ACCESS", 0x1b7, 0xf, 0, 0x1a6, 0x3fc0010002 },
	{ SKYLAKE_X, "UOPS_ISSUED.ANY:SUP", 0x10e, 0xf, K, 0, 0 },
	{ SKYLAKE_X, "UOPS_ISSUED.ANY:c1:USER", 0x100010e, 0xf, U, 0, 0 },
	{ SKYLAKE_X, "branches/period=1000,name=x/u", 0xc4, 0xf, U, 0, 0 },
	{ SKYLAKE_X, "mem_load_retired.l1_hit/cmask=1/", 0x10001d1, 0xf, 0, 0, 0 },
	{ SAPPHIRE, "spr::TOPDOWN:BAD_SPEC_SLOTS:u", 0x4a4, 0x1, U, 0, 0 },
	{ SAPPHIRE, "INT_MISC:UNKNOWN_BRANCH_CYCLES", 0x40ad, 0xff, 0, 0x3f7, 7 },
	{ SAPPHIRE, "spr::EXE:AMX_BUSY:c=1", 0x10002b7, 0xff, 0, 0, 0 },
	{ SKYLAKE_X, "BB.01.CTR=1.MSR_RSP1=0x10001 reads", 0x1bb, 0xf, 0, 0x1a7, 0x10001 },
	{ SKYLAKE_X, "C6.01.MSR_PF=0x11.TakenAlone DSB", 0x1c6, 0xf, 0, 0x3f7, 0x11 },
	{ HASWELL_X, "l1d_pend_miss.pending", 0x148, 0x4, 0, 0, 0 },
	{ HASWELL_X, "r0148", 0x148, 0x4, 0, 0, 0 },
	{ CASCADE_LAKE, "mem_load_retired.local_pmm", 0x80d1, 0xf, 0, 0, 0 },
	{ SAPPHIRE, "branch-misses", 0xc5, 0xff, 0, 0, 0 },
	{ SAPPHIRE, "slots", 0x400, FIXED(3), 0, 0, 0 },
	{ SAPPHIRE, "r04a4", 0x4a4, 0x1, 0, 0, 0 },
	{ SAPPHIRE, "r02b7", 0x2b7, 0xff, 0, 0, 0 },
	{ SAPPHIRE, "uops_retired.ms", 0x4c2, 0xff, 0, 0x3f7, 8 },
	{ ALDER_LAKE, "topdown.slots", 0x1a4, 0x3f, 0, 0, 0 },
	{ LUNAR_LAKE "/core", "r0148", 0x148, 0x4, 0, 0, 0 },
	{ LUNAR_LAKE "/core", "cpu/event=0xc4,umask=0x101/", 0x100000001c4, 0x3ff, 0, 0, 0 },
	{ LUNAR_LAKE "/atom", "topdown_retiring.all", 0x2c2, 0xff, 0, 0, 0 },
	{ NEW_INTEL, "branch-misses", 0xc5, 0xf, 0, 0, 0 },
	{ NEW_INTEL, "cpu/event=0x2a,umask=1,offcore_rsp=1/", 0x12a, 0xf, 0, 0x1a6, 1 },
	{ GENOA, "cpu/event=0x28f,umask=4/", 0x20000048f, 0x3f, 0, 0, 0 },
	{ GENOA, "r0803", 0x803, 0x15, 0, 0, 0 },
	{ NEW_AMD, "cycles", 0x76, 0x3f, 0, 0, 0 },
	{ "authenticamd-26-2", "DE_SRC_OP_DISP.X86_DECODER", 0x1aa, 0x3f, 0, 0, 0 },
};

START_TEST(a_spelling_gives_its_encoding)
{
	const struct event *event = must_parse(spellings[_i].cpu, spellings[_i].text);
	const struct event_encoding *encoding = &event->encodings[__builtin_ctz(event->core_types)];

	ck_assert_uint_eq(list.count, 1);
	ck_assert_uint_eq(encoding->config, spellings[_i].config);
	ck_assert_uint_eq(encoding->allowed & event_cpu_counters(&cpu), spellings[_i].counters);
	ck_assert_uint_eq(event->modes_stated ? event->modes : 0, spellings[_i].modes);
	ck_assert_uint_eq(encoding->extra_msr, spellings[_i].extra_msr);
	ck_assert_uint_eq(encoding->extra_value, spellings[_i].extra_value);
}
END_TEST

static const struct {
	const char *cpu, *text, *reason;
} refusals[] = {
	{ SKYLAKE_X, "cyles", "did you mean 'cycles'?" },
	{ SKYLAKE_X, "MEM_LOAD_RETIRD.L2_HIT", "mean 'mem_load_retired.l2_hit' or" },
	{ SKYLAKE_X, "mem_load_retired", "'mem_load_retired.l1_hit'" },
	{ SKYLAKE_X, "mem_load_retired.local_pmm", "another CPU, such as cascadelakex" },
	{ SKYLAKE_X, "icx::UOPS_ISSUED:ANY", "another CPU" },
	{ SKYLAKE_X, "AE.01 UOPS_ISSUED.ANY", "has another code on this CPU" },
	{ SKYLAKE_X, "uncore_imc/cas_count_read/", "another PMU" },
	{ SKYLAKE_X, "UNC_M_CAS_COUNT.RD", "another PMU" },
	{ SKYLAKE_X, "sched:sched_switch", "tracepoints" },
	{ SKYLAKE_X, "cpu_atom/cycles/", "no cores of the PMU" },
	{ SKYLAKE_X, "cycles:G", "not a modifier" },
	{ SKYLAKE_X, "cycles:h", "no hypervisor mode" },
	{ SKYLAKE_X, "cycles:", "not a modifier" },
	{ SKYLAKE_X, "ref-cycles:c1", "takes no qualifiers" },
	{ SKYLAKE_X, "r0", "code is 0" },
	{ SKYLAKE_X, "r10000000000000000", "16 hexadecimal digits" },
	{ SKYLAKE_X, "r1000000d0", "bits 0x100000000" },
	{ SKYLAKE_X, "r01b7", "offcore_rsp=" },
	{ SKYLAKE_X, "r01c6", "frontend=" },
	{ SKYLAKE_X, "mem_trans_retired.load_latency_gt_4", "only be sampled" },
	{ SKYLAKE_X, "cpu/event=0xd1,umask=1,offcore_rsp=5/", "would be lost" },
	{ SKYLAKE_X, "cpu/event=0xd1,umsk=1/", "'umsk' is not a term" },
	{ SKYLAKE_X, "cpu/event=d1/", "not a decimal number" },
	{ SKYLAKE_X, "cpu/event=-1/", "not a decimal number" },
	{ SKYLAKE_X, "cpu/event=0xd1,cmask/", "needs a value" },
	{ SKYLAKE_X, "cpu/event=0xd1", "closing slash" },
	{ SKYLAKE_X, "{cycles", "braces" },
	{ SKYLAKE_X, " , ", "empty" },
	{ SAPPHIRE, "cpu/event=0x3c,any/", "no 'any' field" },
	{ SAPPHIRE, "topdown-retiring", "-g topdown" },
	{ SAPPHIRE, "cpu/event=0,umask=0x80/", "-g topdown" },
	{ GENOA, "cpu/event=0x76,offcore_rsp=1/", "only Intel's" },
	{ NEW_INTEL, "uops_issued.any", "--event-table" },
	{ NEW_AMD, "ex_ret_ops", "--event-table" },
};

START_TEST(a_mistake_is_refused_with_its_cause)
{
	ck_assert_int_lt(parse(refusals[_i].cpu, refusals[_i].text), 0);
	ck_assert(error_is_input());
	assert_contains(error_message(), refusals[_i].reason);
	ck_assert_uint_eq(list.count, 0);
}
END_TEST

START_TEST(pmu_metrics_events_have_vendor_names)
{
	static const uint64_t configs[] = { 0x3c,   0x13c,  0xc0,  0x4f2e, 0x412e, 0xc4,   0xc5,
					    0x3f24, 0xff24, 0x108, 0x2008, 0x185,  0x2085, 0x15e,
					    0x81d0, 0x82d0, 0x1d1, 0x2d1,  0x4d1 };

	must_parse(
		KABY_LAKE,
		"CPU_CLK_UNHALTED.THREAD CPU_CLK_UNHALTED.REF_XCLK INST_RETIRED.ANY "
		"LONGEST_LAT_CACHE.REFERENCE LONGEST_LAT_CACHE.MISS BR_INST_RETIRED.ALL_BRANCHES "
		"BR_MISP_RETIRED.ALL_BRANCHES L2_RQSTS.MISS L2_RQSTS.REFERENCES "
		"DTLB_LOAD_MISSES.MISS_CAUSES_A_WALK DTLB_LOAD_MISSES.STLB_HIT "
		"ITLB_MISSES.MISS_CAUSES_A_WALK ITLB_MISSES.STLB_HIT RS_EVENTS.EMPTY_CYCLES "
		"MEM_INST_RETIRED.ALL_LOADS MEM_INST_RETIRED.ALL_STORES MEM_LOAD_RETIRED.L1_HIT "
		"MEM_LOAD_RETIRED.L2_HIT MEM_LOAD_RETIRED.L3_HIT");
	ck_assert_uint_eq(list.count, ARRAY_SIZE(configs));
	for (size_t i = 0; i < list.count; i++)
		ck_assert_uint_eq(list.events[i].encodings[0].config, configs[i]);
}
END_TEST

/* The exceptions only sample, or are the bare code of the offcore events. */
static size_t check_every_name(const struct core *core)
{
	struct table_cursor cursor = event_table_begin(core);
	struct table_event row;
	size_t count = 0;

	for (; event_table_next(&cursor, &row); count++)
		ck_assert_msg(!encoding_complete(core, &row.encoding) ||
				      row.encoding.extra_msr == MSR_LOAD_LATENCY ||
				      !strcmp(row.name, "offcore_response") ||
				      !strcmp(row.name, "ocr"),
			      "%s of %s: %s", row.name, core->table, error_message());
	return count;
}

START_TEST(every_vendor_name_is_usable)
{
	static const char *const models[] = {
		"3C", "3F", "3D", "56", "4F",	"5E",	 "55-4", "55-7",  "7E",	  "6A", "8C",
		"A7", "8F", "CF", "AD", "97",	"AA",	 "BD",	 "57",	  "5C",	  "7A", "86",
		"96", "BE", "AF", "B6", "23-1", "23-31", "25-1", "25-11", "26-2",
	};
	char id[32];

	for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
		snprintf(id, sizeof(id),
			 *models[i] == '2' ? "AuthenticAMD-%s" : "GenuineIntel-6-%s", models[i]);
		ck_assert_int_eq(event_cpu_parse(id, &cpu), 0);
		for_each_core_type(type, cpu.core_types) {
			struct core core = core_of(&cpu, type);

			ck_assert_msg(check_every_name(&core) >= 40, "%s has too few names", id);
		}
	}
}
END_TEST

START_TEST(a_list_keeps_names_and_spreads_modifiers)
{
	must_parse(SKYLAKE_X,
		   "{cycles,cpu/event=0xd1,umask=1,name='a,b/c'/}:u; faults D1.08 misses,cs:k");
	ck_assert_uint_eq(list.count, 5);
	ck_assert_str_eq(list.events[0].name, "cycles:u");
	ck_assert_str_eq(list.events[1].name, "a,b/c");
	ck_assert_uint_eq(list.events[1].modes, U);
	ck_assert(list.events[2].kind == EVENT_SOFTWARE && !list.events[2].modes_stated);
	ck_assert_uint_eq(list.events[2].software, PERF_COUNT_SW_PAGE_FAULTS);
	ck_assert_str_eq(list.events[3].name, "misses");

	event_default_to_user(&list.events[2]);
	ck_assert_str_eq(list.events[2].name, "faults:u");
	ck_assert_uint_eq(list.events[2].modes, U);
	ck_assert_uint_eq(list.events[4].modes, K);
}
END_TEST

static const struct {
	const char *text;
	uint64_t configs[EVENT_CORE_TYPES]; /* 0: absent */
} hybrids[] = {
	{ "dtlb_load_misses.walk_completed", { 0xe12, 0xe08 } },
	{ "LLC-loads", { 0x12a, 0x1b7 } },
	{ "mem_load_retired.l1_miss", { 0x8d1, 0 } },
	{ "cpu_atom/cycles/", { 0, 0x3c } },
	{ "uops_retired.slots|topdown_retiring.all", { 0x2c2, 0xc2 } },
	{ "r00c0", { 0xc0, 0xc0 } },
	{ "r81d0", { 0x81d0, 0x81d0 } },
	{ "r01c2", { 0x1c2, 0 } },
	{ "cpu_atom/r01c2/", { 0, 0x1c2 } },
	{ "cpu/event=0x2a,umask=1,offcore_rsp=0x10003/", { 0x12a, 0 } },
	{ "D1.80 MEM_LOAD_UOPS_RETIRED.DRAM_HIT", { 0, 0x80d1 } },
};

START_TEST(each_type_of_core_gets_its_own_code_or_none)
{
	struct pmubench_event raw = event_to_module(must_parse(ALDER_LAKE, hybrids[_i].text));

	for_each_core_type(type, EVENT_BOTH_CORE_TYPES) {
		ck_assert_uint_eq(raw.encodings[type].config, hybrids[_i].configs[type]);
		ck_assert_uint_eq(raw.encodings[type].flags,
				  hybrids[_i].configs[type] ? 0 : PMUBENCH_ABSENT);
	}
}
END_TEST

START_TEST(perf_gets_the_code_the_extra_value_and_the_modes)
{
	struct perf_event_attr attr;

	must_parse(SKYLAKE_X, "frontend_retired.l1i_miss:u,task-clock");
	ck_assert_int_eq(event_to_perf(&cpu, &list.events[0], 0, &attr), 0);
	ck_assert(attr.type == PERF_TYPE_RAW && attr.config == 0x1c6 && attr.config1 == 0x12);
	ck_assert(attr.exclude_kernel && !attr.exclude_user);
	ck_assert_int_eq(event_to_perf(&cpu, &list.events[1], 0, &attr), 0);
	ck_assert(attr.type == PERF_TYPE_SOFTWARE && attr.config == PERF_COUNT_SW_TASK_CLOCK);
}
END_TEST

void unit_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_spelling_gives_its_encoding, 0, ARRAY_SIZE(spellings));
	tcase_add_loop_test(tests, a_mistake_is_refused_with_its_cause, 0, ARRAY_SIZE(refusals));
	tcase_add_test(tests, pmu_metrics_events_have_vendor_names);
	tcase_add_test(tests, every_vendor_name_is_usable);
	tcase_add_test(tests, a_list_keeps_names_and_spreads_modifiers);
	tcase_add_loop_test(tests, each_type_of_core_gets_its_own_code_or_none, 0,
			    ARRAY_SIZE(hybrids));
	tcase_add_test(tests, perf_gets_the_code_the_extra_value_and_the_modes);
}
