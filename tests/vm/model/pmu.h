/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The model's own types. Each CPU's thread alone writes its struct pmu. */
#ifndef PMU_PMU_H
#define PMU_PMU_H

#include "cpu.h"
#include "guest_abi.h"

#define BITS(high, low) MAKE_64BIT_MASK(low, (high) - (low) + 1)

enum mode {
	MODE_KERNEL,
	MODE_USER,
	MODES
};

/* Where an access found its line, nearest first. */
enum source {
	SOURCE_L1,
	SOURCE_L2,
	SOURCE_L3,
	SOURCE_PEER_CACHE, /* modified, in another core of this node */
	SOURCE_DRAM,
	SOURCE_REMOTE_CACHE,
	SOURCE_REMOTE_DRAM,
	SOURCE_IO,
	SOURCES,
};

/* What the model can count. A profile maps event codes to these. */
enum event {
	EVENT_CYCLES,
	EVENT_INSTRUCTIONS,
	EVENT_OPS,
	EVENT_BRANCHES,
	EVENT_TAKEN_BRANCHES,
	EVENT_MISPREDICTS,
	EVENT_LOADS,
	EVENT_STORES,
	EVENT_L2_TLB_HITS,
	EVENT_LOAD_WALKS,
	EVENT_STORE_WALKS,
	/* A cycle's slots go to an op, or are lost in one of three ways. */
	EVENT_RECOVERY_CYCLES,
	EVENT_SLOTS,
	EVENT_FRONT_END_SLOTS,
	EVENT_RECOVERY_SLOTS,
	EVENT_BACK_END_SLOTS,
	/* Plus an enum source: the loads, and the stores, that stalled and were served there. */
	EVENT_LOAD_FROM,
	EVENT_STORE_FROM = EVENT_LOAD_FROM + SOURCES,
	EVENTS = EVENT_STORE_FROM + SOURCES,
};

QEMU_BUILD_BUG_ON(EVENTS > 32);

enum tlb_result {
	TLB_L1_HIT,
	TLB_L2_HIT,
	TLB_WALK
};

struct access {
	uint64_t linear;
	uint64_t physical;
	uint16_t latency; /* cycles beyond an L1 hit */
	uint16_t tlb_latency;
	uint8_t size;	    /* 0: no access, and the rest is unset */
	uint8_t page_shift; /* 0: the translation is gone, and physical is unset */
	enum source source;
	enum tlb_result tlb;
};

/* A retired instruction, or one element of a repeated string instruction. */
struct op {
	uint64_t pc;
	uint64_t next_pc;
	unsigned int length;
	unsigned int cycles;
	enum insn_kind kind;
	bool taken;
	bool mispredicted;
	struct access load;
	struct access store;
};

/* Profiles */

struct pmu;

struct cpuid {
	uint32_t eax, ebx, ecx, edx;
};

/* A vendor's counter registers. Each function returns false for a register that it lacks. */
struct vendor {
	void (*reset)(struct pmu *pmu);
	bool (*cpuid)(const struct pmu *pmu, uint32_t leaf, struct cpuid *regs);
	bool (*read)(const struct pmu *pmu, uint32_t msr, uint64_t *value);
	bool (*write)(struct pmu *pmu, uint32_t msr, uint64_t value);
	bool interrupt_masks_lvt;
};

extern const struct vendor amd_vendor, intel_vendor;

/* A list of these ends with an entry that has no events. */
struct event_code {
	uint16_t code;
	uint8_t umask;
	uint32_t events;   /* BIT(enum event) */
	uint16_t counters; /* on any other it counts nothing; 0 for all */
	uint32_t msr;	   /* if not 0, the entry holds only while that register has @value */
	uint64_t value;
};

#define MAX_EXTRA_MSRS 4

/* A register that qualifies an event. */
struct extra_msr {
	uint32_t msr;
	uint64_t valid;
};

enum ibs_quirk {
	QUIRK_FETCH_COUNT_STICKS = BIT(0), /* it loads only as En goes from 0 to 1 */
	QUIRK_FETCH_ZERO_ADDRESS = BIT(1), /* erratum 1197 */
	QUIRK_FETCH_IC_MISS_JUNK = BIT(2), /* erratum 1238 */
	QUIRK_FETCH_16K_PAGES = BIT(3),	   /* erratum 1347 */
};

struct profile {
	const char *name;
	const struct vendor *vendor; /* NULL without a PMU */
	unsigned int family, model, stepping;
	unsigned int version; /* of Intel's architectural PMU; 2 for AMD's PerfMonV2 */
	unsigned int general_counters;
	unsigned int fixed_counters;
	unsigned int slots; /* in a cycle */
	const struct event_code *codes;
	struct extra_msr extra_msrs[MAX_EXTRA_MSRS];
	uint32_t ibs_caps;
	unsigned int ibs_quirks;
	const struct profile *efficient; /* a hybrid's other type of core */
};

const struct profile *profile_find(const char *name);

/* A profile after the knobs. */
struct config {
	const struct profile *profile;
	uint32_t width;
	uint32_t ibs_caps; /* 0 without IBS */
	uint32_t lost_nmi;
	uint32_t late_nmi;
	uint32_t frozen;
};

/* Counters */

/* Counters are numbered by their bit in the global control register. */
#define FIRST_FIXED 32
#define MAX_COUNTERS 48
/* Topdown metrics always read 0. Linux takes them for granted on a hybrid's performance cores. */
#define CONTROL_METRICS BIT_ULL(48)

struct counter {
	uint64_t value;
	uint64_t select;
	uint32_t events; /* BIT(enum event): it counts their sum */
	bool counts_in[MODES];
	bool interrupts;
};

struct counters {
	struct counter at[MAX_COUNTERS];
	uint64_t present; /* bits of the global control */
	uint64_t global_control;
	uint64_t global_status;
	uint64_t running[MODES];
	uint64_t fixed_control;
	uint64_t extra[MAX_EXTRA_MSRS];
};

void counters_select(struct pmu *pmu, unsigned int index, uint64_t select, uint32_t events);
void counters_refresh(struct pmu *pmu);
bool counters_set_global_control(struct pmu *pmu, uint64_t value);
void counters_advance(struct pmu *pmu);

/* IBS */

enum ibs_cap {
	IBS_CAP_FETCH = BIT(1),
	IBS_CAP_OP = BIT(2),
	IBS_CAP_CURRENT_COUNT = BIT(3),
	IBS_CAP_COUNT_OPS = BIT(4),
	IBS_CAP_BRANCH_TARGET = BIT(5),
	IBS_CAP_LONG_COUNT = BIT(6),
	IBS_CAP_RIP_INVALID = BIT(7),
	IBS_CAP_FETCH_EXTENDED = BIT(9),
	IBS_CAP_DATA4 = BIT(10),
	IBS_CAP_ZEN4 = BIT(11),
	IBS_CAP_LOAD_LATENCY = BIT(12),
	IBS_CAP_CTL2 = BIT(13),
	IBS_CAP_PAGE_SIZE = BIT(19),
};

#define IBS_CAPS_MODELLED (BITS(13, 0) | IBS_CAP_PAGE_SIZE)

/* In the order of their MSRs. */
enum ibs_register {
	IBS_FETCH_CTL,
	IBS_FETCH_LINEAR,
	IBS_FETCH_PHYSICAL,
	IBS_OP_CTL,
	IBS_OP_RIP,
	IBS_OP_DATA,
	IBS_OP_DATA2,
	IBS_OP_DATA3,
	IBS_OP_LINEAR,
	IBS_OP_PHYSICAL,
	IBS_CONTROL,
	IBS_BRANCH_TARGET,
	IBS_FETCH_EXTENDED,
	IBS_OP_DATA4,
	IBS_OP_CTL2,
	IBS_FETCH_CTL2,
	IBS_REGISTERS,
};

#define MSR_IBS_FIRST 0xc0011030

/* The fetch or the op half of IBS. */
struct ibs_unit {
	enum ibs_register ctl, ctl2;
	uint64_t enable, valid; /* bits of ctl */
	enum vm_total total;
	uint64_t (*read_ctl)(const struct pmu *pmu);
	bool (*write_ctl)(struct pmu *pmu, uint64_t value);
	/* Counts @op. Returns true if that made a sample, now in the registers. */
	bool (*count)(struct pmu *pmu, const struct op *op);
	/* Makes a sample of @op, whatever the count and the filters say. */
	void (*record)(struct pmu *pmu, const struct op *op);
};

extern const struct ibs_unit ibs_fetch_unit, ibs_op_unit;

enum {
	SAMPLER_FETCH,
	SAMPLER_OP,
	SAMPLERS
};

struct sampler {
	bool running;
	uint32_t count;
	uint32_t period;
	unsigned int ops_until_late_nmi;
	bool late_nmi_has_sample;
};

struct ibs {
	uint64_t regs[IBS_REGISTERS];
	struct sampler samplers[SAMPLERS];
	bool active; /* a sampler runs, or owes a late NMI */
	uint64_t fetched_block;
	uint64_t random;
};

void ibs_reset(struct pmu *pmu);
bool ibs_read(const struct pmu *pmu, uint32_t msr, uint64_t *value);
bool ibs_write(struct pmu *pmu, uint32_t msr, uint64_t value);
void ibs_retire(struct pmu *pmu, const struct op *op);
uint64_t ibs_random(struct pmu *pmu, unsigned int bits);

/* Interrupts */

#define EXTENDED_LVTS 4
#define IBS_LVT 0

void apic_reset_extended(struct pmu *pmu);
void apic_raise_overflow(struct pmu *pmu);
void apic_raise_ibs(struct pmu *pmu);

/* Caches and branch prediction */

struct caches;
struct predictor;

struct caches *memory_new_caches(CPUState *cpu);
unsigned int memory_access(struct pmu *pmu, struct access *access, MMUAccessType type);

static inline bool missed_l3(const struct access *access)
{
	return access->source > SOURCE_PEER_CACHE;
}

struct predictor *branch_new_predictor(void);
bool branch_mispredicted(struct predictor *predictor, const struct op *op);

/* One CPU */

struct pmu {
	CPUX86State *env;
	const struct config *config;
	const struct profile *core; /* the configuration's profile, or its efficient type */

	/* The first log entry not yet replayed, and the state in which its block ran. */
	struct pmu_log_entry *next;
	uint64_t pc;
	enum mode mode;
	int mmu_index;

	struct op op;		 /* being replayed */
	uint32_t events[EVENTS]; /* replayed, and not yet added to the counters */
	uint64_t totals[VM_TOTALS];
	struct caches *caches;
	struct predictor *predictor;
	struct ibs ibs;
	struct counters counters;
	uint32_t extended_lvt[EXTENDED_LVTS];
};

/* Other CPUs read the totals. */
static inline void total_add(struct pmu *pmu, enum vm_total total, uint64_t amount)
{
	qatomic_set(&pmu->totals[total], pmu->totals[total] + amount);
}

/* Retires all instructions before the one that is executing. */
void retire_earlier(struct pmu *pmu);

bool host_request(struct pmu *pmu, uint32_t leaf, struct cpuid *regs);

#endif
