/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Which x86 processor this is, or a recording was made on. */
#ifndef BASE_CPU_MODEL_H
#define BASE_CPU_MODEL_H

#include <stdbool.h>
#include <stddef.h>

enum cpu_vendor {
	VENDOR_OTHER,
	VENDOR_INTEL,
	VENDOR_AMD
};

struct cpu_model {
	char vendor_id[13]; /* "AuthenticAMD" */
	enum cpu_vendor vendor;
	unsigned int family, model, stepping;
};

struct cpu_model_id {
	char text[48];
};

enum cpu_vendor cpu_vendor_of(const char *id);
struct cpu_model cpu_model_host(void);
/* As perf writes it: "AuthenticAMD-25-11-1". */
struct cpu_model_id cpu_model_id(const struct cpu_model *cpu);
/* The reverse, for the first @length bytes of @id. The stepping may be left out. */
int cpu_model_parse(const char *id, size_t length, struct cpu_model *cpu);
/* 1 for Zen and Zen+, 2 for Zen 2 and so on; 0 for any other processor. */
unsigned int cpu_model_zen(const struct cpu_model *cpu);
bool cpu_is_virtual(void);

#endif
