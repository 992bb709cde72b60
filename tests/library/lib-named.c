// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Scenarios for named regions, to run under `pmubench-ctl regions`. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "known.h"

#define NOPS_REGION(n)      \
	PMUBENCH_BEGIN(#n); \
	NOPS(n);            \
	PMUBENCH_END(#n)

/* Each region is named for its instructions. The first calls, which do the set-up, count too. */
static void exact(const char *and_long)
{
	uint64_t turns = 49999999;

	for (int i = 0; i < 3; i++) {
		NOPS_REGION(0);
		NOPS_REGION(1);
		PMUBENCH_BEGIN("1111");
		NOPS(1000);
		PMUBENCH_BEGIN("111");
		NOPS_REGION(100);
		NOPS_REGION(10);
		NOPS(1);
		PMUBENCH_END("111");
		PMUBENCH_END("1111");
	}
	if (!and_long)
		return;
	PMUBENCH_BEGIN("100000000");
	LOOP(turns);
	PMUBENCH_END("100000000");
}

/* One call in 200 takes a long loop, or touches 50 new pages, or sleeps. */
static void tail(const char *kind)
{
	char *page = mmap(NULL, 500 * 4096L, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(page, 500 * 4096L, MADV_NOHUGEPAGE);
	for (int i = 1; i <= 2000; i++) {
		uint64_t turns = i % 200 || kind[0] != 'l' ? 500 : 500000;

		PMUBENCH_BEGIN("request");
		LOOP(turns);
		for (int n = 0; n < 50 && !(i % 200) && kind[0] == 'f'; n++, page += 4096)
			*page = 1;
		if (!(i % 200) && kind[0] == 's')
			usleep(2000);
		PMUBENCH_END("request");
	}
}

static void *calls(void *count)
{
	for (long i = *(long *)count; i; i--) {
		NOPS_REGION(20);
	}
	return NULL;
}

static void threads(const char *count)
{
	long each = strtol(count, NULL, 10);
	pthread_t thread[8];

	for (int i = 0; i < 8; i++)
		pthread_create(&thread[i], NULL, calls, &each);
	for (int i = 0; i < 8; i++)
		pthread_join(thread[i], NULL);
}

/* Threads one after another, each with one call. */
static void churn(const char *count)
{
	long one = 1;

	for (long i = strtol(count, NULL, 10); i; i--)
		on_small_stack(calls, &one);
}

/* Each process makes a call and forks the next. The last prints how many descriptors it has got. */
static void lineage(const char *unused)
{
	long one = 1, held = 0;

	(void)unused;
	closefrom(3);
	for (int i = 0; i < 10; i++) {
		calls(&one);
		if (fork())
			_exit(wait(NULL) < 0);
	}
	for (int fd = 3; fd < 1024; fd++)
		held += fcntl(fd, F_GETFD) >= 0;
	printf("%ld\n", held);
}

/* Four processes make 5 calls each, after the first has made 5. All four end "whole". */
static void forks(const char *unused)
{
	long five = 5;

	(void)unused;
	PMUBENCH_BEGIN("whole");
	calls(&five);
	for (int i = 0; i < 2; i++)
		if (fork() < 0)
			exit(1);
	calls(&five);
	PMUBENCH_END("whole");
	while (wait(NULL) > 0)
		;
}

static void crash(const char *signal)
{
	long hundred = 100;

	calls(&hundred);
	PMUBENCH_BEGIN("doomed");
	raise(strtol(signal, NULL, 10));
}

static void unbalanced(const char *unused)
{
	(void)unused;
	PMUBENCH_END("stray \"<\033[1m%s>");
	PMUBENCH_BEGIN("outer");
	PMUBENCH_BEGIN("forgotten");
	PMUBENCH_END("outer");
	for (int i = 0; i < 2000; i++) {
		PMUBENCH_BEGIN("leak");
		NOPS_REGION(20);
	}
}

/* The first calls go through the C library. Neither errno nor a vector register may show it. */
static void unseen(const char *unused)
{
	int first = dup(0);
	double value = 1.5;

	(void)unused;
	close(first);
	errno = EDOM;
	__asm__ __volatile__("" : "+x"(value));
	PMUBENCH_BEGIN(__func__);
	PMUBENCH_END(__func__);
	__asm__ __volatile__("" : "+x"(value));
	printf("%d %d %g\n", errno == EDOM, dup(0) == first, value);
}

/* As a program that fears latency does. Prints the memory that is then resident, in MiB. */
static void locked(const char *unused)
{
	struct rusage usage;
	long one = 1;

	(void)unused;
	if (mlockall(MCL_CURRENT | MCL_FUTURE))
		exit(77);
	calls(&one);
	getrusage(RUSAGE_SELF, &usage);
	printf("%ld\n", usage.ru_maxrss / 1024);
}

static void until_stopped(const char *unused)
{
	long thousand = 1000;

	(void)unused;
	setlinebuf(stdout);
	do {
		calls(&thousand);
		puts("running");
	} while (usleep(10000), access("stop", F_OK));
	calls(&thousand);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "exact", exact },	     { "tail", tail },
		{ "threads", threads },	     { "churn", churn },
		{ "forks", forks },	     { "lineage", lineage },
		{ "crash", crash },	     { "locked", locked },
		{ "unseen", unseen },	     { "unbalanced", unbalanced },
		{ "repeat", until_stopped }, {},
	};

	return run_scenario(scenarios, argc, argv);
}
