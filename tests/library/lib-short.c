// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Scenarios for the short form. Each takes the events, and prints what it saw. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "known.h"

#define THREADS 8
#define ROUNDS 3

static struct pmubench set;

/* Whether the first event counted @instructions, or is within the bound of its retries. */
static int is_right(const struct pmubench *measured, uint64_t instructions)
{
	uint64_t slack =
		measured->flags & PMUBENCH_RETRIED ? measured->retries * measured->floors[0] : 0;

	if (measured->counts[0] >= instructions && measured->counts[0] <= instructions + slack)
		return 1;
	fprintf(stderr, "counted %" PRIu64 " for %" PRIu64 ", with %u retries\n",
		measured->counts[0], instructions, measured->retries);
	return 0;
}

#define CHECK_NOPS(n)         \
	pmubench_start(&set); \
	NOPS(n);              \
	pmubench_stop(&set);  \
	right += is_right(&set, n)

static void exact_up_to(const char *events, uint64_t longest)
{
	int right = 0;

	open_or_exit(&set, events);
	CHECK_NOPS(0);
	CHECK_NOPS(1);
	CHECK_NOPS(2);
	CHECK_NOPS(7);
	for (uint64_t n = 10; n <= longest; n *= 10) {
		uint64_t turns = n / 2 - 1;

		pmubench_start(&set);
		LOOP(turns);
		pmubench_stop(&set);
		right += is_right(&set, n);
	}
	printf("%s %d\n", set.source, right);
}

/* Twelve regions */
static void exact(const char *events)
{
	exact_up_to(events, 100000000);
}

/* Ten regions */
static void brief(const char *events)
{
	exact_up_to(events, 1000000);
}

static void *nap(void *unused)
{
	for (;;)
		usleep(50);
	return unused;
}

/* Empty regions beside a thread that keeps preempting them, until reads have been retried. */
static void empty(const char *events)
{
	long regions = 0, wrong = 0, retried = 0;
	pthread_t napper;

	move_to(0);
	pthread_create(&napper, NULL, nap, NULL);
	open_or_exit(&set, events);
	for (; regions < 100000 || (!retried && regions < 3000000); regions++) {
		pmubench_start(&set);
		pmubench_stop(&set);
		wrong += !is_right(&set, 0) || set.elapsed_ns > INT64_MAX;
		for (unsigned int i = 1; i < set.event_count; i++)
			wrong += set.counts[i] > UINT32_MAX;
		retried += !!(set.flags & PMUBENCH_RETRIED);
	}
	printf("%ld wrong, %s retried\n", wrong, retried ? "some" : "none");
}

static void flags(const char *events)
{
	unsigned int calm = ~0U;

	move_to(0);
	open_or_exit(&set, events);
	for (int i = 0; i < 10; i++) {
		pmubench_start(&set);
		pmubench_stop(&set);
		calm &= set.flags;
	}
	pmubench_start(&set);
	usleep(20000);
	pmubench_stop(&set);
	printf("%u %u ", calm, set.flags & ~PMUBENCH_RETRIED);
	pmubench_start(&set);
	move_to(1);
	pmubench_stop(&set);
	printf("%u\n", set.flags & ~PMUBENCH_RETRIED);
}

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

/* Touches 100 pages and sleeps for 50 ms. The time must lie between that and the clock's. */
static void faults(const char *events)
{
	char *pages = mmap(NULL, 100 * 4096L, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uint64_t outer;

	open_or_exit(&set, events);
	usleep(1);
	outer = now_ns();
	pmubench_start(&set);
	for (size_t i = 0; i < 100; i++)
		pages[i * 4096] = 1;
	usleep(50000);
	pmubench_stop(&set);
	outer = now_ns() - outer;
	printf("%" PRIu64 " %d %d\n", set.counts[set.event_count - 1],
	       set.elapsed_ns > 49500000 && set.elapsed_ns < outer + outer / 100,
	       !!(set.flags & PMUBENCH_SWITCHED));
}

struct worker {
	pthread_t thread;
	const char *events;
	uint64_t turns, counted;
	int right, migrated;
};

static void *work(void *argument)
{
	struct worker *worker = argument;
	uint64_t turns = worker->turns;
	struct pmubench own;

	if (worker->events)
		open_or_exit(&own, worker->events);
	for (int round = 0; round < ROUNDS; round++) {
		if (!worker->events) {
			LOOP(turns);
			continue;
		}
		pmubench_start(&own);
		LOOP(turns);
		pmubench_stop(&own);
		worker->right += is_right(&own, 2 * turns + 2);
		worker->counted += own.counts[0];
		worker->migrated += !!(own.flags & PMUBENCH_MIGRATED);
	}
	return NULL;
}

static void *herd(void *argument)
{
	struct worker *workers = argument;

	for (unsigned int step = 0;; step++) {
		cpu_set_t cpus;

		CPU_ZERO(&cpus);
		CPU_SET((step + step / THREADS) % 2, &cpus);
		pthread_setaffinity_np(workers[step % THREADS].thread, sizeof(cpus), &cpus);
		usleep(2000);
	}
	return NULL;
}

static pthread_barrier_t finished;

static void *work_and_stay(void *worker)
{
	work(worker);
	pthread_barrier_wait(&finished);
	pause();
	return NULL;
}

/* Threads with loops of their own lengths, driven from CPU to CPU. No events: only the loops. */
static void threads(const char *events)
{
	static struct worker workers[THREADS];
	int right = 0, migrated = 0;
	uint64_t counted = 0;
	pthread_t herder;

	pthread_barrier_init(&finished, NULL, THREADS + 1);
	for (int i = 0; i < THREADS; i++) {
		workers[i] = (struct worker){ .events = events, .turns = 1500000 + 100000 * i };
		pthread_create(&workers[i].thread, NULL, work_and_stay, &workers[i]);
	}
	pthread_create(&herder, NULL, herd, workers);
	pthread_barrier_wait(&finished);
	for (int i = 0; i < THREADS; i++) {
		right += workers[i].right;
		migrated += workers[i].migrated;
		counted += workers[i].counted;
	}
	printf("%d %d %" PRIu64 "\n", right, migrated, counted);
}

/* Prints a line for each region, until the file "stop" exists or counting fails. */
static void repeat(const char *events)
{
	uint64_t turns = 1000000, totals[PMUBENCH_SET_EVENTS];
	int err = 0;

	setlinebuf(stdout);
	open_or_exit(&set, events);
	while (!err && access("stop", F_OK)) {
		pmubench_start(&set);
		LOOP(turns);
		err = pmubench_stop(&set);
		if (!err && !set.retries)
			printf("%" PRIu64 "\n", set.counts[0]);
	}
	if (!err)
		return;
	printf("%d %d %s\n", err, pmubench_read(&set, totals), pmubench_error());
	pmubench_print(&set, stdout);
}

/* Any system call but the exit is fatal from the prctl() on. */
static void quiet(const char *events)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
	};
	struct sock_fprog only_exit = { sizeof(steps) / sizeof(*steps), steps };
	uint64_t turns = 1000, before[PMUBENCH_SET_EVENTS] = {}, after[PMUBENCH_SET_EVENTS] = {};

	open_or_exit(&set, events);
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &only_exit))
		exit(1);
	pmubench_start(&set);
	if (pmubench_stop(&set) || pmubench_read(&set, before))
		_exit(1);
	LOOP(turns);
	_exit(pmubench_read(&set, after) || after[0] - before[0] < 2002 ||
	      after[0] - before[0] > 2500);
}

static void *borrow(void *result)
{
	uint64_t totals[PMUBENCH_SET_EVENTS];

	pmubench_start(&set);
	*(int *)result = pmubench_stop(&set) + pmubench_read(&set, totals);
	return NULL;
}

static void *open_and_end(void *events)
{
	open_or_exit(&set, *(const char **)events);
	return NULL;
}

/* Each misuse must give its error. Prints those that do not. */
static void misuse(const char *events)
{
	int first = dup(0), result, status;
	struct pmubench other;
	pthread_t thread;

#define EXPECT(condition) (void)((condition) || puts(#condition))
	close(first);
	errno = EDOM;
	EXPECT(pmubench_open(&set, "no-such-event") == -EINVAL && errno == EDOM);
	pmubench_start(&set);
	EXPECT(pmubench_stop(&set) == -EBADF && pmubench_print(&set, stdout) == -EINVAL);
	open_or_exit(&set, events);
	EXPECT(errno == EDOM && dup(0) == first);
	EXPECT(pmubench_stop(&set) == -EINVAL && set.counts[0] == PMUBENCH_NOT_COUNTED);

	pthread_create(&thread, NULL, borrow, &result);
	pthread_join(thread, NULL);
	EXPECT(result == -2 * EPERM);
	if (!fork()) {
		borrow(&result);
		pmubench_close(&set);
		_exit(result != -2 * EPERM || pmubench_open(&set, events));
	}
	EXPECT(wait(&status) > 0 && !status);

	open_or_exit(&other, events);
	pmubench_close(&other);
	pmubench_close(&other);
	pmubench_start(&set);
	EXPECT(!pmubench_stop(&set));
	pmubench_close(&set);

	/* The second thread gets the stack and the thread pointer of the first. */
	on_small_stack(open_and_end, &events);
	on_small_stack(borrow, &result);
	EXPECT(result == -2 * EPERM);
	pmubench_close(&set);
	puts("done");
}

/* The program closes every descriptor, and its own pipe then takes each number. */
static void closing(const char *events)
{
	int ends[2], err;
	char byte = 0;

	open_or_exit(&set, events);
	closefrom(3);
	if (pipe2(ends, O_NONBLOCK) || write(ends[1], "x", 1) != 1)
		exit(1);
	for (int i = 0; i < 600; i++)
		fcntl(ends[0], F_DUPFD, 0);
	pmubench_start(&set);
	err = pmubench_stop(&set);
	pmubench_close(&set);
	printf("%d %zd\n", err, read(512, &byte, 1));
}

/* A second set, when three general counters are taken. */
static void crowd(const char *events)
{
	struct pmubench other;

	open_or_exit(&set, "r00c4:u,r00c5:u,r00c2:u");
	printf("%d ", pmubench_open(&other, events));
	puts(pmubench_error());
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "exact", exact },   { "empty", empty },     { "flags", flags },
		{ "faults", faults }, { "threads", threads }, { "repeat", repeat },
		{ "quiet", quiet },   { "misuse", misuse },   { "closing", closing },
		{ "crowd", crowd },   { "brief", brief },     {},
	};

	return run_scenario(scenarios, argc, argv);
}
