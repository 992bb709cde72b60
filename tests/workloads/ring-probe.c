// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * ring-probe [NAME=VALUE]... -- COMMAND: samples while the command runs, and prints what the
 * module says and what the records hold, as shell variables. With stall=1 it reads only at the end.
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/util.h"
#include "pmubench_uapi.h"

static struct pmubench_attach attach = {
	.streams = PMUBENCH_STREAM_SAMPLES,
	.sampling = { .unit = PMUBENCH_UNIT_OP, .period = 50000 },
};
static __u32 stall, follow;
static pid_t child;

static struct {
	__u64 samples, told_lost, kernel, non_memory, junk, others, physical, disorder, cpus;
	__u64 shortest, longest, period_sum, least_latency, l1_hits;
	__u64 times[64];
} seen = { .shortest = -1ULL, .least_latency = -1ULL };

static void set_option(const char *text)
{
	static const struct {
		const char *name;
		__u32 *value;
	} options[] = {
		{ "unit=", &attach.sampling.unit },
		{ "flags=", &attach.sampling.flags },
		{ "period=", &attach.sampling.period },
		{ "latency=", &attach.sampling.min_latency },
		{ "filter=", &attach.filter },
		{ "ring=", &attach.ring_records },
		{ "stall=", &stall },
		{ "follow=", &follow },
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		if (!strncmp(text, options[i].name, strlen(options[i].name))) {
			*options[i].value = strtoul(text + strlen(options[i].name), NULL, 0);
			return;
		}
	}
	errx(2, "unknown option %s", text);
}

static __u64 take_op(const struct pmubench_op *op)
{
	bool memory = op->data3 & (PMUBENCH_OP_LOAD | PMUBENCH_OP_STORE);

	seen.kernel += (op->rip | op->linear | op->branch_target) >> 63;
	seen.non_memory += !memory;
	seen.physical += !!op->physical;
	seen.l1_hits += !(op->data3 & PMUBENCH_OP_L1_MISS);
	seen.least_latency = MIN(seen.least_latency, PMUBENCH_OP_MISS_LATENCY(op->data3));
	/* The model leaves junk in each of these, as hardware does. */
	seen.junk += (!memory && (op->linear || op->physical)) ||
		     (!(op->data3 & PMUBENCH_OP_LOAD) && op->data2) ||
		     (!(op->data & PMUBENCH_OP_BRANCH) && op->branch_target) ||
		     ((op->data & PMUBENCH_OP_RIP_INVALID) && op->rip);
	return bits(op->ctl, 26, 20) << 20 | bits(op->ctl, 15, 0) << 4;
}

static __u64 take_fetch(const struct pmubench_fetch *fetch)
{
	seen.kernel += fetch->linear >> 63;
	seen.physical += !!fetch->physical;
	seen.junk += !(fetch->ctl & PMUBENCH_FETCH_PHYSICAL_VALID) && fetch->physical;
	return bits(fetch->ctl, 15, 0) << 4;
}

static void take(const struct pmubench_record *record)
{
	__u64 period;

	if (record->type == PMUBENCH_RECORD_LOST) {
		seen.told_lost += record->lost.samples;
		return;
	}
	period = record->type == PMUBENCH_RECORD_OP ? take_op(&record->op) :
						      take_fetch(&record->fetch);
	seen.samples++;
	seen.shortest = MIN(seen.shortest, period);
	seen.longest = MAX(seen.longest, period);
	seen.period_sum += period;
	seen.others += record->op.task.pid != (__u32)child;
	seen.cpus |= BIT(record->cpu);
	seen.disorder += record->time_ns < seen.times[record->cpu];
	seen.times[record->cpu] = record->time_ns;
}

/* False when there was nothing to read. */
static bool read_some(int device)
{
	static struct pmubench_record records[512];
	ssize_t size = read(device, records, sizeof(records));

	for (ssize_t i = 0; i < size / (ssize_t)sizeof(records[0]); i++)
		take(&records[i]);
	return size > 0;
}

static void print(const struct pmubench_stats *stats)
{
	printf("taken=%llu kept=%llu filtered=%llu lost=%llu restarts=%llu throttles=%llu\n",
	       stats->taken, stats->kept, stats->filtered, stats->lost, stats->restarts,
	       stats->throttles);
	printf("samples=%llu told_lost=%llu kernel=%llu non_memory=%llu junk=%llu others=%llu\n",
	       seen.samples, seen.told_lost, seen.kernel, seen.non_memory, seen.junk, seen.others);
	printf("physical=%llu disorder=%llu cpus=%llu l1_hits=%llu least_latency=%llu\n",
	       seen.physical, seen.disorder, seen.cpus, seen.l1_hits, seen.least_latency);
	printf("shortest=%llu longest=%llu mean_period=%llu\n", seen.shortest, seen.longest,
	       seen.period_sum / MAX(seen.samples, 1));
}

int main(int argc UNUSED, char **argv)
{
	struct pollfd device = { open(PMUBENCH_DEVICE, O_RDONLY | O_NONBLOCK | O_CLOEXEC), POLLIN,
				 0 };
	struct pmubench_stats stats = { .cpu = PMUBENCH_ALL_CPUS };
	int gate[2];

	for (argv++; *argv && strcmp(*argv, "--"); argv++)
		set_option(*argv);
	if (!*argv || device.fd < 0 || pipe2(gate, O_CLOEXEC))
		err(2, "cannot start");

	child = fork();
	if (!child) {
		char go;

		close(gate[1]);
		if (read(gate[0], &go, 1) == 1 && dup2(STDERR_FILENO, STDOUT_FILENO) > 0)
			execvp(argv[1], argv + 1);
		_exit(1);
	}
	attach.pid = follow ? child : 0;
	if (ioctl(device.fd, PMUBENCH_IOC_ATTACH, &attach))
		err(1, "%s (holder %d)", attach.reason, attach.holder);
	if (write(gate[1], "", 1) != 1)
		err(1, "pipe");

	while (!waitpid(child, NULL, stall ? 0 : WNOHANG))
		if (poll(&device, 1, 20) > 0)
			read_some(device.fd);
	if (ioctl(device.fd, PMUBENCH_IOC_STOP) || ioctl(device.fd, PMUBENCH_IOC_STATS, &stats))
		err(1, "stop");
	while (read_some(device.fd))
		;
	print(&stats);
	return 0;
}
