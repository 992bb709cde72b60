// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <poll.h>
#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/units.h"
#include "runner/child.h"
#include "runner/process.h"
#include "runner/spawner.h"

/* Between SIGTERM and SIGKILL. */
#define GRACE_NS NSEC_PER_SEC

int launcher_watch_signals(sigset_t *old)
{
	sigset_t set = child_stop_signals();
	int fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);

	if (fd < 0)
		return error_sys("cannot watch for signals");
	sigprocmask(SIG_BLOCK, &set, old);
	return fd;
}

int launcher_await(int fd, int signals, uint64_t timeout_ns)
{
	struct pollfd fds[] = { { .fd = fd, .events = POLLIN },
				{ .fd = signals, .events = POLLIN } };
	struct timespec timeout = timespec_from_ns(timeout_ns);
	struct signalfd_siginfo pending[3];

	if (ppoll(fds, ARRAY_SIZE(fds), timeout_ns ? &timeout : NULL, NULL) < 0)
		return error_sys("cannot wait");
	if (fds[1].revents && read(signals, pending, sizeof(pending)) > 0)
		return error_set(EINTR, "interrupted");
	return fds[0].revents ? 0 : -ETIMEDOUT;
}

static int receive(struct launcher *launcher, struct spawn_report *report)
{
	if (recv(launcher->socket, report, sizeof(*report), 0) != sizeof(*report))
		report->held = -ESRCH;
	launcher->held = report->held;
	if (report->held < 0)
		return error_set(EAGAIN, "cannot start a process: %s", strerror(-report->held));
	return 0;
}

static int start_spawner(struct launcher *launcher, const sigset_t *mask)
{
	struct spawn_report report;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return error_sys("cannot start a process");
	launcher->socket = ends[0];
	launcher->spawner = spawner_start(ends, launcher->slot, mask);
	close(ends[1]);
	return launcher->spawner < 0 ? launcher->spawner : receive(launcher, &report);
}

int launcher_open(struct launcher *launcher)
{
	sigset_t mask;
	int err;

	*launcher = (struct launcher){ .socket = -1, .signals = launcher_watch_signals(&mask) };
	if (launcher->signals < 0)
		return launcher->signals;
	launcher->slot = mmap(NULL, sizeof(*launcher->slot), PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	err = launcher->slot == MAP_FAILED ? error_nomem() : start_spawner(launcher, &mask);
	if (err)
		launcher_close(launcher);
	return err;
}

void launcher_close(struct launcher *launcher)
{
	close(launcher->socket);
	if (launcher->spawner > 0)
		waitpid(launcher->spawner, NULL, 0);
	if (launcher->slot != MAP_FAILED)
		munmap(launcher->slot, sizeof(*launcher->slot));
	close(launcher->signals);
}

/* What the command leaves behind becomes the spawner's children, and so can be found. */
static void stop_run(struct launcher *launcher)
{
	struct spawn_report report;

	if (poll(&(struct pollfd){ .fd = launcher->socket, .events = POLLIN }, 1, 0) <= 0) {
		kill(launcher->held, SIGTERM);
		if (launcher_await(launcher->socket, launcher->signals, GRACE_NS))
			kill(launcher->held, SIGKILL);
	}
	if (!receive(launcher, &report))
		process_end_children(launcher->spawner, launcher->held, GRACE_NS);
}

static int explain(const struct spawn_slot *slot)
{
	const char *why = strerror(slot->error);

	switch (slot->step) {
	case SPAWN_INPUT:
		return error_input("cannot read %s: %s", slot->launch.input ?: "/dev/null", why);
	case SPAWN_OUTPUT:
		return error_input("cannot write %s: %s", slot->launch.output ?: "the output", why);
	case SPAWN_PIN:
		return error_input("none of the CPUs of --pin may be used");
	default:
		return error_input("cannot run '%s': %s", slot->launch.argv[0], why);
	}
}

static struct launch_outcome outcome_of(const struct spawn_slot *slot,
					const struct spawn_report *report)
{
	const struct rusage *before = &slot->before;
	struct launch_outcome outcome = {
		.status = report->status,
		.wall_ns = report->end_ns - slot->start_ns,
		.usage = report->usage,
		.peak_is_ours =
			report->usage.ru_maxrss <= before->ru_maxrss + LAUNCH_MEMORY_STEP / 1024,
	};

	timersub(&report->usage.ru_utime, &before->ru_utime, &outcome.usage.ru_utime);
	timersub(&report->usage.ru_stime, &before->ru_stime, &outcome.usage.ru_stime);
	outcome.usage.ru_minflt -= before->ru_minflt;
	outcome.usage.ru_majflt -= before->ru_majflt;
	outcome.usage.ru_nvcsw -= before->ru_nvcsw;
	outcome.usage.ru_nivcsw -= before->ru_nivcsw;
	return outcome;
}

/* Searching first keeps the failed attempts of an execvp() out of the wall time. */
static int find_program(const char *name, char found[PATH_MAX])
{
	const char *path = getenv("PATH") ?: _PATH_DEFPATH;

	if (strchr(name, '/')) {
		snprintf(found, PATH_MAX, "%s", name);
		return 0;
	}
	for (const char *end; path; path = *end ? end + 1 : NULL) {
		struct stat status;

		end = strchrnul(path, ':');
		snprintf(found, PATH_MAX, "%.*s%s/%s", (int)(end - path), path,
			 end == path ? "." : "", name);
		if (!stat(found, &status) && S_ISREG(status.st_mode) && !access(found, X_OK))
			return 0;
	}
	return error_input("cannot run '%s': there is no such command in PATH", name);
}

static int release(struct launcher *launcher, const struct launch *launch)
{
	struct stat status;

	if (launch->input && !stat(launch->input, &status) && !S_ISREG(status.st_mode) &&
	    !S_ISCHR(status.st_mode) && !S_ISBLK(status.st_mode))
		return error_input("--input %s is not a file, which every run could read whole",
				   launch->input);
	*launcher->slot = (struct spawn_slot){ .launch = *launch };
	if (find_program(launch->argv[0], launcher->slot->program))
		return -EINVAL;
	if (send(launcher->socket, "", 1, MSG_NOSIGNAL) < 0)
		return error_sys("cannot start %s", launch->argv[0]);
	return 0;
}

int launcher_run(struct launcher *launcher, const struct launch *launch,
		 struct launch_outcome *outcome)
{
	struct spawn_report report;
	int err = launcher->held > 0 ? release(launcher, launch) :
				       error_set(EAGAIN, "cannot start a process");

	if (err)
		return err;
	err = launcher_await(launcher->socket, launcher->signals, launch->timeout_ns);
	if (err) {
		stop_run(launcher);
		if (err != -ETIMEDOUT)
			return err;
		return error_set(ETIMEDOUT, "%s was stopped at the timeout of %s", launch->argv[0],
				 units_ns(launch->timeout_ns).text);
	}
	err = receive(launcher, &report);
	if (err)
		return err;
	if (launcher->slot->error)
		return explain(launcher->slot);
	if (!launcher->slot->start_ns)
		return error_set(ESRCH, "%s was killed before it started", launch->argv[0]);
	*outcome = outcome_of(launcher->slot, &report);
	return 0;
}
