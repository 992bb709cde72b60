// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "tlb/answer.h"

int tlb_answer_sweep(struct tlb_answer *answer, const char *device, const char *memory,
		     struct tlb_sweep **sweep)
{
	struct tlb_series *series;

	for (size_t i = 0; i < answer->sweep_count; i++) {
		*sweep = answer->sweeps[i];
		series = &(*sweep)->series;
		if (!strncasecmp(series->device, device, TLB_NAME_SIZE - 1) &&
		    !strncasecmp(series->memory, memory, TLB_NAME_SIZE - 1))
			return 0;
	}
	if (answer->sweep_count == TLB_MAX_SWEEPS)
		return error_input("more than %d kinds of device and memory", TLB_MAX_SWEEPS);
	*sweep = calloc(1, sizeof(**sweep));
	if (!*sweep)
		return error_nomem();
	series = &(*sweep)->series;
	snprintf(series->device, sizeof(series->device), "%s", device);
	snprintf(series->memory, sizeof(series->memory), "%s", memory);
	answer->sweeps[answer->sweep_count++] = *sweep;
	return 0;
}

int tlb_answer_add_group(struct tlb_answer *answer, const char *level, const struct cpulist *sms)
{
	struct tlb_group *group = calloc(1, sizeof(*group));

	if (!group)
		return error_nomem();
	snprintf(group->level, sizeof(group->level), "%s", level);
	group->sms = *sms;
	*(answer->last_group ? &answer->last_group->next : &answer->groups) = group;
	answer->last_group = group;
	return 0;
}

void tlb_answer_free(struct tlb_answer *answer)
{
	for (size_t i = 0; i < answer->sweep_count; i++) {
		tlb_series_free(&answer->sweeps[i]->series);
		free(answer->sweeps[i]);
	}
	for (struct tlb_group *group = answer->groups, *next; group; group = next) {
		next = group->next;
		free(group);
	}
	result_free(&answer->result);
	*answer = (struct tlb_answer){};
}
