/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Writing beside a file and then renaming, so that it is never seen half written. */
#ifndef OUTPUT_REPLACEMENT_H
#define OUTPUT_REPLACEMENT_H

#include <stdbool.h>
#include <stdio.h>

struct replacement {
	char *written, *replaced;
};

/* Not a device, a pipe or one of our own descriptors, which are written as they are. */
bool replacement_suits(const char *path);
/* Whether @path could be replaced now. It leaves no trace. */
int replacement_check(const char *path);
int replacement_open(struct replacement *replacement, const char *path, FILE **file);
/* After any failure to write @file, the old one stays. */
int replacement_close(struct replacement *replacement, FILE *file);

#endif
