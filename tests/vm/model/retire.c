// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Replays the log: decides which instructions retired, and what each cost.
 *
 * Only the last entry is in doubt. It retired if execution goes on at another address. That one
 * rule covers faults, string repeats and the restarts that QEMU makes for its own reasons.
 */
#include "qemu/osdep.h"
#include "pmu.h"
#include "exec/helper-proto.h"

#define MISPREDICT_CYCLES 15

/* Returns the cycles that the access stalled for. */
static unsigned int run_access(struct pmu *pmu, struct access *access, MMUAccessType type)
{
	unsigned int stall = memory_access(pmu, access, type);
	uint32_t *events = pmu->events;

	events[type == MMU_DATA_LOAD ? EVENT_LOADS : EVENT_STORES]++;
	if (likely(!stall))
		return 0;

	events[EVENT_L2_TLB_HITS] += access->tlb == TLB_L2_HIT;
	events[type == MMU_DATA_LOAD ? EVENT_LOAD_WALKS : EVENT_STORE_WALKS] +=
		access->tlb == TLB_WALK;
	events[(type == MMU_DATA_LOAD ? EVENT_LOAD_FROM : EVENT_STORE_FROM) + access->source]++;
	return stall;
}

static void run_branch(struct pmu *pmu, struct op *op)
{
	op->taken = op->kind != INSN_CONDITIONAL || op->next_pc != op->pc + op->length;
	op->mispredicted = branch_mispredicted(pmu->predictor, op);
	if (op->mispredicted)
		op->cycles += MISPREDICT_CYCLES;
	pmu->events[EVENT_BRANCHES]++;
	pmu->events[EVENT_TAKEN_BRANCHES] += op->taken;
	pmu->events[EVENT_MISPREDICTS] += op->mispredicted;
}

/* This runs for every instruction, so it sets only the fields that will be read. */
static inline void run_op(struct pmu *pmu, const struct pmu_log_entry *entry, uint64_t next_pc)
{
	struct op *op = &pmu->op;

	op->pc = pmu->pc;
	op->next_pc = next_pc;
	op->length = entry->length;
	op->kind = entry->kind;
	op->cycles = 1;
	op->taken = op->mispredicted = false;
	op->load.size = entry->load_size;
	op->store.size = entry->store_size;

	if (entry->load_size) {
		op->load.linear = entry->load_address;
		op->cycles += run_access(pmu, &op->load, MMU_DATA_LOAD);
	}
	if (entry->store_size) {
		op->store.linear = entry->store_address;
		op->cycles += run_access(pmu, &op->store, MMU_DATA_STORE);
	}
	if (entry->kind >= INSN_CONDITIONAL)
		run_branch(pmu, op);
	pmu->events[EVENT_OPS]++;
	pmu->events[EVENT_CYCLES] += op->cycles;
	if (pmu->ibs.active)
		ibs_retire(pmu, op);
}

/* While nothing counts or samples, only the instruction totals are kept. */
static bool observed(const struct pmu *pmu)
{
	return pmu->counters.running[MODE_KERNEL] || pmu->counters.running[MODE_USER] ||
	       pmu->ibs.active;
}

static void replay_all_but_last(struct pmu *pmu)
{
	struct pmu_log_entry *entry;

	for (entry = pmu->next; entry[1].length; entry++) {
		uint64_t next_pc = pmu->pc + entry->length;

		if (observed(pmu))
			run_op(pmu, entry, next_pc);
		pmu->pc = next_pc;
		entry->header = 0;
	}
	pmu->events[EVENT_INSTRUCTIONS] += entry - pmu->next;
	pmu->next = entry;
}

static void replay_last(struct pmu *pmu, uint64_t next_pc, bool exception)
{
	struct pmu_log_entry *entry = pmu->next;
	/* A branch may lead to itself, as the return that follows a recursive call does. */
	bool retired = next_pc != pmu->pc || (entry->kind >= INSN_CONDITIONAL && !exception);
	bool repeats = entry->kind == INSN_REPEATED && !exception;

	if ((retired || repeats) && observed(pmu))
		run_op(pmu, entry, next_pc);
	pmu->events[EVENT_INSTRUCTIONS] += retired;
	entry->header = 0;
}

/* The front end delivers one op in a cycle, so it wastes that cycle's other slots. */
static void count_slots(struct pmu *pmu)
{
	uint32_t *events = pmu->events, slots = pmu->core->slots;
	uint32_t recovery = events[EVENT_MISPREDICTS] * MISPREDICT_CYCLES;

	events[EVENT_RECOVERY_CYCLES] = recovery;
	events[EVENT_SLOTS] = slots * events[EVENT_CYCLES];
	events[EVENT_FRONT_END_SLOTS] = (slots - 1) * events[EVENT_OPS];
	events[EVENT_RECOVERY_SLOTS] = slots * recovery;
	events[EVENT_BACK_END_SLOTS] =
		slots * (events[EVENT_CYCLES] - events[EVENT_OPS] - recovery);
}

static void publish(struct pmu *pmu)
{
	total_add(pmu, VM_TOTAL_INSTRUCTIONS, pmu->events[EVENT_INSTRUCTIONS]);
	if (pmu->mode == MODE_KERNEL)
		total_add(pmu, VM_TOTAL_KERNEL_INSTRUCTIONS, pmu->events[EVENT_INSTRUCTIONS]);
	if (pmu->counters.running[pmu->mode]) {
		count_slots(pmu);
		counters_advance(pmu);
	}
	memset(pmu->events, 0, sizeof(pmu->events));
}

static void retire_block(struct pmu *pmu, uint64_t next_pc, bool exception)
{
	if (!pmu->next->length)
		return;
	replay_all_but_last(pmu);
	replay_last(pmu, next_pc, exception);
	publish(pmu);
}

void retire_earlier(struct pmu *pmu)
{
	replay_all_but_last(pmu);
	publish(pmu);
}

void pmu_interrupt(CPUX86State *env, uint64_t resume, bool external)
{
	retire_block(env->pmu, env->segs[R_CS].base + resume, !external);
}

void helper_pmu_block(CPUX86State *env, uint32_t mmu_index)
{
	struct pmu *pmu = env->pmu;
	uint64_t pc = env->segs[R_CS].base + env->eip;

	retire_block(pmu, pc, false);
	pmu->next = env->pmu_log;
	pmu->pc = pc;
	pmu->mode = env->hflags & HF_CPL_MASK ? MODE_USER : MODE_KERNEL;
	pmu->mmu_index = mmu_index;
}
