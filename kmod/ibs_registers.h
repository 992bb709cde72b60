/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* AMD's instruction-based sampling registers, as far as the module needs to know them. */
#ifndef PMUBENCH_IBS_REGISTERS_H
#define PMUBENCH_IBS_REGISTERS_H

#include <linux/bits.h>

/* CPUID 0x8000001B EAX */
#define CAP_FETCH		BIT(1)
#define CAP_OP			BIT(2)
#define CAP_CURRENT_COUNT	BIT(3)
#define CAP_COUNT_OPS		BIT(4)
#define CAP_BRANCH_TARGET	BIT(5)
#define CAP_LONG_PERIOD		BIT(6)
#define CAP_RIP_INVALID		BIT(7)
#define CAP_FETCH_EXTENDED	BIT(9)
#define CAP_ZEN4		BIT(11)
#define CAP_LATENCY_FILTER	BIT(12)
#define CAP_CTL2		BIT(13)
/* What every Zen has, and the module takes for granted. */
#define CAP_REQUIRED		(CAP_FETCH | CAP_OP | CAP_CURRENT_COUNT | CAP_COUNT_OPS | \
				 CAP_BRANCH_TARGET | CAP_LONG_PERIOD | CAP_RIP_INVALID | \
				 CAP_FETCH_EXTENDED)

#define FETCH_CTL		0xc0011030
#define FETCH_LINEAR		0xc0011031
#define FETCH_PHYSICAL		0xc0011032
#define OP_CTL			0xc0011033
#define OP_RIP			0xc0011034
#define OP_DATA			0xc0011035
#define OP_DATA2		0xc0011036
#define OP_DATA3		0xc0011037
#define OP_LINEAR		0xc0011038
#define OP_PHYSICAL		0xc0011039
#define OP_BRANCH_TARGET	0xc001103b
#define FETCH_CTL_EXTENDED	0xc001103c
#define OP_CTL2			0xc001103e
#define FETCH_CTL2		0xc001103f

/* Both controls: bits 19:4 of the period. */
#define CTL_PERIOD		GENMASK_ULL(15, 0)
#define CTL2_DISABLE		BIT_ULL(0)

#define FETCH_CTL_ENABLE	BIT_ULL(48)
#define FETCH_CTL_VALID		BIT_ULL(49)
#define FETCH_CTL_RANDOMISE	BIT_ULL(57)
#define FETCH_CTL_L3_MISS_ONLY	BIT_ULL(59)

#define OP_CTL_L3_MISS_ONLY	BIT_ULL(16)
#define OP_CTL_ENABLE		BIT_ULL(17)
#define OP_CTL_VALID		BIT_ULL(18)
#define OP_CTL_COUNT_OPS	BIT_ULL(19)
#define OP_CTL_PERIOD_HIGH	GENMASK_ULL(26, 20)	/* the period's own bits 26:20 */
#define OP_CTL_CURRENT		GENMASK_ULL(58, 32)
#define OP_CTL_LATENCY		GENMASK_ULL(62, 59)
#define OP_CTL_LATENCY_ENABLE	BIT_ULL(63)

#define LATENCY_STEP		128
#define LATENCY_MAX		2048

#endif
