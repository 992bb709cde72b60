// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "base/error.h"
#include "counters/module_set.h"

int module_probe(struct source *source UNUSED)
{
	return error_set(ENODATA, "this module does not count threads");
}
