// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Times one SM after another's walk, for tlb_find_groups(). */
#include <stdio.h>

#include "base/units.h"
#include "tlb/card.h"
#include "tlb/groups.h"

/* Of the level's entries: the victim leaves room for its handshake, the other displaces them all.
 */
#define VICTIM_SHARE 0.75
#define OTHER_SHARE 1.0
/* Of the level's miss cost. Random replacement spares a third of the victim's entries. */
#define LEAST_EFFECT 0.3

struct trial {
	struct tlb_card *card;
	uint64_t stride, victim_count, other_count;
	char stage[48];
};

static int time_victim(void *context, unsigned int victim, int other, double *cycles)
{
	const struct trial *trial = context;
	struct tlb_card *card = trial->card;
	struct tlb_job job = tlb_job_for(trial->stride, trial->victim_count);
	struct tlb_sharing_args args = {
		.other_sm = other < 0 ? victim : (unsigned int)other,
		.other_count = other < 0 ? 0 : trial->other_count,
	};
	const struct tlb_task task = {
		.kernel = "tlb_sharing",
		.args = &args.launch,
		.sm = victim,
		.shared_bytes = TLB_SHARED_BYTES,
		.loads = 3 * tlb_job_loads(&job),
		.results = &job,
		.result_bytes = sizeof(job),
		.upload = true,
	};
	struct tlb_point point = {};
	int err = card->options->progress(trial->stage, (double)victim / card->gpu.sm_count);

	if (!err)
		err = tlb_card_run_job(card, &task, &point, NULL);
	*cycles = point.cycles;
	return err;
}

static int share_level(struct tlb_answer *answer, struct tlb_card *card,
		       const struct tlb_finding *level, const char *name)
{
	struct trial trial = {
		.card = card,
		.stride = level->stride,
		.victim_count = (uint64_t)(level->step.knee * VICTIM_SHARE),
		.other_count = (uint64_t)(level->step.knee * OTHER_SHARE),
	};
	const struct tlb_eviction eviction = { time_victim, &trial,
					       LEAST_EFFECT * level->step.rise.cycles };
	uint64_t range = (trial.victim_count + trial.other_count) * trial.stride;
	int separated;

	if (range > card->memory.size) {
		result_note(&answer->result,
			    "sharing of level %s is n/a: the test needs a range of %s", name,
			    units_bytes(range).text);
		return 0;
	}
	snprintf(trial.stage, sizeof(trial.stage), "finding who shares level %s", name);
	separated = tlb_find_groups(answer, name, &card->sms, &eviction);
	if (!separated)
		result_note(
			&answer->result,
			"sharing of level %s is n/a: an SM's own walk did not evict its entries",
			name);
	return separated < 0 ? separated : 0;
}

int tlb_gpu_sharing(struct tlb_answer *answer, struct tlb_card *card,
		    const struct tlb_findings *findings)
{
	int err = 0;

	for (size_t i = 0; i < findings->level_count && !err; i++) {
		char name[12];

		snprintf(name, sizeof(name), "%d", (int)i + 1);
		err = share_level(answer, card, &findings->levels[i], name);
	}
	return err;
}
