// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <dirent.h>

#include "base/array.h"
#include "base/sysfile.h"
#include "record/mappings.h"
#include "record/running.h"

static int compare_ids(const void *a, const void *b)
{
	return *(const pid_t *)a - *(const pid_t *)b;
}

int running_list(pid_t pid, struct task_list *list)
{
	const struct dirent *entry;
	char path[32] = "/proc";
	DIR *folder;
	int err = 0;

	*list = (struct task_list){};
	if (pid)
		snprintf(path, sizeof(path), "/proc/%d/task", pid);
	folder = opendir(path);
	if (!folder)
		return errno == ENOENT || errno == ESRCH ? 0 : error_sys("cannot read %s", path);
	while (!err && (entry = readdir(folder))) {
		pid_t id = strtol(entry->d_name, NULL, 10);

		if (id)
			err = array_append(list->ids, list->count, id);
	}
	closedir(folder);
	if (list->count)
		qsort(list->ids, list->count, sizeof(*list->ids), compare_ids);
	return err;
}

/* False if there are none, as for a leader that has ended before its threads. */
static bool describe_mappings(struct writer *writer, const struct record_origin *origin)
{
	char path[32], *line = NULL;
	bool found = false;
	size_t room = 0;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%u/maps", origin->tid);
	maps = fopen(path, "re");
	if (!maps)
		return false;
	for (; getline(&line, &room, maps) > 0; found = true)
		mappings_write_line(writer, origin, line);
	free(line);
	fclose(maps);
	return found;
}

int running_describe(struct writer *writer, pid_t pid, uint64_t time)
{
	struct task_list threads;
	bool mapped = false;
	int err = running_list(pid, &threads);

	for (size_t i = 0; i < threads.count; i++) {
		struct record_origin origin = { pid, threads.ids[i], 0, time };
		char path[48], name[TASK_NAME_SIZE];

		snprintf(path, sizeof(path), "/proc/%d/task/%d/comm", pid, threads.ids[i]);
		if (!sysfile_read(path, name, sizeof(name)))
			writer_comm(writer, &origin, name);
		mapped = mapped || describe_mappings(writer, &origin);
	}
	free(threads.ids);
	return err;
}
