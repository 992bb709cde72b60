/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef PLACE_STEPS_H
#define PLACE_STEPS_H

#include "base/result.h"
#include "place/plan.h"

/* Lists the steps of @plan in @result; with @apply, takes them too, and says what came of each. */
int steps_take(struct plan *plan, bool apply, struct result *result);

#endif
