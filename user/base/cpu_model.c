// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <cpuid.h>
#include <stdio.h>
#include <string.h>

#include "base/cpu_model.h"
#include "base/error.h"

enum cpu_vendor cpu_vendor_of(const char *id)
{
	if (!strcmp(id, "GenuineIntel"))
		return VENDOR_INTEL;
	/* Hygon's processors are Zen under another name. */
	if (!strcmp(id, "AuthenticAMD") || !strcmp(id, "HygonGenuine"))
		return VENDOR_AMD;
	return VENDOR_OTHER;
}

struct cpu_model cpu_model_host(void)
{
	unsigned int eax, ebx, ecx, edx, id[3];
	struct cpu_model cpu = {};

	__cpuid(0, eax, id[0], id[2], id[1]);
	memcpy(cpu.vendor_id, id, sizeof(id));
	cpu.vendor = cpu_vendor_of(cpu.vendor_id);

	__cpuid(1, eax, ebx, ecx, edx);
	cpu.stepping = bits(eax, 3, 0);
	cpu.model = bits(eax, 7, 4);
	cpu.family = bits(eax, 11, 8);
	if (cpu.family == 0xf)
		cpu.family += bits(eax, 27, 20);
	if (cpu.family >= 6)
		cpu.model += bits(eax, 19, 16) << 4;
	return cpu;
}

struct cpu_model_id cpu_model_id(const struct cpu_model *cpu)
{
	struct cpu_model_id id;

	snprintf(id.text, sizeof(id.text), "%s-%u-%X-%X", cpu->vendor_id, cpu->family, cpu->model,
		 cpu->stepping);
	return id;
}

int cpu_model_parse(const char *id, size_t length, struct cpu_model *cpu)
{
	static const char *const vendors[] = { "GenuineIntel", "AuthenticAMD", "HygonGenuine",
					       "CentaurHauls" };
	int end = -1;

	*cpu = (struct cpu_model){};
	sscanf(id, "%12[A-Za-z]-%3u-%3x%n-%1x%n", cpu->vendor_id, &cpu->family, &cpu->model, &end,
	       &cpu->stepping, &end);
	if (end != (int)length || cpu->model > 0xff || cpu->family > 0xff)
		return error_input(
			"the CPU '%s' is not VENDOR-FAMILY-MODEL-STEPPING, with a decimal family and a hexadecimal model, as in GenuineIntel-6-8F-8",
			id);
	for (size_t i = 0; i < ARRAY_SIZE(vendors); i++) {
		if (strcasecmp(cpu->vendor_id, vendors[i]))
			continue;
		memcpy(cpu->vendor_id, vendors[i], sizeof(cpu->vendor_id));
		cpu->vendor = cpu_vendor_of(cpu->vendor_id);
		return 0;
	}
	return error_input("the CPU '%s' has an unknown vendor: use GenuineIntel or AuthenticAMD",
			   id);
}

/* The model ranges are those of Linux's arch/x86/kernel/cpu/amd.c. */
unsigned int cpu_model_zen(const struct cpu_model *cpu)
{
	unsigned int group = cpu->model >> 4;

	if (cpu->vendor != VENDOR_AMD || cpu->family < 0x17)
		return 0;
	if (cpu->family == 0x17)
		return group <= 2 || group == 5 ? 1 : 2;
	if (cpu->family == 0x18)
		return 1;
	if (cpu->family == 0x19)
		return group == 1 || group >= 6 ? 4 : 3;
	return 5;
}

bool cpu_is_virtual(void)
{
	unsigned int eax, ebx, ecx, edx;

	__cpuid(1, eax, ebx, ecx, edx);
	return ecx & BIT(31);
}
