/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Where the counter registers are and what their bits mean. Private to the hw_ files. */
#ifndef PMUBENCH_HW_LAYOUT_H
#define PMUBENCH_HW_LAYOUT_H

#include <linux/bits.h>
#include <linux/types.h>

/* Event select, on both vendors. INT is never set: counters run free. */
#define SELECT_USR		BIT_ULL(16)
#define SELECT_OS		BIT_ULL(17)
#define SELECT_INT		BIT_ULL(20)
#define SELECT_ANY		BIT_ULL(21)
#define SELECT_EN		BIT_ULL(22)
/* Event, unit mask, edge, invert and counter mask. */
#define SELECT_COMMON		0xff84ffffULL
#define SELECT_AMD_EVENT_HIGH	GENMASK_ULL(35, 32)
#define SELECT_INTEL_EQUAL	BIT_ULL(36)
#define SELECT_INTEL_UMASK2	GENMASK_ULL(47, 40)
#define EVENT_INSTRUCTIONS	0xc0
#define EVENT_AMD_MERGE		0xf000000ffULL

/* One nibble of Intel's fixed counter control. */
#define FIXED_OS		0x1
#define FIXED_USR		0x2
#define FIXED_ANY		0x4
#define FIXED_PMI		0x8

#define INTEL_COUNT		0xc1
#define INTEL_SELECT		0x186
#define INTEL_FIXED_COUNT	0x309
#define INTEL_CAPABILITIES	0x345
#define INTEL_FULL_WIDTH_WRITES	BIT_ULL(13)
#define INTEL_FIXED_CONTROL	0x38d
#define INTEL_GLOBAL_CONTROL	0x38f
#define INTEL_STATUS_RESET	0x390
#define INTEL_FULL_WIDTH_COUNT	0x4c1
#define INTEL_V6_COUNT		0x1900
#define INTEL_V6_SELECT		0x1901
#define INTEL_V6_FIXED_COUNT	0x1980
#define INTEL_RDPMC_FIXED	BIT(30)

#define AMD_SELECT		0xc0010200
#define AMD_COUNT		0xc0010201
#define AMD_GLOBAL_CONTROL	0xc0000301
#define AMD_STATUS_RESET	0xc0000302
#define AMD_WIDTH		48

/* Narrower than this, a counter could wrap between two folds. */
#define MIN_WIDTH		24

/* Register numbers. Those that this CPU lacks are 0. */
struct hw_layout {
	u32 select, count, fixed_count, stride;
	u32 fixed_control, global_control, status_reset;
	u64 config_mask;
	unsigned int width, fixed_width;
	bool amd, hybrid;
};

extern struct hw_layout hw_layout;

/* Fills in hw and hw_layout, from CPUID alone. */
void hw_describe(void);

#endif
