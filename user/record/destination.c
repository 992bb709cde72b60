// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "record/destination.h"

/* A recorder locks its file. Where the file system has no locks, that goes unnoticed. */
static bool is_being_recorded(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool locked = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;

	if (fd >= 0)
		close(fd);
	return locked;
}

/* A new file, so that neither the old one's mode nor those who have it open see the samples. */
static int open_beside(struct destination *destination, const char *path, bool force)
{
	struct stat status;

	if (!realpath(path, destination->replaced) || stat(path, &status) ||
	    !S_ISREG(status.st_mode))
		return error_input("cannot record to %s: it is not a regular file", path);
	if (is_being_recorded(path))
		return error_input(
			"another recorder is writing %s: name another file with -o, which takes %%p and %%r",
			path);
	if (!force)
		return error_input(
			"%s exists: replace it with --force, or name another file with -o", path);
	snprintf(destination->written, sizeof(destination->written), "%s.XXXXXX",
		 destination->replaced);
	destination->fd = mkostemp(destination->written, O_CLOEXEC);
	return destination->fd < 0 ? error_input("cannot replace %s: %s", path, strerror(errno)) :
				     0;
}

int destination_open(struct destination *destination, const char *path, bool force)
{
	*destination = (struct destination){ .fd = -1 };
	if (!strcmp(path, "-"))
		return error_input("a recording cannot go to standard output: name a file with -o");
	snprintf(destination->written, sizeof(destination->written), "%s", path);
	destination->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
	if (destination->fd >= 0)
		return 0;
	if (errno == EEXIST)
		return open_beside(destination, path, force);
	return error_input("cannot create %s: %s", path, strerror(errno));
}

int destination_commit(struct destination *destination)
{
	/* Even if the rename fails, the command is running and its samples are worth keeping. */
	destination->committed = true;
	flock(destination->fd, LOCK_EX | LOCK_NB);
	if (*destination->replaced && rename(destination->written, destination->replaced))
		return error_sys("the recording is in %s, as it cannot replace %s",
				 destination->written, destination->replaced);
	return 0;
}

int destination_close(struct destination *destination)
{
	if (!destination->committed)
		unlink(destination->written);
	/* NFS reports a full disk only now. */
	if (close(destination->fd) && destination->committed)
		return error_sys("cannot write the recording");
	return 0;
}
