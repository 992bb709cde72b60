// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "output/replacement.h"

bool replacement_suits(const char *path)
{
	struct stat status;

	if (!fnmatch("/@(dev/std|dev/fd/|proc/)*", path, FNM_EXTMATCH))
		return false;
	return stat(path, &status) || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode);
}

static void forget(struct replacement *replacement)
{
	free(replacement->written);
	free(replacement->replaced);
	*replacement = (struct replacement){};
}

static FILE *create(struct replacement *replacement, const char *path)
{
	struct stat status;
	bool exists = !stat(path, &status);
	char *name;
	FILE *file;

	if (!*path || (exists && access(path, W_OK)))
		return NULL;
	if (exists && S_ISDIR(status.st_mode)) {
		errno = EISDIR;
		return NULL;
	}
	replacement->replaced = exists ? realpath(path, NULL) : strdup(path);
	if (!replacement->replaced ||
	    asprintf(&name, "%s.%d~", replacement->replaced, getpid()) < 0)
		return NULL;
	replacement->written = name;
	file = fopen(name, "wxe");
	if (file && exists)
		fchmod(fileno(file), status.st_mode & ACCESSPERMS);
	return file;
}

int replacement_open(struct replacement *replacement, const char *path, FILE **file)
{
	*file = create(replacement, path);
	if (*file)
		return 0;
	forget(replacement);
	return error_input("cannot write %s: %s", path, strerror(errno));
}

int replacement_check(const char *path)
{
	struct replacement replacement = {};
	FILE *file;
	int err = replacement_open(&replacement, path, &file);

	if (err)
		return err;
	fclose(file);
	unlink(replacement.written);
	forget(&replacement);
	return 0;
}

int replacement_close(struct replacement *replacement, FILE *file)
{
	bool failed = fflush(file) || ferror(file) || fdatasync(fileno(file));
	int err = 0;

	if (fclose(file) || failed) {
		err = error_sys("%s is left as it was", replacement->replaced);
		unlink(replacement->written);
	} else if (rename(replacement->written, replacement->replaced)) {
		err = error_sys("the result is in %s, as it cannot replace %s",
				replacement->written, replacement->replaced);
	}
	forget(replacement);
	return err;
}
