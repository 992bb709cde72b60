// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/sysfile.h"
#include "base/util.h"
#include "module/holders.h"

#define MOST_NAMED 4

static bool may_hold_counters(long pid)
{
	const struct dirent *entry;
	bool found = false;
	char path[64];
	DIR *folder;

	snprintf(path, sizeof(path), "/proc/%ld/fd", pid);
	folder = opendir(path);
	if (!folder)
		return false;
	while (!found && (entry = readdir(folder))) {
		char target[32] = "";

		found = readlinkat(dirfd(folder), entry->d_name, target, sizeof(target) - 1) > 0 &&
			(!strcmp(target, "anon_inode:[perf_event]") ||
			 !strcmp(target, "anon_inode:kvm-vm"));
	}
	closedir(folder);
	return found;
}

struct holders holders_find(void)
{
	struct holders holders = {};
	DIR *proc = opendir("/proc");
	const struct dirent *entry;
	size_t length = 0, count = 0;

	if (!proc)
		return holders;
	while ((entry = readdir(proc))) {
		long pid = strtol(entry->d_name, NULL, 10);
		char path[64], name[17];

		snprintf(path, sizeof(path), "/proc/%ld/comm", pid);
		if (pid && pid != getpid() && may_hold_counters(pid) &&
		    !sysfile_read(path, name, sizeof(name)) && ++count <= MOST_NAMED)
			length += snprintf(holders.text + length, sizeof(holders.text) - length,
					   "%s%s (pid %ld)", length ? ", " : "", name, pid);
	}
	closedir(proc);
	if (count > MOST_NAMED)
		snprintf(holders.text + length, sizeof(holders.text) - length, " and %zu more",
			 count - MOST_NAMED);
	return holders;
}

bool holders_mediated_pmu(void)
{
	static const char *const paths[] = {
		"/sys/module/kvm_intel/parameters/enable_mediated_pmu",
		"/sys/module/kvm_amd/parameters/enable_mediated_pmu",
	};
	char value[4];

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		if (!sysfile_read(paths[i], value, sizeof(value)) && *value == 'Y')
			return true;
	return false;
}
