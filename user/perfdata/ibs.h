/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the registers of an IBS sample mean on Zen 2 to Zen 5, errata included. */
#ifndef PERFDATA_IBS_H
#define PERFDATA_IBS_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/cpu_model.h"
#include "base/util.h"

#define IBS_OP_PMU "ibs_op"
#define IBS_FETCH_PMU "ibs_fetch"

/* Of CPUID 0x8000001B EAX */
#define IBS_CAP_RIP_INVALID BIT(7)
#define IBS_CAP_ZEN4 BIT(11)
#define IBS_CAP_PAGE_SIZE BIT(19)

/* The registers in the order of a sample's raw data, where they follow the capabilities. */
struct ibs_op_registers {
	uint64_t ctl, rip, data, data2, data3, linear, physical, branch_target;
};

struct ibs_fetch_registers {
	uint64_t ctl, linear, physical, ctl_extended;
};

struct ibs_decoder {
	uint32_t caps;
	bool milan_errata; /* 1197, 1238, 1293 and 1347 */
	bool has_hit_state;
};

/* A field that does not hold for the sample is 0. */
struct ibs_sample {
	uint64_t ip, address, physical;
	uint64_t data_source; /* a union perf_mem_data_src */
	uint32_t period;
	uint16_t latency; /* cycles that a load's miss took, or a fetch */
	uint16_t tag_to_retire;
	uint16_t width; /* bytes loaded or stored */
};

struct ibs_decoder ibs_decoder(const struct cpu_model *cpu, uint32_t caps);
/* These return whether the registers hold a sample at all. */
bool ibs_decode_op(const struct ibs_decoder *decoder, const struct ibs_op_registers *op,
		   struct ibs_sample *sample);
bool ibs_decode_fetch(const struct ibs_decoder *decoder, const struct ibs_fetch_registers *fetch,
		      struct ibs_sample *sample);

/* In bytes, or 0 if the register does not tell. */
uint64_t ibs_op_page_size(const struct ibs_decoder *decoder, uint64_t data3);
uint64_t ibs_fetch_page_size(const struct ibs_decoder *decoder, uint64_t ctl);

static inline unsigned int ibs_op_width(uint64_t data3)
{
	return 1U << bits(data3, 25, 22) >> 1;
}

/* Holds if the op missed the L1 TLB. */
static inline unsigned int ibs_op_refill_cycles(uint64_t data3)
{
	return bits(data3, 63, 48);
}

#endif
