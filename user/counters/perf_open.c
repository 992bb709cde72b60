// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "base/sysfile.h"
#include "counters/perf_open.h"

/* The highest perf_event_paranoid at which an ordinary user may open the event. */
static long level_needed(const struct perf_event_attr *attr, pid_t pid)
{
	if (pid == -1)
		return 0;
	return !attr->exclude_kernel || attr->sample_type & PERF_SAMPLE_PHYS_ADDR ? 1 : 2;
}

struct perf_denial perf_explain_denial(const struct perf_event_attr *attr, pid_t pid, long paranoid)
{
	static const char *const denied[] = { "events of a whole CPU",
					      "kernel-mode events and physical addresses",
					      "perf_event" };
	long needed = level_needed(attr, pid);
	struct perf_denial denial;

	if (paranoid <= needed)
		return (struct perf_denial){
			"a container's seccomp filter, a security module or the process's owner forbids perf_event",
			"run as root; in a container, start it with --cap-add PERFMON"
		};
	/* Above 2, a level of Debian's and Ubuntu's, CAP_PERFMON does not help. */
	snprintf(denial.cause, sizeof(denial.cause),
		 "kernel.perf_event_paranoid is %ld, which keeps %s for root", paranoid,
		 denied[paranoid > 2 ? 2 : needed]);
	snprintf(denial.fix, sizeof(denial.fix),
		 "run 'sudo sysctl kernel.perf_event_paranoid=%ld', or run as root", needed);
	return denial;
}

int perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group)
{
	struct perf_denial denial;
	long paranoid = -1;
	int fd, err;

	attr->size = sizeof(*attr);
	fd = syscall(SYS_perf_event_open, attr, pid, cpu, group, PERF_FLAG_FD_CLOEXEC);
	if (fd >= 0)
		return fd;
	err = error_sys("perf_event_open");
	if (!perf_is_denial(err))
		return err;
	/* A sandbox that hides the setting is itself the cause. */
	sysfile_read_long(PERF_PARANOID_FILE, &paranoid);
	denial = perf_explain_denial(attr, pid, paranoid);
	return error_set(-err, "%s: %s", denial.cause, denial.fix);
}
