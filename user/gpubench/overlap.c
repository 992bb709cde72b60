// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>

#include "base/array.h"
#include "gpubench/overlap.h"

int overlap_add(struct overlap *overlap, bool sequence, struct span span)
{
	if (overlap->leader != sequence) {
		for (; overlap->first < overlap->count; overlap->first++) {
			const struct span *other = &overlap->ahead[overlap->first];

			overlap->total += fmax(
				fmin(span.end, other->end) - fmax(span.start, other->start), 0);
			if (other->end > span.end)
				return 0;
		}
		overlap->first = overlap->count = 0;
		overlap->leader = sequence;
	}
	return array_append(overlap->ahead, overlap->count, span);
}
