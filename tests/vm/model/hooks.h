/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * All that QEMU sees of the model; qemu.patch adds the calls.
 *
 * Translated code only keeps a log: one entry for each instruction that it starts (instrument.c).
 * The model replays the log when the next block starts, when an interrupt is taken and before one
 * of its registers is accessed (retire.c), so no instruction can see a stale count.
 */
#ifndef PMU_HOOKS_H
#define PMU_HOOKS_H

enum insn_kind {
	INSN_PLAIN,
	INSN_LOCKED,
	INSN_REPEATED,
	/* Branches, from here on. */
	INSN_CONDITIONAL,
	INSN_JUMP,
	INSN_CALL,
	INSN_INDIRECT,
	INSN_RETURN,
	INSN_FAR,
};

struct pmu_log_entry {
	union {
		struct {
			uint8_t length; /* 0 ends the log */
			uint8_t kind;
			uint8_t load_size; /* 0 without a load */
			uint8_t store_size;
		};
		uint32_t header; /* the four above, for a single store */
	};
	uint64_t load_address;
	uint64_t store_address;
};

/* The longest block, and the entry that ends the log. */
#define PMU_LOG_ENTRIES (512 + 1)

/* @resume is where the interrupted code would continue. */
void pmu_interrupt(CPUArchState *env, uint64_t resume, bool external);

/* Each returns false for a register that is QEMU's own. @ra is GETPC(), for raising #GP. */
bool pmu_cpuid(CPUArchState *env);
bool pmu_rdmsr(CPUArchState *env, uintptr_t ra);
bool pmu_wrmsr(CPUArchState *env, uintptr_t ra);
bool pmu_apic_read(CPUArchState *env, unsigned int offset, uint32_t *value);
bool pmu_apic_write(CPUArchState *env, unsigned int offset, uint32_t value);

void pmu_rdpmc(CPUArchState *env, uintptr_t ra);

#endif
