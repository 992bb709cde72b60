/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The file of a new recording. An older one gives way only once the new one has started. */
#ifndef RECORD_DESTINATION_H
#define RECORD_DESTINATION_H

#include <limits.h>
#include <stdbool.h>

struct destination {
	int fd;
	bool committed;
	char written[PATH_MAX + 8]; /* the file that we made */
	char replaced[PATH_MAX];    /* the older recording, if there is one */
};

/* Only its owner can read it. Nothing is left to close after an error. */
int destination_open(struct destination *destination, const char *path, bool force);
int destination_commit(struct destination *destination);
/* Removes a file that was never committed. */
int destination_close(struct destination *destination);

#endif
