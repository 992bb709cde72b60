/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Included by QEMU's x86 translator, to make the code that it emits fill the log. */
#ifndef PMU_INSTRUMENT_H
#define PMU_INSTRUMENT_H

void pmu_gen_insn_start(unsigned int index);
void pmu_gen_insn_end(CPUX86State *env, target_ulong pc, unsigned int length);
void pmu_gen_load(TCGv address, MemOp op);
void pmu_gen_store(TCGv address, MemOp op);
void pmu_gen_atomic(TCGv address, MemOp op);

/*
 * The translator has some eighty memory accesses. Wrapping the functions that emit them catches
 * all without patching any. The address is logged first, because a load may overwrite it.
 */
#define PMU_LOGGED(log, address, op, access) (log(address, op), access)

#define tcg_gen_qemu_ld_i32(v, a, i, op) \
	PMU_LOGGED(pmu_gen_load, a, op, tcg_gen_qemu_ld_i32(v, a, i, op))
#define tcg_gen_qemu_ld_i64(v, a, i, op) \
	PMU_LOGGED(pmu_gen_load, a, op, tcg_gen_qemu_ld_i64(v, a, i, op))
#define tcg_gen_qemu_st_i32(v, a, i, op) \
	PMU_LOGGED(pmu_gen_store, a, op, tcg_gen_qemu_st_i32(v, a, i, op))
#define tcg_gen_qemu_st_i64(v, a, i, op) \
	PMU_LOGGED(pmu_gen_store, a, op, tcg_gen_qemu_st_i64(v, a, i, op))

#define PMU_ATOMIC(name, result, a, v, i, op) \
	PMU_LOGGED(pmu_gen_atomic, a, op, tcg_gen_atomic_##name##_i64(result, a, v, i, op))

#define tcg_gen_atomic_add_fetch_i64(...) PMU_ATOMIC(add_fetch, __VA_ARGS__)
#define tcg_gen_atomic_and_fetch_i64(...) PMU_ATOMIC(and_fetch, __VA_ARGS__)
#define tcg_gen_atomic_or_fetch_i64(...) PMU_ATOMIC(or_fetch, __VA_ARGS__)
#define tcg_gen_atomic_xor_fetch_i64(...) PMU_ATOMIC(xor_fetch, __VA_ARGS__)
#define tcg_gen_atomic_fetch_add_i64(...) PMU_ATOMIC(fetch_add, __VA_ARGS__)
#define tcg_gen_atomic_fetch_and_i64(...) PMU_ATOMIC(fetch_and, __VA_ARGS__)
#define tcg_gen_atomic_fetch_or_i64(...) PMU_ATOMIC(fetch_or, __VA_ARGS__)
#define tcg_gen_atomic_fetch_xor_i64(...) PMU_ATOMIC(fetch_xor, __VA_ARGS__)
#define tcg_gen_atomic_xchg_i64(...) PMU_ATOMIC(xchg, __VA_ARGS__)

#define tcg_gen_atomic_cmpxchg_i64(result, a, old, new, i, op) \
	PMU_LOGGED(pmu_gen_atomic, a, op, tcg_gen_atomic_cmpxchg_i64(result, a, old, new, i, op))

#endif
