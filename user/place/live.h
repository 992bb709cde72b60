/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The running processes that a plan is about. */
#ifndef PLACE_LIVE_H
#define PLACE_LIVE_H

#include "place/plan.h"

struct moved_pages {
	uint64_t moved, stayed; /* of those that were on another node */
	int why;		/* an errno of one that stayed */
};

/* Whether @thread has run since @time or before, and so is the one recorded. Fills in @allowed. */
bool live_find(struct plan_thread *thread, uint64_t time);
/* A thread or process that has ended meanwhile is no error: @done is then false, or nothing moves.
 */
int live_pin(const struct plan_thread *thread, bool *done);
int live_move(const struct plan_move *move, struct moved_pages *pages);

#endif
