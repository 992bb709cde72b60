// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Each return address's rule is worked out once and kept in one word, so that a frame costs a few
 * loads and no lock. A stack with a frame that needs more is left to our own copy of libgcc's
 * unwinder. libunwind would open a pipe in the program and replace its backtrace().
 */
#include <stdatomic.h>
#include <unwind.h>

#include "base/util.h"
#include "preload/cfi.h"
#include "preload/unwind.h"

#define INDEX_BITS 13
#define KIND_BITS 2
/* The rest of the word has the address's other bits, which is enough for 47. */
#define RULE_BITS (CFI_OFFSET_BITS + CFI_SAVED_BP_BITS + KIND_BITS)

static _Atomic uint64_t rules[BIT(INDEX_BITS)];

static inline struct cfi_rule rule_at(const void *ip)
{
	uint64_t tag = (uintptr_t)ip >> INDEX_BITS;
	_Atomic uint64_t *slot = &rules[((uintptr_t)ip ^ tag) % ARRAY_SIZE(rules)];
	uint64_t word = atomic_load_explicit(slot, memory_order_relaxed);

	if (__builtin_expect(word >> RULE_BITS != tag, 0)) {
		struct cfi_rule rule = cfi_rule_at(ip);

		word = (tag << KIND_BITS | rule.kind) << CFI_SAVED_BP_BITS | rule.saved_bp;
		word = word << CFI_OFFSET_BITS | rule.offset;
		atomic_store_explicit(slot, word, memory_order_relaxed);
	}
	return (struct cfi_rule){
		.kind = bits(word, RULE_BITS - 1, RULE_BITS - KIND_BITS),
		.offset = bits(word, CFI_OFFSET_BITS - 1, 0),
		.saved_bp = bits(word, RULE_BITS - KIND_BITS - 1, CFI_OFFSET_BITS),
	};
}

struct trace {
	const struct frame *first;
	uint64_t *addresses;
	size_t depth, limit;
};

static _Unwind_Reason_Code trace_frame(struct _Unwind_Context *context, void *argument)
{
	struct trace *trace = argument;
	int interrupted;
	uint64_t ip = _Unwind_GetIPInfo(context, &interrupted);

	/* Where a signal struck is no return address, and is made to look like one. */
	if (ip && (trace->depth || ip == (uintptr_t)trace->first->ip))
		trace->addresses[trace->depth++] = ip + !!interrupted;
	return trace->depth < trace->limit ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static __attribute__((noinline)) size_t unwind_slowly(struct trace trace)
{
	_Unwind_Backtrace(trace_frame, &trace);
	return trace.depth ?: 1;
}

size_t unwind(const struct frame *first, uint64_t *addresses, size_t limit)
{
	struct frame frame = *first;
	size_t depth = 0;

	while (depth < limit && (uintptr_t)frame.ip >> INDEX_BITS) {
		struct cfi_rule rule = rule_at(frame.ip);
		void **sp = (rule.kind == CFI_FROM_BP ? frame.bp : frame.sp) + rule.offset;

		addresses[depth++] = (uintptr_t)frame.ip;
		if (rule.kind == CFI_COMPLEX)
			return unwind_slowly((struct trace){ first, addresses, 0, limit });
		/* A frame pointer that is far from the stack is none. */
		if (rule.kind == CFI_OUTERMOST || (size_t)(sp - frame.sp - 1) >> 27)
			break;
		if (rule.saved_bp)
			frame.bp = *(sp - rule.saved_bp);
		frame.ip = sp[-1];
		frame.sp = sp;
	}
	return depth;
}

void unwind_forget(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (rules[i])
			atomic_store_explicit(&rules[i], 0, memory_order_relaxed);
}
