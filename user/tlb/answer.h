/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Everything that one run of the command found, from a device or from files. */
#ifndef TLB_ANSWER_H
#define TLB_ANSWER_H

#include "base/cpulist.h"
#include "base/plot.h"
#include "base/result.h"
#include "tlb/cpuid.h"
#include "tlb/detect.h"

#define TLB_MAX_SWEEPS 32

struct tlb_sweep {
	struct tlb_series series;
	struct tlb_findings findings;
	/* CPUID's entries by level, for pages of this size. */
	uint32_t stated[TLB_CPUID_LEVELS];
	uint64_t stated_bytes;
};

/* SMs that share one copy of a level. */
struct tlb_group {
	struct tlb_group *next;
	char level[TLB_NAME_SIZE];
	struct cpulist sms;
};

/* Zero-initialise one to begin. */
struct tlb_answer {
	struct tlb_sweep *sweeps[TLB_MAX_SWEEPS];
	size_t sweep_count;
	struct tlb_group *groups, *last_group;
	struct result result; /* the source's facts and notes, to which tlb_report() adds */
};

/* Finds the sweep with these names, or adds it. */
int tlb_answer_sweep(struct tlb_answer *answer, const char *device, const char *memory,
		     struct tlb_sweep **sweep);
int tlb_answer_add_group(struct tlb_answer *answer, const char *level, const struct cpulist *sms);
void tlb_answer_free(struct tlb_answer *answer);

/* Adds the tables of levels, limits and groups to the result. */
void tlb_report(struct tlb_answer *answer);
void tlb_report_groups(struct tlb_answer *answer);
/* The points as a table, in the form that tlb_read() takes back. */
void tlb_report_points(const struct tlb_answer *answer, struct result *result);
/* @sweep has points. Free @plot after a failure too. */
int tlb_report_plot(const struct tlb_sweep *sweep, struct plot *plot);

#endif
