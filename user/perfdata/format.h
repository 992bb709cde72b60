/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The layout of perf.data, and what pmubench adds to it. docs/formats.md describes both. */
#ifndef PERFDATA_FORMAT_H
#define PERFDATA_FORMAT_H

#include <linux/perf_event.h>
#include <stddef.h>
#include <stdint.h>

#define PERFDATA_MAGIC "PERFILE2"
#define PERFDATA_OWN_MAGIC "PMUBENCH"
#define PERFDATA_MAGIC_SIZE 8
#define PERFDATA_FEATURE_WORDS 4

struct file_section {
	uint64_t offset, size;
};

struct file_header {
	char magic[PERFDATA_MAGIC_SIZE];
	uint64_t size;
	uint64_t attr_size; /* of a perf_event_attr and the file_section of its ids */
	struct file_section attrs, data, event_types;
	/* A file_section for each bit that is set follows the data. */
	uint64_t features[PERFDATA_FEATURE_WORDS];
};

/* Follows the file_header in our recordings, in a gap that perf never looks at. */
struct own_header {
	char magic[PERFDATA_MAGIC_SIZE];
	uint64_t size;
	/* What perf expects after the data, but there from the start. */
	uint64_t features;
	struct file_section feature_table;
	struct file_section settings;	/* JSON */
	struct file_section statistics; /* JSON; empty until the recording has ended */
};

enum file_feature {
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_OSRELEASE = 4,
	FEATURE_ARCH = 6,
	FEATURE_NRCPUS = 7,
	FEATURE_CPUID = 9,
	FEATURE_CMDLINE = 11,
	FEATURE_EVENT_DESC = 12,
	FEATURE_CPU_TOPOLOGY = 13,
	FEATURE_NUMA_TOPOLOGY = 14,
	FEATURE_PMU_MAPPINGS = 16,
	FEATURE_MEM_TOPOLOGY = 22,
	FEATURE_DIR_FORMAT = 24,
	FEATURE_COMPRESSED = 27,
	FEATURE_PMU_CAPS = 31,
	FEATURE_LIMIT = 32
};

/* The record types that the perf tool adds to the kernel's. */
enum {
	RECORD_TOOL_FIRST = 64,
	/* HEADER_EVENT_TYPE, which perf has skipped since 3.11. It carries the allocation log. */
	RECORD_IGNORED = 65,
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
};

/* Bits that the headers of Linux 6.1 and before may lack. */
#define FORMAT_LOST (1 << 4)
#define BRANCH_COUNTERS (1 << 19)

/* The fields of our own IBS samples. */
#define IBS_SAMPLE_TYPE                                                                         \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |               \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_RAW | PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_DATA_SRC | \
	 PERF_SAMPLE_PHYS_ADDR)

#define TASK_NAME_SIZE 16
#define BUILD_ID_SIZE 20

/* The fixed parts of the kernel's records, after their headers. */

struct comm_body {
	uint32_t pid, tid;
};

struct fork_body {
	uint32_t pid, parent_pid, tid, parent_tid;
	uint64_t time;
};

struct mmap2_body {
	uint32_t pid, tid;
	uint64_t start, length, offset;
	union {
		struct {
			uint32_t major, minor;
			uint64_t inode, generation;
		};
		struct { /* with PERF_RECORD_MISC_MMAP_BUILD_ID */
			uint8_t build_id_size, reserved[3];
			uint8_t build_id[BUILD_ID_SIZE];
		};
	};
	uint32_t protection, flags;
};

/* One of the events that a file holds samples of. */
struct file_event {
	struct perf_event_attr attr;
	char name[128];
	char pmu[32]; /* of a type that the kernel numbers as it boots; else empty */
	uint64_t *ids;
	size_t id_count;
};

#endif
