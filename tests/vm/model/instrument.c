// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Translation time: emits the stores that fill the log, and classifies each instruction. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/cpu_ldst.h"
#include "tcg/tcg-op.h"
#include "instrument.h"

QEMU_BUILD_BUG_ON(PMU_LOG_ENTRIES <= TCG_MAX_INSNS);

#define MAX_INSN_LENGTH 15

/* The instruction that this thread is translating. */
static __thread struct {
	size_t entry; /* offset of its log entry in the CPU state */
	TCGOp *header_store;
	unsigned int load_size;
	unsigned int store_size;
	bool locked;
} insn;

#define FIELD_OFFSET(name) (insn.entry + offsetof(struct pmu_log_entry, name))

void pmu_gen_insn_start(unsigned int index)
{
	memset(&insn, 0, sizeof(insn));
	insn.entry = offsetof(CPUX86State, pmu_log) + index * sizeof(struct pmu_log_entry);

	/* The value is known only after decoding: pmu_gen_insn_end() fills it in. */
	tcg_gen_st_i32(tcg_constant_i32(0), cpu_env, FIELD_OFFSET(header));
	insn.header_store = tcg_last_op();
}

/* QEMU moves a vector in 64-bit pieces, which are one access to the hardware. */
static void gen_access(TCGv address, MemOp op, unsigned int *size, size_t address_offset,
		       size_t size_offset)
{
	if (!*size)
		tcg_gen_st_tl(address, cpu_env, address_offset);
	else if ((op & MO_SIZE) != MO_64)
		return;
	*size = MIN(*size + memop_size(op), 32);
	tcg_gen_st8_i32(tcg_constant_i32(*size), cpu_env, size_offset);
}

void pmu_gen_load(TCGv address, MemOp op)
{
	gen_access(address, op, &insn.load_size, FIELD_OFFSET(load_address),
		   FIELD_OFFSET(load_size));
}

void pmu_gen_store(TCGv address, MemOp op)
{
	gen_access(address, op, &insn.store_size, FIELD_OFFSET(store_address),
		   FIELD_OFFSET(store_size));
}

void pmu_gen_atomic(TCGv address, MemOp op)
{
	insn.locked = true;
	/* QEMU's locked neg is a plain load and then a cmpxchg. */
	if (!insn.load_size)
		pmu_gen_load(address, op);
	pmu_gen_store(address, op);
}

static enum insn_kind classify_0f(uint8_t opcode)
{
	switch (opcode) {
	case 0x80 ... 0x8f:
		return INSN_CONDITIONAL;
	case 0x05: /* syscall */
	case 0x07: /* sysret */
	case 0x34: /* sysenter */
	case 0x35: /* sysexit */
		return INSN_FAR;
	default:
		return INSN_PLAIN;
	}
}

static enum insn_kind classify_ff(uint8_t modrm)
{
	switch (extract32(modrm, 3, 3)) {
	case 2: /* call */
	case 4: /* jmp */
		return INSN_INDIRECT;
	case 3:
	case 5:
		return INSN_FAR;
	default:
		return INSN_PLAIN;
	}
}

static enum insn_kind classify(const uint8_t *code, bool long_mode)
{
	bool repeated = false;

	for (;; code++) {
		switch (*code) {
		case 0xf2: /* repne */
		case 0xf3: /* rep */
			repeated = true;
			continue;
		case 0x26:
		case 0x2e:
		case 0x36:
		case 0x3e:
		case 0x64 ... 0x67:
		case 0xf0: /* the other legacy prefixes */
			continue;
		case 0x40 ... 0x4f: /* REX */
			if (long_mode)
				continue;
			return INSN_PLAIN;
		case 0x6c ... 0x6f: /* ins, outs */
		case 0xa4 ... 0xa7: /* movs, cmps */
		case 0xaa ... 0xaf: /* stos, lods, scas */
			return repeated ? INSN_REPEATED : INSN_PLAIN;
		case 0x70 ... 0x7f:
		case 0xe0 ... 0xe3: /* loop, jrcxz */
			return INSN_CONDITIONAL;
		case 0xe9:
		case 0xeb:
			return INSN_JUMP;
		case 0xe8:
			return INSN_CALL;
		case 0xc2:
		case 0xc3:
			return INSN_RETURN;
		case 0xca ... 0xcf: /* far return, int, iret */
			return INSN_FAR;
		case 0x0f:
			return classify_0f(code[1]);
		case 0xff:
			return classify_ff(code[1]);
		default:
			return INSN_PLAIN;
		}
	}
}

void pmu_gen_insn_end(CPUX86State *env, target_ulong pc, unsigned int length)
{
	/* The trailing zeros stop classify() on an instruction that is all prefixes. */
	uint8_t code[MAX_INSN_LENGTH + 1] = { 0 };
	struct pmu_log_entry entry = { .length = MIN(length, MAX_INSN_LENGTH) };

	for (unsigned int i = 0; i < entry.length; i++)
		code[i] = cpu_ldub_code(env, pc + i);
	entry.kind = insn.locked ? INSN_LOCKED : classify(code, env->hflags & HF_CS64_MASK);
	tcg_set_insn_param(insn.header_store, 0, tcgv_i32_arg(tcg_constant_i32(entry.header)));
}
