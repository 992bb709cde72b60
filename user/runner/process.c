// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/idmap.h"
#include "base/util.h"
#include "runner/process.h"

/* Numbered as in proc_pid_stat(5). */
enum stat_field {
	FIELD_NAME = 2,
	FIELD_PARENT = 4,
	FIELD_USER = 14,
	FIELD_SYSTEM,
	FIELD_CHILDREN_USER,
	FIELD_CHILDREN_SYSTEM,
};

struct proc_file {
	char text[4096];
};

/* Empty once the process is gone. */
static struct proc_file read_file(pid_t pid, const char *name)
{
	struct proc_file content = {};
	char path[48];
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	file = fopen(path, "re");
	if (file) {
		content.text[fread(content.text, 1, sizeof(content.text) - 1, file)] = '\0';
		fclose(file);
	}
	return content;
}

static double field(const struct proc_file *stat, enum stat_field wanted)
{
	const char *next = strrchr(stat->text, ')');

	for (enum stat_field at = FIELD_NAME; next && at < wanted; at++)
		next = strchr(next + 1, ' ');
	return next ? strtod(next, NULL) : NAN;
}

struct process_usage process_usage(pid_t pid)
{
	struct proc_file stat = read_file(pid, "stat"), status = read_file(pid, "status");
	double tick_ns = 1e9 / (double)sysconf(_SC_CLK_TCK);
	const char *peak = strstr(status.text, "\nVmHWM:");

	return (struct process_usage){
		.user_ns = tick_ns * (field(&stat, FIELD_USER) + field(&stat, FIELD_CHILDREN_USER)),
		.system_ns = tick_ns *
			     (field(&stat, FIELD_SYSTEM) + field(&stat, FIELD_CHILDREN_SYSTEM)),
		.peak_bytes = peak ? 1024 * strtod(strchr(peak, ':') + 1, NULL) : NAN,
	};
}

/* Sends each child the signal once. Returns whether there is any that we may signal. */
static bool signal_children(pid_t parent, pid_t spared, int signal, struct idmap *told)
{
	DIR *proc = opendir("/proc");
	bool any = false;

	if (!proc)
		return false;
	for (const struct dirent *entry; (entry = readdir(proc));) {
		pid_t pid = strtol(entry->d_name, NULL, 10);
		struct proc_file stat;
		uint64_t *last;

		if (pid <= 0 || pid == spared)
			continue;
		stat = read_file(pid, "stat");
		if (field(&stat, FIELD_PARENT) != parent)
			continue;
		last = idmap_slot(told, pid);
		any |= kill(pid, last && *last == (uint64_t)signal ? 0 : signal) == 0 ||
		       errno == ESRCH;
		if (last)
			*last = signal;
	}
	closedir(proc);
	return any;
}

void process_end_children(pid_t parent, pid_t spared, uint64_t grace_ns)
{
	uint64_t deadline = monotonic_ns() + grace_ns;
	struct idmap told = {};

	/* Twice, since a scan can pass a grandchild just before its parent goes. */
	for (int empty = 0; empty < 2; usleep(2000)) {
		int signal = monotonic_ns() < deadline ? SIGTERM : SIGKILL;

		empty = signal_children(parent, spared, signal, &told) ? 0 : empty + 1;
	}
	idmap_free(&told);
}
