// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* rdpmc-probe MODE INDEX [N]: uses rdpmc with and without the module's grant. */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <x86intrin.h>

#include "base/util.h"
#include "pmubench_uapi.h"

static unsigned int rdpmc_index;
static uint64_t amount;
static _Thread_local sigjmp_buf on_fault;
static atomic_int step;

static void faulted(int signal UNUSED)
{
	siglongjmp(on_fault, 1); // NOLINT(bugprone-signal-handler): the fault is synchronous
}

static bool may_rdpmc(void)
{
	if (sigsetjmp(on_fault, 1))
		return false;
	__rdpmc(rdpmc_index);
	return true;
}

static const char *verdict(void)
{
	return may_rdpmc() ? "works" : "faults";
}

static struct pmubench_counters *map_counters(void)
{
	int device = open(PMUBENCH_DEVICE, O_RDONLY);
	struct pmubench_counters *page =
		mmap(NULL, sizeof(*page), PROT_READ, MAP_SHARED, device, PMUBENCH_COUNTERS_OFFSET);

	if (page == MAP_FAILED)
		err(1, "mmap");
	close(device);
	return page;
}

static void pin(int cpu)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	if (sched_setaffinity(0, sizeof(one), &one))
		err(1, "CPU %d", cpu);
}

/* From one read to the next: N turns of two instructions, the mov, and one rdpmc. */
static void bare(void)
{
	uint32_t first, second;
	uint64_t turns = amount;

	asm volatile("rdpmc; mov %%eax, %0; 1: dec %2; jnz 1b; rdpmc"
		     : "=&r"(first), "=&a"(second), "+r"(turns)
		     : "c"(rdpmc_index)
		     : "rdx", "cc");
	printf("%" PRIu32 "\n", second - first);
}

static void granted(void)
{
	map_counters();
	bare();
}

static void try(void)
{
	puts(verdict());
}

/* Takes turns on one CPU with a process that has no grant, and must never find one. */
static void switches(void)
{
	uint64_t worked = 0;
	struct rusage usage;
	int there[2], back[2];
	char leaked = 0;

	pin(0);
	if (pipe(there) || pipe(back))
		err(1, "pipe");
	if (!fork()) {
		close(there[1]);
		/* A signal is dear under emulation, so it looks only now and then. */
		for (char byte, turn = 0; read(there[0], &byte, 1) == 1; turn = (turn + 1) % 16) {
			byte = (char)(byte || (!turn && may_rdpmc()));
			if (write(back[1], &byte, 1) != 1)
				break;
		}
		_exit(0);
	}
	map_counters();
	for (uint64_t i = 0; i < amount; i++) {
		if (write(there[1], &leaked, 1) != 1 || read(back[0], &leaked, 1) != 1)
			err(1, "pipe");
		worked += may_rdpmc();
	}
	getrusage(RUSAGE_SELF, &usage);
	/* Each time out and back in is two switches. */
	printf("%" PRIu64 " %d %ld\n", worked, leaked, 2 * (usage.ru_nvcsw + usage.ru_nivcsw));
}

static void *spin_then_try(void *unused UNUSED)
{
	pin(1);
	step = 1;
	while (step != 2)
		;
	try();
	return NULL;
}

/* The other thread never leaves its CPU, which so has no reason of its own to load CR4 again. */
static void running_thread(void)
{
	pthread_t thread;

	pin(0);
	pthread_create(&thread, NULL, spin_then_try, NULL);
	while (step != 1)
		sched_yield();
	map_counters();
	step = 2;
	pthread_join(thread, NULL);
}

static void run(char *const *command)
{
	fflush(stdout);
	if (!fork()) {
		if (!freopen("/dev/null", "w", stdout))
			_exit(1);
		execvp(command[0], command);
		_exit(1);
	}
	wait(NULL);
}

static void lifetime(void)
{
	char index[16];

	munmap(map_counters(), sizeof(struct pmubench_counters));
	sched_yield();
	printf("unmapped %s, ", verdict());
	fflush(stdout);
	if (!fork()) {
		printf("child %s, exec ", verdict());
		exit(0);
	}
	wait(NULL);
	snprintf(index, sizeof(index), "%u", rdpmc_index);
	execl("/proc/self/exe", "rdpmc-probe", "try", index, NULL);
}

static void disabled(void)
{
	const volatile struct pmubench_counters *page = map_counters();
	bool was_live = page->generation;

	run((char *const[]){ "pmubench-ctl", "disable", NULL });
	printf("%s, then %s, and rdpmc %s\n", was_live ? "live" : "stale",
	       page->generation ? "live" : "stale", verdict());
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} modes[] = {
		{ "bare", bare },
		{ "granted", granted },
		{ "try", try },
		{ "switches", switches },
		{ "running-thread", running_thread },
		{ "lifetime", lifetime },
		{ "disabled", disabled },
	};

	for (size_t i = 0; argc > 2 && i < ARRAY_SIZE(modes); i++) {
		if (strcmp(argv[1], modes[i].name))
			continue;
		rdpmc_index = strtoul(argv[2], NULL, 0);
		amount = argc > 3 ? strtoull(argv[3], NULL, 0) : 1;
		if (modes[i].run != bare && modes[i].run != granted)
			sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = faulted }, NULL);
		modes[i].run();
		return 0;
	}
	errx(2, "usage: rdpmc-probe MODE INDEX [N]");
}
