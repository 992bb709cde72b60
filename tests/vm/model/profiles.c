// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The CPUs that the model can be. */
#include "qemu/osdep.h"
#include "pmu.h"

#define E(name) BIT(EVENT_##name)

static const struct event_code zen_codes[] = {
	{ 0x029, 0x01, E(LOADS) },	       /* ls_dispatch.ld_dispatch */
	{ 0x029, 0x02, E(STORES) },	       /* ls_dispatch.store_dispatch */
	{ 0x040, 0x00, E(LOADS) | E(STORES) }, /* ls_dc_accesses */
	{ 0x045, 0x0f, E(L2_TLB_HITS) },       /* ls_l1_d_tlb_miss */
	{ 0x045, 0xf0, E(LOAD_WALKS) | E(STORE_WALKS) },
	{ 0x060, 0xe8, E(L1_MISSES) },	    /* l2_request_g1, from the data cache */
	{ 0x064, 0x08, E(L2_MISSES) },	    /* l2_cache_req_stat.ls_rd_blk_c */
	{ 0x076, 0x00, E(CYCLES) },	    /* ls_not_halted_cyc */
	{ 0x0c0, 0x00, E(INSTRUCTIONS) },   /* ex_ret_instr */
	{ 0x0c1, 0x00, E(OPS) },	    /* ex_ret_ops */
	{ 0x0c2, 0x00, E(BRANCHES) },	    /* ex_ret_brn */
	{ 0x0c3, 0x00, E(MISPREDICTS) },    /* ex_ret_brn_misp */
	{ 0x0c4, 0x00, E(TAKEN_BRANCHES) }, /* ex_ret_brn_tkn */
	{ 0x120, 0x01, E(CYCLES) },	    /* ls_not_halted_p0_cyc */
	{},
};

static const struct event_code skylake_codes[] = {
	{ 0x08, 0x0e, E(LOAD_WALKS) },	   /* dtlb_load_misses.walk_completed */
	{ 0x2e, 0x41, E(L3_MISSES) },	   /* longest_lat_cache.miss */
	{ 0x2e, 0x4f, E(L2_MISSES) },	   /* longest_lat_cache.reference */
	{ 0x3c, 0x00, E(CYCLES) },	   /* cpu_clk_unhalted.thread_p */
	{ 0x3c, 0x01, E(CYCLES) },	   /* cpu_clk_unhalted.ref_xclk */
	{ 0x49, 0x0e, E(STORE_WALKS) },	   /* dtlb_store_misses.walk_completed */
	{ 0x51, 0x01, E(L1_MISSES) },	   /* l1d.replacement */
	{ 0xc0, 0x00, E(INSTRUCTIONS) },   /* inst_retired.any_p */
	{ 0xc2, 0x02, E(OPS) },		   /* uops_retired.retire_slots */
	{ 0xc4, 0x00, E(BRANCHES) },	   /* br_inst_retired.all_branches */
	{ 0xc4, 0x20, E(TAKEN_BRANCHES) }, /* br_inst_retired.near_taken */
	{ 0xc5, 0x00, E(MISPREDICTS) },	   /* br_misp_retired.all_branches */
	{ 0xd0, 0x81, E(LOADS) },	   /* mem_inst_retired.all_loads */
	{ 0xd0, 0x82, E(STORES) },	   /* mem_inst_retired.all_stores */
	{},
};

#define ZEN_COUNTERS .vendor = &amd_vendor, .general_counters = 6, .codes = zen_codes

static const struct profile profiles[] = {
	{
		.name = "zen2", /* Rome */
		.family = 0x17,
		.model = 0x31,
		ZEN_COUNTERS,
		.ibs_caps = 0x3ff,
		.ibs_quirks = QUIRK_FETCH_COUNT_STICKS,
	},
	{
		.name = "zen3", /* Milan */
		.family = 0x19,
		.model = 0x01,
		.stepping = 1,
		ZEN_COUNTERS,
		.ibs_caps = 0x3ff,
		.ibs_quirks = QUIRK_FETCH_ZERO_ADDRESS | QUIRK_FETCH_IC_MISS_JUNK | QUIRK_FETCH_16K_PAGES,
	},
	{
		.name = "zen4", /* Genoa */
		.family = 0x19,
		.model = 0x11,
		.stepping = 1,
		ZEN_COUNTERS,
		.version = 2,
		.ibs_caps = 0xbff,
	},
	{
		.name = "zen5", /* Turin */
		.family = 0x1a,
		.model = 0x02,
		.stepping = 1,
		ZEN_COUNTERS,
		.version = 2,
		.ibs_caps = 0x81bff,
	},
	{
		.name = "skylake", /* Skylake-SP */
		.family = 6,
		.model = 0x55,
		.stepping = 4,
		.vendor = &intel_vendor,
		.version = 4,
		.general_counters = 4,
		.fixed_counters = 3,
		.codes = skylake_codes,
		.extra_msrs = {
			{ 0x1a6, 0x3fffff8fff }, /* offcore response 0 */
			{ 0x1a7, 0x3fffff8fff }, /* offcore response 1 */
			{ 0x3f6, 0xffff }, /* load latency */
			{ 0x3f7, 0x7fff17 }, /* front end */
		},
	},
	{
		.name = "nopmu", /* Genoa, as most clouds show it */
		.family = 0x19,
		.model = 0x11,
		.stepping = 1,
	},
};

const struct profile *profile_find(const char *name)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(profiles); i++)
		if (!g_strcmp0(profiles[i].name, name))
			return &profiles[i];
	return NULL;
}
