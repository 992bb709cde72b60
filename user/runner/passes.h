/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Sharing out events among passes, so that a ratio or a metric has all its counts from one. */
#ifndef RUNNER_PASSES_H
#define RUNNER_PASSES_H

#include "runner/measures.h"

/* Sets the passes, the anchor, and each row's pass. The anchor may be an event without a row. */
int passes_arrange(struct measures *measures);

#endif
