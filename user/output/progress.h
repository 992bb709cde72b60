/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A progress bar on standard error, drawn only when that is a terminal. */
#ifndef OUTPUT_PROGRESS_H
#define OUTPUT_PROGRESS_H

/* @done is from 0 to 1. Cheap to call often: it redraws a few times a second. */
void progress_show(const char *label, double done);
/* Call before printing anything else. */
void progress_clear(void);

#endif
