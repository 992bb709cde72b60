// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "base/error.h"
#include "tlb/groups.h"

/* Gives @leader, and each SM without a group that evicts its entries, the group @number. */
static int gather(const struct tlb_eviction *eviction, const struct cpulist *sms,
		  unsigned int leader, uint16_t *groups, uint16_t number)
{
	double alone, evicted, cycles;
	int err = eviction->time(eviction->context, leader, -1, &alone);

	if (!err)
		err = eviction->time(eviction->context, leader, (int)leader, &evicted);
	if (err || evicted - alone < eviction->least_cycles)
		return err;
	groups[leader] = number;
	cpulist_for_each(sm, sms) {
		if (groups[sm])
			continue;
		err = eviction->time(eviction->context, leader, (int)sm, &cycles);
		if (err)
			return err;
		if (cycles > (alone + evicted) / 2)
			groups[sm] = number;
	}
	return 1;
}

int tlb_find_groups(struct tlb_answer *answer, const char *level, const struct cpulist *sms,
		    const struct tlb_eviction *eviction)
{
	uint16_t groups[CPULIST_MAX] = {}, count = 0;
	int err = 0;

	cpulist_for_each(sm, sms) {
		int separated = groups[sm] ? 1 : gather(eviction, sms, sm, groups, ++count);

		if (separated <= 0)
			return separated;
	}
	for (uint16_t number = 1; number <= count && !err; number++) {
		struct cpulist members = {};

		cpulist_for_each(sm, sms)
			if (groups[sm] == number)
				cpulist_add(&members, sm);
		err = tlb_answer_add_group(answer, level, &members);
	}
	return err ? err : 1;
}
