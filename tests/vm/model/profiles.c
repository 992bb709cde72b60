// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The CPUs that the model can be. */
#include "qemu/osdep.h"
#include "pmu.h"

#define E(name) BIT(EVENT_##name)
#define LOADS_FROM(source) BIT(EVENT_LOAD_FROM + SOURCE_##source)
#define LOADS_BEYOND(source) \
	BITS(EVENT_LOAD_FROM + SOURCE_IO, EVENT_LOAD_FROM + SOURCE_##source + 1)
#define STORES_BEYOND(source) (LOADS_BEYOND(source) << SOURCES)
#define FROM(source) (LOADS_FROM(source) | LOADS_FROM(source) << SOURCES)
#define BEYOND(source) (LOADS_BEYOND(source) | STORES_BEYOND(source))

#define LOW_FOUR 0xf

static const struct event_code zen_codes[] = {
	{ 0x029, 0x01, E(LOADS) },	       /* ls_dispatch.ld_dispatch */
	{ 0x029, 0x02, E(STORES) },	       /* ls_dispatch.store_dispatch */
	{ 0x040, 0x00, E(LOADS) | E(STORES) }, /* ls_dc_accesses */
	{ 0x043, 0x01, FROM(L2) },	       /* ls_dmnd_fills_from_sys */
	{ 0x043, 0x02, FROM(L3) | FROM(PEER_CACHE) },
	{ 0x043, 0x08, FROM(DRAM) | FROM(IO) },
	{ 0x043, 0x10, FROM(REMOTE_CACHE) },
	{ 0x043, 0x40, FROM(REMOTE_DRAM) },
	{ 0x045, 0x0f, E(L2_TLB_HITS) }, /* ls_l1_d_tlb_miss */
	{ 0x045, 0xf0, E(LOAD_WALKS) | E(STORE_WALKS) },
	{ 0x060, 0xe8, BEYOND(L1) },		     /* l2_request_g1, from the data cache */
	{ 0x064, 0x08, BEYOND(L2) },		     /* l2_cache_req_stat.ls_rd_blk_c */
	{ 0x076, 0x00, E(CYCLES) },		     /* ls_not_halted_cyc */
	{ 0x0aa, 0x02, E(OPS) | E(RECOVERY_SLOTS) }, /* de_src_op_disp.op_cache */
	{ 0x0c0, 0x00, E(INSTRUCTIONS) },	     /* ex_ret_instr */
	{ 0x0c1, 0x00, E(OPS) },		     /* ex_ret_ops */
	{ 0x0c2, 0x00, E(BRANCHES) },		     /* ex_ret_brn */
	{ 0x0c3, 0x00, E(MISPREDICTS) },	     /* ex_ret_brn_misp */
	{ 0x0c4, 0x00, E(TAKEN_BRANCHES) },	     /* ex_ret_brn_tkn */
	{ 0x120, 0x01, E(CYCLES) },		     /* ls_not_halted_p0_cyc */
	{ 0x1a0, 0x01, E(FRONT_END_SLOTS) },	     /* de_no_dispatch_per_slot */
	{ 0x1a0, 0x1e, E(BACK_END_SLOTS) },
	{},
};

/* clang-format off */
#define ARCHITECTURAL \
	{ 0x2e, 0x41, BEYOND(PEER_CACHE) },	/* longest_lat_cache.miss */ \
	{ 0x2e, 0x4f, BEYOND(L2) },		/* longest_lat_cache.reference */ \
	{ 0x3c, 0x00, E(CYCLES) },		/* cpu_clk_unhalted.thread_p */ \
	{ 0x3c, 0x01, E(CYCLES) },		/* reference cycles */ \
	{ 0xc0, 0x00, E(INSTRUCTIONS) },	/* inst_retired.any_p */ \
	{ 0xc4, 0x00, E(BRANCHES) },		/* br_inst_retired.all_branches */ \
	{ 0xc5, 0x00, E(MISPREDICTS) }		/* br_misp_retired.all_branches */

#define BIG_CORE \
	{ 0x51, 0x01, BEYOND(L1), LOW_FOUR },	/* l1d.replacement */ \
	{ 0x9c, 0x01, E(FRONT_END_SLOTS) },	/* idq_uops_not_delivered.core */ \
	{ 0xc2, 0x02, E(OPS) },			/* uops_retired.slots */ \
	{ 0xc4, 0x20, E(TAKEN_BRANCHES) },	/* br_inst_retired.near_taken */ \
	{ 0xd0, 0x81, E(LOADS), LOW_FOUR },	/* mem_inst_retired */ \
	{ 0xd0, 0x82, E(STORES), LOW_FOUR }, \
	{ 0xd1, 0x08, LOADS_BEYOND(L1), LOW_FOUR }, /* mem_load_retired */ \
	{ 0xd1, 0x10, LOADS_BEYOND(L2), LOW_FOUR }, \
	{ 0xd1, 0x20, LOADS_BEYOND(PEER_CACHE), LOW_FOUR }, \
	{ 0xd3, 0x01, LOADS_FROM(DRAM), LOW_FOUR }, /* mem_load_l3_miss_retired */ \
	{ 0xd3, 0x02, LOADS_FROM(REMOTE_DRAM), LOW_FOUR }

/* Demand reads, and demand writes, with any response. */
#define OFFCORE(code, umask, counters, msr) \
	{ code, umask, LOADS_BEYOND(L2), counters, msr, 0x10001 }, \
	{ code, umask, STORES_BEYOND(L2), counters, msr, 0x10002 }
/* clang-format on */

static const struct event_code skylake_codes[] = {
	ARCHITECTURAL,
	BIG_CORE,
	OFFCORE(0xb7, 0x01, 0, 0x1a6),
	OFFCORE(0xbb, 0x01, 0, 0x1a7),
	{ 0x08, 0x0e, E(LOAD_WALKS) },	    /* dtlb_load_misses.walk_completed */
	{ 0x0d, 0x01, E(RECOVERY_CYCLES) }, /* int_misc.recovery_cycles */
	{ 0x0e, 0x01, E(OPS) },		    /* uops_issued.any */
	{ 0x49, 0x0e, E(STORE_WALKS) },	    /* dtlb_store_misses.walk_completed */
	{},
};

static const struct event_code golden_cove_codes[] = {
	ARCHITECTURAL,
	BIG_CORE,
	OFFCORE(0x2a, 0x01, LOW_FOUR, 0x1a6),
	OFFCORE(0x2b, 0x01, LOW_FOUR, 0x1a7),
	{ 0x12, 0x0e, E(LOAD_WALKS), LOW_FOUR },   /* dtlb_load_misses.walk_completed */
	{ 0x13, 0x0e, E(STORE_WALKS), LOW_FOUR },  /* dtlb_store_misses.walk_completed */
	{ 0xa4, 0x01, E(SLOTS) },		   /* topdown.slots_p */
	{ 0xa4, 0x02, E(BACK_END_SLOTS) },	   /* topdown.backend_bound_slots */
	{ 0xa4, 0x04, E(RECOVERY_SLOTS), BIT(0) }, /* topdown.bad_spec_slots */
	{ 0xae, 0x01, E(OPS) },			   /* uops_issued.any */
	{},
};

static const struct event_code gracemont_codes[] = {
	ARCHITECTURAL,
	OFFCORE(0xb7, 0x01, 0, 0x1a6),
	OFFCORE(0xb7, 0x02, 0, 0x1a7),
	{ 0x08, 0x0e, E(LOAD_WALKS) },	    /* dtlb_load_misses.walk_completed */
	{ 0x49, 0x0e, E(STORE_WALKS) },	    /* dtlb_store_misses.walk_completed */
	{ 0x71, 0x00, E(FRONT_END_SLOTS) }, /* topdown_fe_bound.all */
	{ 0x73, 0x00, E(RECOVERY_SLOTS) },  /* topdown_bad_speculation.all */
	{ 0x74, 0x00, E(BACK_END_SLOTS) },  /* topdown_be_bound.all */
	{ 0xc2, 0x00, E(OPS) },		    /* topdown_retiring.all */
	{ 0xd0, 0x81, E(LOADS) },	    /* mem_uops_retired */
	{ 0xd0, 0x82, E(STORES) },
	{},
};

#define ZEN_COUNTERS .vendor = &amd_vendor, .general_counters = 6, .codes = zen_codes

/* clang-format off */
#define OFFCORE_MSRS(valid) { 0x1a6, valid }, { 0x1a7, valid }, { 0x3f6, 0xffff }

#define GOLDEN_COVE \
	.vendor = &intel_vendor, .fixed_counters = 4, .codes = golden_cove_codes, \
	.extra_msrs = { OFFCORE_MSRS(0xfffffffffff), { 0x3f7, 0x7fff1f } }
#define GRACEMONT \
	.vendor = &intel_vendor, .fixed_counters = 3, .codes = gracemont_codes, \
	.extra_msrs = { OFFCORE_MSRS(0x3fffffffff) }
/* clang-format on */

static const struct profile gracemont = { GRACEMONT, .version = 5, .general_counters = 6,
					  .slots = 5 };
static const struct profile skymont = { GRACEMONT, .version = 6, .general_counters = 8,
					.slots = 8 };

static const struct profile profiles[] = {
	{
		.name = "zen2", /* Rome */
		.family = 0x17,
		.model = 0x31,
		ZEN_COUNTERS,
		.slots = 6,
		.ibs_caps = 0x3ff,
		.ibs_quirks = QUIRK_FETCH_COUNT_STICKS,
	},
	{
		.name = "zen3", /* Milan */
		.family = 0x19,
		.model = 0x01,
		.stepping = 1,
		ZEN_COUNTERS,
		.slots = 6,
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
		.slots = 6,
		.ibs_caps = 0xbff,
	},
	{
		.name = "zen5", /* Turin */
		.family = 0x1a,
		.model = 0x02,
		.stepping = 1,
		ZEN_COUNTERS,
		.version = 2,
		.slots = 8,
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
		.slots = 4,
		.codes = skylake_codes,
		.extra_msrs = {
			{ 0x1a6, 0x3fffff8fff }, /* offcore response 0 */
			{ 0x1a7, 0x3fffff8fff }, /* offcore response 1 */
			{ 0x3f6, 0xffff }, /* load latency */
			{ 0x3f7, 0x7fff17 }, /* front end */
		},
	},
	{
		.name = "sapphirerapids",
		.family = 6,
		.model = 0x8f,
		.stepping = 8,
		GOLDEN_COVE,
		.version = 5,
		.general_counters = 8,
		.slots = 6,
	},
	{
		.name = "alderlake",
		.family = 6,
		.model = 0x97,
		.stepping = 2,
		GOLDEN_COVE,
		.version = 5,
		.general_counters = 8,
		.slots = 6,
		.efficient = &gracemont,
	},
	{
		.name = "lunarlake", /* with Alder Lake's events */
		.family = 6,
		.model = 0xbd,
		.stepping = 1,
		GOLDEN_COVE,
		.version = 6,
		.general_counters = 10,
		.slots = 8,
		.efficient = &skymont,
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
