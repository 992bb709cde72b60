// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Each page that the spawner touches raises the least peak memory that a run can show, and Linux
 * maps libc's 16 at a time. So all is made ready before the fork, and syscall() stands in for the
 * wrappers that lie far from the others.
 */
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "runner/child.h"
#include "runner/spawner.h"

/* Untouched, but for execvp()'s copy of the arguments of a script. */
#define STACK_BYTES (8 << 20)
#define KERNEL_SIGSET_BYTES 8

struct spawner {
	int socket, no_input, no_output;
	struct spawn_slot *slot;
	const sigset_t *mask;
	sigset_t stop_signals;
	char *stack;
};

static bool redirect_input(const struct spawner *spawner, const char *path)
{
	return dup2(path ? open(path, O_RDONLY | O_CLOEXEC) : spawner->no_input, STDIN_FILENO) >= 0;
}

static bool redirect_output(const struct spawner *spawner, const struct launch *launch)
{
	int out = launch->shown_on ?: spawner->no_output;

	if (launch->output)
		out = open(launch->output, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);
	return dup2(out, STDOUT_FILENO) >= 0 &&
	       (launch->shows_errors || dup2(spawner->no_output, STDERR_FILENO) >= 0);
}

static void execute(const struct spawner *spawner, struct spawn_slot *slot)
{
	const struct launch *launch = &slot->launch;
	struct timespec now = {};

	slot->step = SPAWN_INPUT;
	if (!redirect_input(spawner, launch->input))
		return;
	slot->step = SPAWN_OUTPUT;
	if (!redirect_output(spawner, launch))
		return;
	slot->step = SPAWN_PIN;
	if (launch->cpus &&
	    sched_setaffinity(0, sizeof(*launch->cpus), (const cpu_set_t *)launch->cpus->words))
		return;
	slot->step = SPAWN_EXEC;
	/* A Ctrl-C that came while this process was held was meant for an earlier one. */
	while (syscall(SYS_rt_sigtimedwait, &spawner->stop_signals, NULL, &now,
		       KERNEL_SIGSET_BYTES) > 0)
		continue;
	syscall(SYS_rt_sigprocmask, SIG_SETMASK, spawner->mask, NULL, KERNEL_SIGSET_BYTES);
	getrusage(RUSAGE_SELF, &slot->before);
	slot->start_ns = monotonic_ns();
	syscall(SYS_execve, slot->program, launch->argv, environ);
	if (errno == ENOEXEC)
		execvp(slot->program, launch->argv);
}

static int hold(void *argument)
{
	const struct spawner *spawner = argument;
	char go;

	if (read(spawner->socket, &go, 1) == 1) {
		execute(spawner, spawner->slot);
		spawner->slot->error = errno;
	}
	return 127;
}

/* Others that end meanwhile are orphans of earlier runs. */
static void wait_for(struct spawn_report *report)
{
	pid_t pid;

	do
		pid = syscall(SYS_wait4, -1, &report->status, 0, &report->usage);
	while (pid > 0 && pid != report->held);
	report->end_ns = monotonic_ns();
}

static _Noreturn void serve(struct spawner *spawner)
{
	struct spawn_report report = {};

	prctl(PR_SET_CHILD_SUBREAPER, 1);
	for (;;) {
		report.held =
			clone(hold, spawner->stack + STACK_BYTES, CLONE_VM | SIGCHLD, spawner);
		if (report.held < 0)
			report.held = -errno;
		if (send(spawner->socket, &report, sizeof(report), MSG_NOSIGNAL) < 0 ||
		    report.held < 0)
			_exit(0);
		wait_for(&report);
	}
}

pid_t spawner_start(const int ends[2], struct spawn_slot *slot, const sigset_t *mask)
{
	struct spawner spawner = {
		.socket = ends[1],
		.no_input = open("/dev/null", O_RDONLY | O_CLOEXEC),
		/* It discards too, and grep does not take it as leave to stop at the first match.
		 */
		.no_output = open("/dev/zero", O_WRONLY | O_CLOEXEC),
		.slot = slot,
		.mask = mask,
		.stop_signals = child_stop_signals(),
		.stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0),
	};
	pid_t pid;

	if (spawner.stack == MAP_FAILED)
		return error_nomem();
	madvise(spawner.stack, STACK_BYTES, MADV_NOHUGEPAGE);
	/* Ignored, as a parent may have left it, SIGCHLD would take the exit status with it. */
	signal(SIGCHLD, SIG_DFL);
	pid = syscall(SYS_fork);
	if (!pid) {
		close(ends[0]);
		serve(&spawner);
	}
	if (pid < 0)
		pid = error_sys("cannot start a process");
	munmap(spawner.stack, STACK_BYTES);
	close(spawner.no_input);
	close(spawner.no_output);
	return pid;
}
