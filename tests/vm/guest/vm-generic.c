// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * vm-generic CPU TYPE: has Linux program each generic event on a CPU of that type of core, and
 * prints those whose registers differ from pmubench's encoding, then how many agreed.
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "counters/perf_open.h"
#include "events/core.h"

#define CONTROL_BITS (SELECT_USER | SELECT_KERNEL | SELECT_INTERRUPT | SELECT_ENABLE)

static struct event_cpu host;
static unsigned int cpu, type, agreed;
static int msrs;

static uint64_t read_msr(uint32_t msr)
{
	uint64_t value;

	if (pread(msrs, &value, sizeof(value), msr) != sizeof(value))
		err(1, "MSR %#x", msr);
	return value;
}

/* With the watchdog off, perf's only event is on counter 0. */
static struct event_encoding linux_encoding(uint32_t perf_type, uint64_t config, bool offcore)
{
	struct perf_event_attr attr = { .type = perf_type, .config = config, .pinned = 1 };
	struct event_encoding encoding = {};
	int fd = perf_open(&attr, -1, cpu, -1);

	if (fd < 0)
		return encoding;
	encoding.config =
		read_msr(host.model.vendor == VENDOR_AMD ? 0xc0010200 : 0x186) & ~CONTROL_BITS;
	encoding.extra_value = offcore ? read_msr(PMUBENCH_MSR_OFFCORE_0) : 0;
	close(fd);
	return encoding;
}

static void compare(const char *name, uint32_t perf_type, uint64_t config)
{
	struct event_encoding ours = {}, theirs;
	struct event_list list = {};

	if (!events_parse(&host, name, &list) && list.events[0].core_types & BIT(type))
		ours = list.events[0].encodings[type];
	theirs = linux_encoding(perf_type, config, ours.extra_msr);
	if (ours.config == theirs.config && ours.extra_value == theirs.extra_value)
		agreed += ours.config != 0;
	else
		printf("%s is %#" PRIx64 " %#" PRIx64 ", and in Linux %#" PRIx64 " %#" PRIx64 "\n",
		       name, ours.config, ours.extra_value, theirs.config, theirs.extra_value);
}

int main(int argc, char **argv)
{
	/* In the order of perf_event.h, less those that Intel counts on fixed counters. */
	static const char *const hardware[] = { "cache-references", "cache-misses", "branches",
						"branch-misses" };
	static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
					      "iTLB",	   "branch",	"node" };
	static const char *const operations[] = { "load", "store", "prefetch" };
	char text[64];

	if (argc != 3)
		errx(2, "usage: vm-generic CPU TYPE");
	cpu = strtoul(argv[1], NULL, 10);
	type = strtoul(argv[2], NULL, 10) % EVENT_CORE_TYPES;
	host = event_cpu_host();
	host.hurried = true;
	snprintf(text, sizeof(text), "/dev/cpu/%u/msr", cpu);
	msrs = open(text, O_RDONLY);

	for (size_t i = 0; i < ARRAY_SIZE(hardware); i++)
		compare(hardware[i], PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES + i);
	for (size_t cache = 0; cache < ARRAY_SIZE(caches); cache++) {
		for (size_t i = 0; i < 2 * ARRAY_SIZE(operations); i++) {
			snprintf(text, sizeof(text), "%s-%s-%s", caches[cache], operations[i / 2],
				 i % 2 ? "misses" : "refs");
			compare(text, PERF_TYPE_HW_CACHE, cache | i / 2 << 8 | i % 2 << 16);
		}
	}
	printf("%u agree\n", agreed);
	return 0;
}
