// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "base/util.h"
#include "tlb/cpuid.h"
#include "unit.h"

#define INTEL 0x756e6547

static const struct processor {
	uint32_t small[2], huge[2];
	struct {
		uint32_t leaf, subleaf;
		struct cpuid_leaf value;
	} leaves[6];
} processors[] = {
	/* Zen 5 under KVM, which hides L2TlbSizeX32. */
	{ { 96, 4096 },
	  { 96, 4096 },
	  { { 1, 0, { 0xb00f21, 0, 0, 0 } },
	    { 0x80000005, 0, { 0xff60ff40, 0xff60ff40, 0, 0 } },
	    { 0x80000006, 0, { 0x40802040, 0x60804040, 0, 0 } } } },
	/* Zen 3. */
	{ { 64, 2048 },
	  { 64, 2048 },
	  { { 1, 0, { 0xa00f11, 0, 0, 0 } },
	    { 0x80000005, 0, { 0xff40ff40, 0xff40ff40, 0, 0 } },
	    { 0x80000006, 0, { 0x48002200, 0x68004200, 0, 0 } } } },
	/* Skylake: descriptors only. */
	{ { 64, 1536 },
	  { 32, 1536 },
	  { { 0, 0, { 0x16, INTEL, 0, 0 } },
	    { 2, 0, { 0x76036301, 0x00f0b5ff, 0, 0x00c30000 } } } },
	/* Leaf 0x18: TLBs for stores, for loads by page size, and a second level in two arrays. */
	{ { 96, 2048 },
	  { 32, 1024 },
	  { { 0, 0, { 0x20, INTEL, 0, 0 } },
	    { 0x18, 0, { 4, 0x0010000f, 1, 0x125 } },
	    { 0x18, 1, { 0, 0x00060001, 16, 0x24 } },
	    { 0x18, 2, { 0, 0x00040006, 8, 0x24 } },
	    { 0x18, 3, { 0, 0x00080007, 128, 0x43 } },
	    { 0x18, 4, { 0, 0x00080009, 128, 0x43 } } } },
	/* A hypervisor that states nothing. */
	{ { 0, 0 }, { 0, 0 }, { { 0, 0, { 0x20, INTEL, 0, 0 } } } },
};

static const struct processor *processor;

static struct cpuid_leaf cpuid(uint32_t leaf, uint32_t subleaf)
{
	for (size_t i = 0; i < ARRAY_SIZE(processor->leaves); i++)
		if (processor->leaves[i].leaf == leaf && processor->leaves[i].subleaf == subleaf)
			return processor->leaves[i].value;
	return (struct cpuid_leaf){};
}

START_TEST(stated_entries)
{
	struct tlb_cpuid stated;

	processor = &processors[_i];
	stated = tlb_cpuid_decode(cpuid);
	ck_assert_mem_eq(stated.small, processor->small, sizeof(stated.small));
	ck_assert_mem_eq(stated.huge, processor->huge, sizeof(stated.huge));
}
END_TEST

void unit_tests(TCase *tests)
{
	tcase_add_loop_test(tests, stated_entries, 0, ARRAY_SIZE(processors));
}
