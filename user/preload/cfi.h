/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What .eh_frame says of a return address, reduced to what nearly every frame needs. */
#ifndef PRELOAD_CFI_H
#define PRELOAD_CFI_H

#include <stdint.h>

enum cfi_kind {
	CFI_FROM_SP, /* the caller's stack pointer is ours plus @offset */
	CFI_FROM_BP,
	CFI_OUTERMOST,
	CFI_COMPLEX, /* a signal frame, or a realigned one */
};

#define CFI_OFFSET_BITS 20
#define CFI_SAVED_BP_BITS 8

/* In words. The return address is in the word below the caller's stack pointer. */
struct cfi_rule {
	enum cfi_kind kind;
	uint32_t offset;
	uint32_t saved_bp; /* how far below that pointer the caller's RBP is; 0: still in RBP */
};

struct cfi_rule cfi_rule_at(const uint8_t *return_address);

#endif
