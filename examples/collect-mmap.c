// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A collector that uses the rings in place: counts the machine's user-mode loads and stores, and
 * their misses. It brings its own settings, so the module need only be loaded.
 *
 *   sudo collect-mmap [SECONDS]
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>

#include "pmubench_uapi.h"

static struct pmubench_attach attach = {
	.streams = PMUBENCH_STREAM_SAMPLES,
	.filter = PMUBENCH_USER_ONLY | PMUBENCH_MEMORY_ONLY,
	.sampling = { .unit = PMUBENCH_UNIT_OP },
	.watermark = 1024,
};

static struct pmubench_ring *rings[PMUBENCH_MAX_CPUS];
static unsigned long long samples, loads, misses, lost;

static void drain(struct pmubench_ring *ring)
{
	__u64 head = __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE);

	for (__u64 n = ring->tail; n != head; n++) {
		const struct pmubench_record *record = &ring->records[n % attach.ring_records];

		if (record->type == PMUBENCH_RECORD_LOST)
			lost += record->lost.samples;
		if (record->type != PMUBENCH_RECORD_OP)
			continue;
		samples++;
		loads += !!(record->op.data3 & PMUBENCH_OP_LOAD);
		misses += !!(record->op.data3 & PMUBENCH_OP_L1_MISS);
	}
	__atomic_store_n(&ring->tail, head, __ATOMIC_RELEASE);
}

static void drain_all(void)
{
	for (unsigned int cpu = 0; cpu < attach.cpu_limit; cpu++)
		if (rings[cpu] != MAP_FAILED)
			drain(rings[cpu]);
}

int main(int argc, char **argv)
{
	time_t end = time(NULL) + (argc > 1 ? strtol(argv[1], NULL, 10) : 5);
	struct pollfd device = { .fd = open(PMUBENCH_DEVICE, O_RDWR), .events = POLLIN };
	struct pmubench_stats stats = { .cpu = PMUBENCH_ALL_CPUS };

	if (device.fd < 0)
		err(1, PMUBENCH_DEVICE);
	if (ioctl(device.fd, PMUBENCH_IOC_ATTACH, &attach))
		errx(1, "%s", attach.reason);
	for (unsigned int cpu = 0; cpu < attach.cpu_limit; cpu++) {
		rings[cpu] =
			mmap(NULL, PMUBENCH_RING_BYTES(attach.ring_records), PROT_READ | PROT_WRITE,
			     MAP_SHARED, device.fd, PMUBENCH_RING_OFFSET(cpu));
		if (rings[cpu] == MAP_FAILED && errno != ENODEV)
			err(1, "the ring of CPU %u", cpu);
	}

	while (time(NULL) <= end) {
		poll(&device, 1, 100);
		drain_all();
	}
	if (ioctl(device.fd, PMUBENCH_IOC_STOP) || ioctl(device.fd, PMUBENCH_IOC_STATS, &stats))
		err(1, "stop");
	drain_all();

	printf("taken=%llu filtered=%llu lost=%llu samples=%llu loads=%llu l1_misses=%llu\n",
	       stats.taken, stats.filtered, lost, samples, loads, misses);
	return 0;
}
