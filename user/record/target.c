// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <poll.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/error.h"
#include "record/target.h"

static int watch(struct target *target, int epoll, int fd)
{
	struct epoll_event event = { .events = EPOLLIN, .data.ptr = target };

	if (fd < 0 || epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event))
		return error_sys("cannot watch for the end of the recording");
	return 0;
}

static int watch_own(struct target *target, int epoll, int fd)
{
	if (fd >= 0)
		target->fds[target->fd_count++] = fd;
	return watch(target, epoll, fd);
}

static int watch_process(struct target *target, int epoll, pid_t pid)
{
	target->process = syscall(SYS_pidfd_open, pid, 0);
	if (target->process < 0 && errno == ESRCH)
		return error_input("there is no process %d", pid);
	if (target->process < 0 && (errno == EINVAL || errno == ENOENT))
		return error_input("%d is a thread: give --pid the Tgid of /proc/%d/status", pid,
				   pid);
	return watch_own(target, epoll, target->process);
}

static int watch_signals(struct target *target, int epoll)
{
	sigset_t set = child_stop_signals();

	sigprocmask(SIG_BLOCK, &set, NULL);
	target->signals = signalfd(-1, &set, SFD_CLOEXEC);
	return watch_own(target, epoll, target->signals);
}

int target_open(struct target *target, const struct record_options *options, int epoll)
{
	int err;

	target->signals = target->process = target->timer = -1;
	err = options->pid ? watch_process(target, epoll, options->pid) : 0;
	if (!err && options->duration_ns) {
		target->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
		err = watch_own(target, epoll, target->timer);
	}
	if (err || !options->command)
		return err ?: watch_signals(target, epoll);
	err = child_hold(&target->child, options->command);
	if (err)
		target->child.pid = 0;
	return err ?: watch(target, epoll, target->child.signals);
}

int target_start(struct target *target, const struct record_options *options)
{
	struct itimerspec once = { .it_value = timespec_from_ns(options->duration_ns) };

	if (target->timer >= 0 && timerfd_settime(target->timer, 0, &once, NULL))
		return error_sys("cannot time the recording");
	return target->child.pid ? child_release(&target->child) : 0;
}

static bool is_ready(int fd)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 0) > 0;
}

void target_update(struct target *target)
{
	struct child *child = &target->child;
	bool finished = false;

	if (child->pid) {
		child_update(child);
		finished = !child->running;
	}
	target->interrupted = child->interrupted || is_ready(target->signals);
	target->expired = !finished && !target->interrupted && is_ready(target->timer);
	target->ended =
		finished || target->interrupted || target->expired || is_ready(target->process);
}

void target_close(struct target *target)
{
	struct child *child = &target->child;

	if (child->running && target->expired)
		kill(child->pid, SIGTERM);
	if (child->pid)
		child_close(child);
	while (target->fd_count)
		close(target->fds[--target->fd_count]);
}

int target_outcome(const struct target *target)
{
	if (target->interrupted || target->child.interrupted)
		return error_set(EINTR, "interrupted");
	return target->child.pid && !target->expired ? child_outcome(&target->child) : 0;
}
