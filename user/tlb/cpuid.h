/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the processor says of its data TLBs. */
#ifndef TLB_CPUID_H
#define TLB_CPUID_H

#include <stdbool.h>
#include <stdint.h>

#define TLB_CPUID_LEVELS 2

struct tlb_cpuid {
	char name[49];
	/* Entries for loads, by level; 0 where nothing is stated. */
	uint32_t small[TLB_CPUID_LEVELS], huge[TLB_CPUID_LEVELS];
};

struct cpuid_leaf {
	uint32_t eax, ebx, ecx, edx;
};

/* Gives zeros for a leaf that the processor lacks. */
typedef struct cpuid_leaf cpuid_fn(uint32_t leaf, uint32_t subleaf);

struct cpuid_leaf tlb_cpuid_native(uint32_t leaf, uint32_t subleaf);
struct tlb_cpuid tlb_cpuid_decode(cpuid_fn *cpuid);

#endif
