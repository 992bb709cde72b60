// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A collector that uses read(): prints whatever is enabled, a line for each record.
 *
 *   sudo pmubench-ctl enable --events cycles,instructions --ibs op
 *   sudo collect-read [RECORDS]
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "pmubench_uapi.h"

static struct pmubench_counters counters;

static void print_snapshot(const struct pmubench_snapshot *snapshot)
{
	printf("snapshot");
	for (unsigned int i = 0; i < snapshot->count; i++) {
		printf(" %s=", counters.events[snapshot->first + i].name);
		if (snapshot->invalid & 1U << i)
			printf("n/a");
		else
			printf("%llu", snapshot->counts[i]);
	}
}

static void print(const struct pmubench_record *record)
{
	printf("%llu cpu=%u ", record->time_ns, record->cpu);
	switch (record->type) {
	case PMUBENCH_RECORD_OP:
		printf("op tid=%u rip=%#llx address=%#llx", record->op.task.tid, record->op.rip,
		       record->op.linear);
		break;
	case PMUBENCH_RECORD_FETCH:
		printf("fetch tid=%u address=%#llx cycles=%llu", record->fetch.task.tid,
		       record->fetch.linear, PMUBENCH_FETCH_LATENCY(record->fetch.ctl));
		break;
	case PMUBENCH_RECORD_SNAPSHOT:
		print_snapshot(&record->snapshot);
		break;
	case PMUBENCH_RECORD_LOST:
		printf("lost samples=%llu snapshots=%llu", record->lost.samples,
		       record->lost.snapshots);
		break;
	default:
		printf("type=%u", record->type);
	}
	putchar('\n');
}

int main(int argc, char **argv)
{
	unsigned long left = argc > 1 ? strtoul(argv[1], NULL, 10) : -1UL;
	int device = open(PMUBENCH_DEVICE, O_RDONLY);
	struct pmubench_attach attach = {};
	struct pmubench_record records[64];

	if (device < 0)
		err(1, PMUBENCH_DEVICE);
	/* read() would attach by itself, but this way a refusal comes with its reason. */
	if (ioctl(device, PMUBENCH_IOC_ATTACH, &attach))
		errx(1, "%s", attach.reason);
	if ((attach.streams & PMUBENCH_STREAM_SNAPSHOTS) &&
	    ioctl(device, PMUBENCH_IOC_COUNTERS, &counters))
		err(1, "the events' names");

	while (left) {
		ssize_t size = read(device, records, sizeof(records));

		if (size < 0)
			err(1, "read");
		if (!size) /* disabled */
			break;
		for (size_t i = 0; i < size / sizeof(records[0]) && left; i++, left--)
			print(&records[i]);
		fflush(stdout);
	}
	return 0;
}
