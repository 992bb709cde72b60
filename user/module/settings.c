// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/sysfile.h"
#include "module/settings.h"

#define FOLDER "/run/pmubench"

static const struct {
	const char *name, *saved;
	const char *path, *hybrid_path;
} settings[] = {
	[SETTING_WATCHDOG] = { "the NMI watchdog", FOLDER "/nmi_watchdog",
			       "/proc/sys/kernel/nmi_watchdog", NULL },
	[SETTING_RDPMC] = { "the rdpmc setting", FOLDER "/rdpmc",
			    "/sys/bus/event_source/devices/cpu/rdpmc",
			    "/sys/bus/event_source/devices/cpu_core/rdpmc" },
};

int settings_lock(void)
{
	/* Anyone may see what was changed, whatever root's umask; only root may hold the lock. */
	mode_t mask = umask(022);
	int lock, err;

	mkdir(FOLDER, 0755);
	lock = open(FOLDER "/lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	umask(mask);
	if (lock < 0)
		return error_sys("cannot open " FOLDER "/lock");
	if (!flock(lock, LOCK_EX))
		return lock;
	err = error_sys("cannot lock " FOLDER "/lock");
	close(lock);
	return err;
}

const char *setting_name(enum setting setting)
{
	return settings[setting].name;
}

static const char *path_of(enum setting setting)
{
	const char *hybrid = settings[setting].hybrid_path;

	return hybrid && !access(hybrid, F_OK) ? hybrid : settings[setting].path;
}

int setting_read(enum setting setting, long *value)
{
	return sysfile_read_long(path_of(setting), value);
}

bool setting_is_changed(enum setting setting)
{
	struct stat unused;

	return !lstat(settings[setting].saved, &unused);
}

/* The old value is a symbolic link's target, which appears whole or not at all. */
int setting_change(enum setting setting, long value)
{
	char text[32];
	long old;
	int err = setting_read(setting, &old);

	if (err || old == value)
		return err;
	snprintf(text, sizeof(text), "%ld", old);
	if (symlink(text, settings[setting].saved) && errno != EEXIST)
		return error_sys("cannot save %s in " FOLDER, setting_name(setting));
	return sysfile_write_long(path_of(setting), value);
}

int setting_restore(enum setting setting)
{
	char text[32] = "";
	int err;

	if (readlink(settings[setting].saved, text, sizeof(text) - 1) < 0)
		return errno == ENOENT ? 0 : error_sys("cannot read %s", settings[setting].saved);
	/* If someone wrote 1 while we held the counters, the watchdog is dead and ignores
	 * another 1. */
	if (setting == SETTING_WATCHDOG)
		sysfile_write_long(path_of(setting), 0);
	err = sysfile_write_long(path_of(setting), strtol(text, NULL, 10));
	if (!err && unlink(settings[setting].saved))
		err = error_sys("cannot remove %s", settings[setting].saved);
	return err;
}
