// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Reports on a planted recording of a large and awkward machine. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "output/output.h"
#include "record/ibs_record.h"
#include "unit.h"
#include "views/report.h"

#define CPUS 256
#define NODES 10
#define GIB BIT(30)
#define DRAM_LOAD 0x160081
#define L1_LOAD 0x60001

/* The first eight have 32 CPUs each, and all but the eighth have the GiB of their index. */
static const unsigned int node_ids[NODES] = { 0, 1, 2, 3, 8, 9, 16, 17, 250, 1000 };

static struct writer writer;
static int fd;
static char path[32];

static void begin(void)
{
	static struct machine_cpu cpus[CPUS];
	static struct machine_node nodes[NODES];
	static struct memory_range ranges[NODES];
	static struct file_event event = { .name = "ibs_op//", .pmu = IBS_OP_PMU };
	static struct preamble preamble = {
		{ .cpus = cpus, CPUS, nodes, NODES, ranges },
		.events = &event,
		.event_count = 1,
	};

	for (unsigned int i = 0; i < NODES; i++) {
		nodes[i].id = node_ids[i];
		if (i != 7)
			ranges[preamble.machine.range_count++] =
				(struct memory_range){ i * GIB, (i + 1) * GIB, node_ids[i] };
	}
	for (unsigned int cpu = 0; cpu < CPUS; cpu++)
		cpulist_add(&nodes[cpu / 32].cpus, cpu);
	event.attr = (struct perf_event_attr){ .type = 11,
					       .sample_type = IBS_SAMPLE_TYPE,
					       .sample_id_all = 1 };
	preamble.settings = json_pack("{s:s}", "source", "ibs");
	fd = memfd_create("recording", 0);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	ck_assert_int_eq(writer_begin(&writer, fd, path, &preamble), 0);
}

static void plant(uint32_t cpu, uint64_t time, uint64_t data3, uint64_t physical)
{
	struct pmubench_record record = {
		PMUBENCH_RECORD_OP,
		cpu,
		time,
		.op = { .task = { .pid = 4000000, .tid = 4000001 },
			.ctl = BIT(18),
			.data2 = 3,
			data3,
			0x1000,
			physical },
	};

	ck_assert(ibs_record_write(&writer, &(struct ibs_decoder){}, &record));
}

static int report(const struct view *view, struct result *result)
{
	return report_run(&(struct report_options){ view, .stream = { .paths = (char *[]){ path },
								      .path_count = 1 } },
			  result);
}

static json_int_t field(const struct result *result, size_t row, const char *key)
{
	return json_integer_value(json_object_get(json_array_get(result->tables->rows, row), key));
}

static void finish_and_report(struct result *result)
{
	ck_assert_int_eq(writer_finish(&writer, json_object()), 0);
	ck_assert_msg(!report(&threads_view, result), "%s", error_message());
}

START_TEST(a_large_machine_is_counted_and_fits_the_screen)
{
	struct result result = {};
	size_t size, lines = 0;
	char *text;
	FILE *file = open_memstream(&text, &size);

	begin();
	writer_comm(&writer, &(struct record_origin){ 4000000, 4000001, 0, 1 }, "fifteen-letters");
	for (unsigned int cpu = 0; cpu < CPUS; cpu++) {
		for (unsigned int i = 0; i < NODES; i++)
			plant(cpu, 2 + cpu, DRAM_LOAD, i * GIB + 64);
		plant(cpu, 2 + cpu, L1_LOAD, 9 * GIB);
		plant(cpu, 2 + cpu, L1_LOAD, 0);
		plant(cpu, 2 + cpu, 0, 0);
	}
	finish_and_report(&result);
	ck_assert_int_eq(field(&result, 0, "samples"), CPUS * 13);
	ck_assert_int_eq(field(&result, 0, "local"), CPUS - 32);
	ck_assert_int_eq(field(&result, 0, "remote"), CPUS * 9 + 32);
	ck_assert_int_eq(field(&result, 0, "unknown_node"), CPUS * 2);
	ck_assert_int_eq(field(&result, 0, "no_access"), CPUS);
	ck_assert_int_eq(field(&result, 0, "cache_hits"), CPUS * 2);
	ck_assert_int_eq(field(&result, 0, "remote_dram"), CPUS * 8 + 32);
	ck_assert_int_eq(field(&result, 0, "cpu_changes"), CPUS - 1);

	output_text(file, &result);
	fclose(file);
	assert_contains(text, "Node 1000");
	assert_contains(text, "32 more    17      416");
	for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n"), lines++)
		ck_assert_msg(strlen(line) <= 80, "too wide: %s", line);
	ck_assert_uint_lt(lines, 70);
}

START_TEST(records_are_replayed_in_order_of_time)
{
	struct fork_body fork = { .pid = 4000000, .tid = 4000001 };
	struct result result = {};

	begin();
	plant(0, 10, L1_LOAD, 64);
	plant(0, 30, L1_LOAD, 64);
	plant(0, 60, L1_LOAD, 64);
	writer_end_round(&writer);
	plant(1, 20, L1_LOAD, 64);
	plant(1, 40, L1_LOAD, 64);
	/* From here on, the tid is another thread's. */
	writer_record(&writer, (struct perf_event_header){ .type = PERF_RECORD_FORK }, &fork,
		      sizeof(fork), NULL, &(struct record_origin){ .time = 50 });
	finish_and_report(&result);
	ck_assert_int_eq(field(&result, 0, "cpu_changes"), 3);
	ck_assert_int_eq(field(&result, 1, "samples"), 1);
}

START_TEST(memory_that_two_nodes_claim_is_unknown)
{
	const struct memory_range ranges[] = { { 10, 90, 0 }, { 30, 40, 1 }, { 80, 120, 2 } };
	static struct machine machine = { .range_count = ARRAY_SIZE(ranges) };

	machine.ranges = memcpy(malloc(sizeof(ranges)), ranges, sizeof(ranges));
	ck_assert_int_eq(machine_index(&machine), 0);
	ck_assert_uint_eq(machine_memory_node(&machine, 29), 0);
	ck_assert_uint_eq(machine_memory_node(&machine, 30), NODE_UNKNOWN);
	ck_assert_uint_eq(machine_memory_node(&machine, 40), 0);
	ck_assert_uint_eq(machine_memory_node(&machine, 85), NODE_UNKNOWN);
	ck_assert_uint_eq(machine_memory_node(&machine, 90), 2);
}

static void expect_report_or_refusal(void)
{
	struct result result = {};

	ck_assert_msg(!report(&overview_view, &result) || error_is_input(), "%s", error_message());
	result_free(&result);
}

START_TEST(damage_gives_a_report_or_a_refusal)
{
	struct result result = {};
	off_t size;

	begin();
	writer_comm(&writer, &(struct record_origin){ 4000000, 4000001, 0, 1 }, "name");
	for (unsigned int i = 0; i < 4; i++)
		plant(i, 9 - i, DRAM_LOAD, GIB);
	finish_and_report(&result);
	size = lseek(fd, 0, SEEK_END);
	for (off_t at = 0; at < size; at++) {
		uint8_t byte, spoiled = random();

		ck_assert(pread(fd, &byte, 1, at) == 1 && pwrite(fd, &spoiled, 1, at) == 1);
		expect_report_or_refusal();
		ck_assert(pwrite(fd, &byte, 1, at) == 1);
	}
	while ((size -= 7) >= 0 && !ftruncate(fd, size))
		expect_report_or_refusal();
}

void unit_tests(TCase *tests)
{
	tcase_add_test(tests, a_large_machine_is_counted_and_fits_the_screen);
	tcase_add_test(tests, records_are_replayed_in_order_of_time);
	tcase_add_test(tests, memory_that_two_nodes_claim_is_unknown);
	tcase_add_test(tests, damage_gives_a_report_or_a_refusal);
}
