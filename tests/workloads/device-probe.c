// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* device-probe CHECK: one promise of pmubench_uapi.h. Says what went wrong, with status 1. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/util.h"
#include "pmubench_uapi.h"

#define expect(condition) ((condition) ? (void)0 : err(1, "line %d: %s", __LINE__, #condition))
#define expect_error(call, error) expect((call) == -1 && errno == (error))

static struct pmubench_record records[64];

static int open_device(int flags)
{
	int device = open(PMUBENCH_DEVICE, O_RDWR | flags);

	expect(device >= 0);
	return device;
}

static int attach_with(struct pmubench_attach attach)
{
	int device = open_device(0), result = ioctl(device, PMUBENCH_IOC_ATTACH, &attach);

	expect(!result == !*attach.reason);
	return result ? result : device;
}

static int poll_for(int device, int milliseconds)
{
	struct pollfd request = { .fd = device, .events = POLLIN };

	expect(poll(&request, 1, milliseconds) >= 0);
	return request.revents;
}

static struct pmubench_ring *map_ring(int device, unsigned int cpu, size_t size)
{
	return mmap(NULL, PMUBENCH_RING_BYTES(size), PROT_READ | PROT_WRITE, MAP_SHARED, device,
		    PMUBENCH_RING_OFFSET(cpu));
}

/* With an interval of an hour, so that nothing comes. */
static void empty(void)
{
	int device = open_device(O_NONBLOCK);

	expect_error(read(device, records, sizeof(records)), EAGAIN);
	expect(poll_for(device, 10) == 0);
	expect(!ioctl(device, PMUBENCH_IOC_STOP));
	expect(poll_for(device, 0) == POLLHUP);
	expect(read(device, records, sizeof(records)) == 0);
}

/* The rest want snapshots every few milliseconds. */
static void whole_records(void)
{
	int device = open_device(0);

	expect_error(read(device, records, sizeof(records[0]) - 1), EINVAL);
	expect(poll_for(device, 5000) == POLLIN);
	expect(read(device, records, 2 * sizeof(records[0]) - 1) == sizeof(records[0]));
	expect(records[0].type == PMUBENCH_RECORD_SNAPSHOT);
	for (int i = 0; i < 10; i++)
		expect(read(device, records, sizeof(records[0])) == sizeof(records[0]));
}

static void losses(void)
{
	int device = attach_with((struct pmubench_attach){ .ring_records = 32 });
	struct pmubench_ring *ring = map_ring(device, 0, 32);

	expect(ring != MAP_FAILED);
	while (__atomic_load_n(&ring->head, __ATOMIC_ACQUIRE) < 31)
		usleep(10000);
	usleep(300000);
	expect(!ioctl(device, PMUBENCH_IOC_STOP));
	expect(ring->head == 32);
	expect(ring->records[30].snapshot.counts[1] > ring->records[0].snapshot.counts[1]);
	expect(ring->records[31].type == PMUBENCH_RECORD_LOST && ring->records[31].lost.snapshots);
}

static void junk_tail(void)
{
	int device = attach_with((struct pmubench_attach){ .ring_records = 32 });
	struct pmubench_ring *ring = map_ring(device, 0, 32);

	expect(ring != MAP_FAILED);
	for (unsigned int shift = 0; shift < 64; shift += 3) {
		ssize_t size;

		ring->tail = ring->head = -1ULL >> shift;
		size = read(device, records, sizeof(records));
		expect(size > 0);
		for (size_t i = 0; i < size / sizeof(records[0]); i++)
			expect(records[i].type >= PMUBENCH_RECORD_SNAPSHOT &&
			       records[i].type <= PMUBENCH_RECORD_LOST);
	}
}

static void bad_requests(void)
{
	struct pmubench_stats stats = { .cpu = PMUBENCH_MAX_CPUS };
	struct pmubench_attach again = {};
	int device = open_device(0);
	void *page;

	expect_error(attach_with((struct pmubench_attach){ .streams = 4 }), EINVAL);
	expect_error(attach_with((struct pmubench_attach){ .reserved = { 0, 1 } }), EINVAL);
	expect_error(attach_with((struct pmubench_attach){ .ring_records = 48 }), EINVAL);
	expect_error(attach_with((struct pmubench_attach){ .ring_records = 1U << 31 }), ENOMEM);
	expect_error(attach_with((struct pmubench_attach){ .watermark = 1 << 20 }), EINVAL);
	expect_error(ioctl(device, _IO(PMUBENCH_IOC_MAGIC, 99)), ENOTTY);
	expect_error(ioctl(device, PMUBENCH_IOC_STOP), ENOTCONN);
	expect(map_ring(device, 0, 128) == MAP_FAILED && errno == ENOTCONN);

	expect(!ioctl(device, PMUBENCH_IOC_ATTACH, &again));
	expect(map_ring(device, again.cpu_limit, again.ring_records) == MAP_FAILED &&
	       errno == ENODEV);
	expect(map_ring(device, 0, 2 * (size_t)again.ring_records) == MAP_FAILED &&
	       errno == EINVAL);
	expect_error(ioctl(device, PMUBENCH_IOC_ATTACH, &again), EISCONN);
	expect_error(ioctl(device, PMUBENCH_IOC_STATS, &stats), EINVAL);

	page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, device, 0);
	expect(page == MAP_FAILED && errno == EACCES);
	page = mmap(NULL, 4096, PROT_READ, MAP_SHARED, device, 0);
	expect(page != MAP_FAILED);
	expect_error(mprotect(page, 4096, PROT_READ | PROT_WRITE), EACCES);
}

/* As a user without CAP_PERFMON, whose RLIMIT_MEMLOCK is 8 MiB. */
static void memory_limit(void)
{
	struct pmubench_attach large = { .ring_records = 16384 };
	int first = attach_with(large);

	expect(first >= 0);
	expect_error(attach_with(large), ENOMEM);
	close(first);
	expect(attach_with(large) >= 0);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} checks[] = {
		{ "empty", empty },
		{ "whole-records", whole_records },
		{ "losses", losses },
		{ "junk-tail", junk_tail },
		{ "bad-requests", bad_requests },
		{ "memory-limit", memory_limit },
	};

	for (size_t i = 0; argc == 2 && i < ARRAY_SIZE(checks); i++) {
		if (!strcmp(argv[1], checks[i].name)) {
			checks[i].run();
			return 0;
		}
	}
	errx(2, "usage: device-probe CHECK");
}
