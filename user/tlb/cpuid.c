// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <cpuid.h>
#include <stdio.h>
#include <string.h>

#include "base/util.h"
#include "tlb/cpuid.h"

#define AMD_ZEN5_FAMILY 0x1a
#define INTEL_MOST_SUBLEAVES 32

enum intel_tlb_type {
	INTEL_DATA = 1,
	INTEL_UNIFIED = 3,
	INTEL_LOAD_ONLY = 4,
};

/* Leaf 2's descriptors of data and shared TLBs, from Nehalem to Skylake. */
static const struct {
	uint8_t code, level;
	uint16_t small, huge;
} intel_descriptors[] = {
	{ 0x03, 0, 64, 0 },	 { 0x5a, 0, 0, 32 },	  { 0x63, 0, 0, 32 },  { 0xa0, 0, 32, 0 },
	{ 0xc1, 1, 1024, 1024 }, { 0xc3, 1, 1536, 1536 }, { 0xca, 1, 512, 0 },
};

struct cpuid_leaf tlb_cpuid_native(uint32_t leaf, uint32_t subleaf)
{
	struct cpuid_leaf out = {};

	__get_cpuid_count(leaf, subleaf, &out.eax, &out.ebx, &out.ecx, &out.edx);
	return out;
}

static void decode_amd(cpuid_fn *cpuid, struct tlb_cpuid *stated)
{
	struct cpuid_leaf l1 = cpuid(0x80000005, 0), l2 = cpuid(0x80000006, 0);
	uint32_t version = cpuid(1, 0).eax;
	uint32_t family = bits(version, 11, 8) + bits(version, 27, 20);
	uint32_t small = bits(l2.ebx, 27, 16), scale = 1;

	/*
	 * Zen 5's 4,096 entries overflow the field, so L2TlbSizeX32 says that it counts in 32s.
	 * KVM passes the field on but hides that bit; no L2 of that family is as small as it reads.
	 */
	if (cpuid(0x80000021, 0).eax & BIT(14) || (family >= AMD_ZEN5_FAMILY && small < 512))
		scale = 32;
	stated->small[0] = bits(l1.ebx, 23, 16);
	stated->huge[0] = bits(l1.eax, 23, 16);
	stated->small[1] = small * scale;
	stated->huge[1] = bits(l2.eax, 27, 16) * scale;
}

static void decode_intel_leaf_18(cpuid_fn *cpuid, struct tlb_cpuid *stated)
{
	uint32_t last = cpuid(0x18, 0).eax;

	for (uint32_t subleaf = 0; subleaf <= last && subleaf < INTEL_MOST_SUBLEAVES; subleaf++) {
		struct cpuid_leaf tlb = cpuid(0x18, subleaf);
		uint32_t type = bits(tlb.edx, 4, 0), level = bits(tlb.edx, 7, 5) - 1;
		uint32_t entries = bits(tlb.ebx, 31, 16) * tlb.ecx;

		if (level >= TLB_CPUID_LEVELS ||
		    (type != INTEL_DATA && type != INTEL_UNIFIED && type != INTEL_LOAD_ONLY))
			continue;
		/* A level may be several arrays, each for some of the page sizes. */
		stated->small[level] += tlb.ebx & BIT(0) ? entries : 0;
		stated->huge[level] += tlb.ebx & BIT(1) ? entries : 0;
	}
}

static void decode_intel_descriptor(uint8_t code, struct tlb_cpuid *stated)
{
	for (size_t i = 0; i < ARRAY_SIZE(intel_descriptors); i++) {
		if (intel_descriptors[i].code != code)
			continue;
		stated->small[intel_descriptors[i].level] += intel_descriptors[i].small;
		stated->huge[intel_descriptors[i].level] += intel_descriptors[i].huge;
	}
}

static void decode_intel_leaf_2(cpuid_fn *cpuid, struct tlb_cpuid *stated)
{
	struct cpuid_leaf leaf = cpuid(2, 0);
	/* AL is no descriptor, and a register with bit 31 set holds none. */
	const uint32_t registers[] = { leaf.eax & ~0xffU, leaf.ebx, leaf.ecx, leaf.edx };

	for (size_t i = 0; i < ARRAY_SIZE(registers); i++)
		for (unsigned int low = 0; low < 32 && !(registers[i] & BIT(31)); low += 8)
			decode_intel_descriptor(bits(registers[i], low + 7, low), stated);
}

static void decode_name(cpuid_fn *cpuid, struct tlb_cpuid *stated)
{
	char brand[sizeof(stated->name)] = "";

	for (uint32_t i = 0; i < 3; i++) {
		struct cpuid_leaf part = cpuid(0x80000002 + i, 0);

		memcpy(brand + i * sizeof(part), &part, sizeof(part));
	}
	for (size_t length = strlen(brand); length && brand[length - 1] == ' ';)
		brand[--length] = '\0';
	snprintf(stated->name, sizeof(stated->name), "%s", brand + strspn(brand, " "));
}

struct tlb_cpuid tlb_cpuid_decode(cpuid_fn *cpuid)
{
	struct tlb_cpuid stated = {};

	decode_name(cpuid, &stated);
	if (cpuid(0, 0).ebx != signature_INTEL_ebx) {
		decode_amd(cpuid, &stated);
		return stated;
	}
	decode_intel_leaf_18(cpuid, &stated);
	if (!stated.small[0])
		decode_intel_leaf_2(cpuid, &stated);
	return stated;
}
