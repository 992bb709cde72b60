// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The instructions are those of DWARF 5, section 6.4.2; the framing is the LSB's. */
#include <dwarf.h>
#include <stdbool.h>
#include <string.h>

#include "base/util.h"
#include "preload/cfi.h"

enum {
	RBP = 6,
	RSP = 7,
	RETURN_ADDRESS = 16
};

#define WORD 8
/* In place of a slot's number. */
#define UNKNOWN (-1)
#define UNDEFINED (-2)

/* libgcc's, which has no header for it. */
struct eh_bases {
	const uint8_t *text, *data, *function;
};
const uint8_t *_Unwind_Find_FDE(const void *address, struct eh_bases *bases);

struct row {
	int64_t base, offset;
	int64_t bp_slot, return_slot; /* words below the frame's address */
};

struct program {
	const uint8_t *at, *location;
	struct row row, initial, remembered[4];
	size_t remembered_count;
};

static uint64_t take_leb(struct program *program)
{
	uint64_t number = 0;

	for (unsigned int shift = 0;; shift += 7) {
		number |= (uint64_t)(*program->at & 0x7f) << shift % 64;
		if (*program->at++ < 0x80)
			return number;
	}
}

static uint32_t take_fixed(struct program *program, size_t size)
{
	uint32_t number = 0;

	memcpy(&number, program->at, size);
	program->at += size;
	return number;
}

static void skip_block(struct program *program)
{
	uint64_t size = take_leb(program);

	program->at += size;
}

static void set_slot(struct row *row, uint64_t reg, int64_t slot)
{
	if (reg == RBP)
		row->bp_slot = slot;
	else if (reg == RETURN_ADDRESS)
		row->return_slot = slot;
	else if (reg == RSP)
		row->base = UNKNOWN;
}

static bool execute_extended(struct program *program, uint8_t code)
{
	struct row *row = &program->row;

	switch (code) {
	case DW_CFA_advance_loc1:
	case DW_CFA_advance_loc2:
	case DW_CFA_advance_loc4:
		program->location += take_fixed(program, 1 << (code - DW_CFA_advance_loc1));
		return true;
	case DW_CFA_def_cfa:
		row->base = take_leb(program);
		/* fall through */
	case DW_CFA_def_cfa_offset:
		row->offset = take_leb(program);
		return true;
	case DW_CFA_def_cfa_register:
		row->base = take_leb(program);
		return true;
	case DW_CFA_undefined:
		set_slot(row, take_leb(program), UNDEFINED);
		return true;
	case DW_CFA_remember_state:
		if (program->remembered_count == ARRAY_SIZE(program->remembered))
			return false;
		program->remembered[program->remembered_count++] = *row;
		return true;
	case DW_CFA_restore_state:
		if (!program->remembered_count)
			return false;
		*row = program->remembered[--program->remembered_count];
		return true;
	case DW_CFA_GNU_args_size:
		take_leb(program);
		return true;
	default:
		return code == DW_CFA_nop;
	}
}

/* False: it has an instruction that is left to libgcc. */
static bool execute(struct program *program, const uint8_t *end, const uint8_t *return_address)
{
	while (program->at < end && program->location < return_address) {
		uint8_t code = *program->at++, operand = code & 0x3f;

		if (code - operand == DW_CFA_advance_loc)
			program->location += operand;
		else if (code - operand == DW_CFA_offset)
			set_slot(&program->row, operand, take_leb(program));
		else if (code - operand == DW_CFA_restore)
			set_slot(&program->row, operand,
				 operand == RBP ? program->initial.bp_slot :
						  program->initial.return_slot);
		else if (!execute_extended(program, code))
			return false;
	}
	return true;
}

/* Takes an entry's length and the word after it, and returns its end. */
static const uint8_t *enter(struct program *program, const uint8_t *entry, uint32_t *second)
{
	uint32_t length;

	program->at = entry;
	length = take_fixed(program, 4);
	*second = take_fixed(program, 4);
	return entry + 4 + length;
}

/* Accepts what x86-64 toolchains write: factors of 1 and -8, and 4-byte addresses. */
static bool execute_common(struct program *program, const uint8_t *cie,
			   const uint8_t *return_address)
{
	uint32_t id;
	const uint8_t *end = enter(program, cie, &id);
	const char *augmentation = (const char *)program->at + 1;
	size_t length = strlen(augmentation);

	program->at += length + 2;
	if (*augmentation != 'z' || augmentation[length - 1] != 'R' ||
	    take_fixed(program, 3) != (1 | (-WORD & 0x7f) << 8 | RETURN_ADDRESS << 16))
		return false;
	skip_block(program);
	if ((program->at[-1] & 7) != DW_EH_PE_udata4 || !execute(program, end, return_address))
		return false;
	program->initial = program->row;
	return true;
}

static struct cfi_rule reduce(const struct row *row)
{
	if (row->return_slot == UNDEFINED)
		return (struct cfi_rule){ .kind = CFI_OUTERMOST };
	if ((row->base != RSP && row->base != RBP) || row->return_slot != 1 || row->offset % WORD ||
	    row->offset / WORD >> CFI_OFFSET_BITS || row->bp_slot >> CFI_SAVED_BP_BITS)
		return (struct cfi_rule){ .kind = CFI_COMPLEX };
	return (struct cfi_rule){ row->base == RSP ? CFI_FROM_SP : CFI_FROM_BP, row->offset / WORD,
				  row->bp_slot };
}

struct cfi_rule cfi_rule_at(const uint8_t *return_address)
{
	struct eh_bases bases;
	const uint8_t *fde = _Unwind_Find_FDE(return_address - 1, &bases), *end;
	struct program program = {};
	uint32_t back;

	if (!fde)
		return (struct cfi_rule){ .kind = CFI_OUTERMOST };
	program.location = bases.function;
	end = enter(&program, fde, &back);
	if (!execute_common(&program, fde + 4 - back, return_address))
		return (struct cfi_rule){ .kind = CFI_COMPLEX };
	/* Past the length, the pointer to the CIE, and the function's start and size. */
	program.at = fde + 16;
	skip_block(&program);
	if (!execute(&program, end, return_address))
		return (struct cfi_rule){ .kind = CFI_COMPLEX };
	return reduce(&program.row);
}
