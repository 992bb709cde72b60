// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The branch predictor: a two-bit counter and a last target for each address, without history. */
#include "qemu/osdep.h"
#include "pmu.h"

#define SLOTS 4096
#define WEAKLY_TAKEN 2
#define STRONGLY_TAKEN 3

struct predictor {
	uint8_t bias[SLOTS];
	uint64_t target[SLOTS];
};

struct predictor *branch_new_predictor(void)
{
	return g_new0(struct predictor, 1);
}

static bool wrong_direction(uint8_t *bias, bool taken)
{
	bool predicted = *bias >= WEAKLY_TAKEN;

	if (taken && *bias < STRONGLY_TAKEN)
		++*bias;
	else if (!taken && *bias)
		--*bias;
	return predicted != taken;
}

static bool wrong_target(uint64_t *target, uint64_t actual)
{
	uint64_t predicted = *target;

	*target = actual;
	return predicted != actual;
}

bool branch_mispredicted(struct predictor *predictor, const struct op *op)
{
	unsigned int slot = op->pc % SLOTS;

	switch (op->kind) {
	case INSN_CONDITIONAL:
		return wrong_direction(&predictor->bias[slot], op->taken);
	case INSN_INDIRECT:
		return wrong_target(&predictor->target[slot], op->next_pc);
	default:
		return false;
	}
}
