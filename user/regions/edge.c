// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* This runs in the middle of the program's own code: see mk/library.mk. */
#include "regions/set.h"

void pmubench_read_edge(struct pmubench_meter *state, bool closing)
{
	if (!set_is_mine(state))
		return;
	if (state->fast_reader) {
		state->retries += state->fast_reader(&state->meter, state->edges[closing].counts);
		return;
	}
	meter_read(&state->meter, &state->edges[closing], closing);
	state->statuses[closing].missing = state->meter.status->missing;
	state->statuses[closing].gaps = state->meter.status->gaps;
}
