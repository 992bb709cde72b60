// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <poll.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "runner/child.h"

static bool is_ignored(int signal)
{
	struct sigaction action;

	return !sigaction(signal, NULL, &action) && action.sa_handler == SIG_IGN;
}

sigset_t child_stop_signals(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	if (!is_ignored(SIGHUP)) /* nohup */
		sigaddset(&set, SIGHUP);
	return set;
}

static int take_signals(struct child *child)
{
	sigset_t set = child_stop_signals();

	sigaddset(&set, SIGCHLD);
	child->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (child->signals < 0)
		return error_sys("cannot watch for signals");
	sigprocmask(SIG_BLOCK, &set, &child->saved_mask);
	/* Ignored, as a parent may have left it, SIGCHLD would take the exit status with it. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &child->saved_action);
	return 0;
}

static void restore_signals(const struct child *child)
{
	sigaction(SIGCHLD, &child->saved_action, NULL);
	sigprocmask(SIG_SETMASK, &child->saved_mask, NULL);
	close(child->signals);
}

/* The gate brings a byte to start. Back comes errno, or the end of file that exec causes. */
static _Noreturn void wait_and_execute(const struct child *child, int gate)
{
	char go;

	close(child->gate);
	if (read(gate, &go, 1) == 1) {
		restore_signals(child);
		execvp(child->argv[0], child->argv);
		send(gate, &errno, sizeof(errno), MSG_NOSIGNAL);
	}
	_exit(127);
}

static int spawn(struct child *child)
{
	int gate[2], err;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate))
		return error_sys("cannot start %s", child->argv[0]);
	child->gate = gate[0];
	child->pid = fork();
	if (!child->pid)
		wait_and_execute(child, gate[1]);
	err = child->pid < 0 ? error_sys("cannot start %s", child->argv[0]) : 0;
	child->running = !err;
	close(gate[1]);
	return err;
}

int child_hold(struct child *child, char *const *argv)
{
	int err;

	*child = (struct child){ .argv = argv, .gate = -1 };
	err = take_signals(child);
	if (err)
		return err;
	err = spawn(child);
	if (err)
		child_close(child);
	return err;
}

int child_release(struct child *child)
{
	int failure = 0;

	child_update(child);
	if (child->interrupted)
		return child_outcome(child);
	if (send(child->gate, "", 1, MSG_NOSIGNAL) < 0 ||
	    read(child->gate, &failure, sizeof(failure)) < 0)
		return error_sys("cannot start %s", child->argv[0]);
	return failure ? error_input("cannot run '%s': %s", child->argv[0], strerror(failure)) : 0;
}

static void pass_on(struct child *child, const struct signalfd_siginfo *info)
{
	/* The terminal sends Ctrl-C to the whole process group. */
	bool knows = info->ssi_signo == SIGINT && info->ssi_code == SI_KERNEL &&
		     !is_ignored(SIGINT) && getpgid(child->pid) == getpgrp();

	if (child->running && (child->interrupted || !knows))
		kill(child->pid, child->interrupted ? SIGKILL : SIGTERM);
	child->interrupted = true;
}

void child_update(struct child *child)
{
	struct signalfd_siginfo info;

	while (read(child->signals, &info, sizeof(info)) > 0) {
		if (info.ssi_signo != SIGCHLD)
			pass_on(child, &info);
		else if (child->running)
			child->running = !wait4(child->pid, &child->status, WNOHANG, &child->usage);
	}
}

void child_close(struct child *child)
{
	if (child->gate >= 0)
		close(child->gate);
	while (child->running) {
		poll(&(struct pollfd){ .fd = child->signals, .events = POLLIN }, 1, -1);
		child_update(child);
	}
	restore_signals(child);
}

int child_judge(const char *name, int status)
{
	if (WIFSIGNALED(status))
		return error_set(ECHILD, "%s was killed by signal %d (%s)", name, WTERMSIG(status),
				 strsignal(WTERMSIG(status)));
	if (WEXITSTATUS(status))
		return error_set(ECHILD, "%s failed with status %d", name, WEXITSTATUS(status));
	return 0;
}

int child_outcome(const struct child *child)
{
	if (child->interrupted)
		return error_set(EINTR, "interrupted");
	return child_judge(child->argv[0], child->status);
}
