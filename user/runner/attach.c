// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Counting a process that is running already. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "base/sysfile.h"
#include "runner/experiment.h"
#include "runner/launcher.h"
#include "runner/process.h"

struct target {
	pid_t pid;
	int ended, signals; /* descriptors that become readable */
	int outcome;	    /* of the last wait: -ETIMEDOUT if it lasted */
};

static int count_pass(struct experiment *experiment, struct target *target, size_t pass)
{
	const struct measures *measures = &experiment->measures;
	struct process_usage before, after;
	struct family_totals totals;
	struct family *family;
	uint64_t start, end;
	int err = family_open(&family, &measures->source, &measures->passes[pass].events,
			      target->pid, FAMILY_NOW);

	if (err)
		return err;
	start = monotonic_ns();
	before = process_usage(target->pid);
	target->outcome = launcher_await(target->ended, target->signals, experiment->duration_ns);
	end = monotonic_ns();
	err = family_read(family, NULL, &totals);
	after = process_usage(target->pid);
	family_close(family);
	if (!err)
		trial_take(experiment->trials, measures, pass,
			   (double[]){ (double)(end - start), after.user_ns - before.user_ns,
				       after.system_ns - before.system_ns, after.peak_bytes },
			   &totals);
	return err;
}

/* A run that was cut short is kept only if there is no whole one for it to distort. */
static int count_runs(struct experiment *experiment, struct target *target)
{
	const struct measures *measures = &experiment->measures;
	struct trial *trial = experiment->trials;
	int err = 0;

	while (!err && target->outcome == -ETIMEDOUT && trial->runs < experiment->runs) {
		for (size_t i = 0;
		     !err && target->outcome == -ETIMEDOUT && i < measures->pass_count; i++)
			err = count_pass(experiment, target, i);
		if (!err &&
		    (target->outcome == -ETIMEDOUT || (!trial->runs && measures->pass_count == 1)))
			err = trial_finish_run(trial, measures);
	}
	if (err || target->outcome == -ETIMEDOUT)
		return err;
	return target->outcome ?:
		       error_set(ESRCH, "process %d ended before the time was up", target->pid);
}

static int make_trial(struct experiment *experiment, pid_t pid)
{
	char path[32], name[32] = "";

	snprintf(path, sizeof(path), "/proc/%d/comm", pid);
	sysfile_read(path, name, sizeof(name));
	experiment->trials = calloc(1, sizeof(*experiment->trials));
	if (!experiment->trials ||
	    asprintf(&experiment->trials->label, "process %d (%s)", pid, name) < 0)
		return error_nomem();
	experiment->trial_count = experiment->group_size = 1;
	return 0;
}

int experiment_attach(struct experiment *experiment, pid_t pid)
{
	struct target target = {
		.pid = pid,
		.ended = syscall(SYS_pidfd_open, pid, 0),
		.outcome = -ETIMEDOUT,
	};
	int err;

	if (target.ended < 0)
		return errno == ESRCH || errno == EINVAL || errno == ENOENT ?
			       error_input("there is no process %d", pid) :
			       error_sys("cannot watch process %d", pid);
	target.signals = launcher_watch_signals(NULL);
	err = target.signals < 0 ? target.signals : make_trial(experiment, pid);
	if (!err)
		err = count_runs(experiment, &target);
	close(target.signals);
	close(target.ended);
	return err;
}
