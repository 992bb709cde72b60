// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Caches, TLBs and NUMA: where an access finds its line, and how long that takes.
 *
 * Nothing here holds data, so CPUs share the L3 and the directory without locks: a race can
 * only turn a hit into a miss or the reverse.
 */
#include "qemu/osdep.h"
#include "qemu/units.h"
#include "pmu.h"
#include "exec/cpu_ldst.h"
#include "exec/exec-all.h"
#include "hw/i386/x86.h"
#include "sysemu/numa.h"

#define LINE_BYTES 64
#define WAYS 8

#define L1_LINES (32 * KiB / LINE_BYTES)
#define L2_LINES (256 * KiB / LINE_BYTES)
#define L3_LINES (2 * MiB / LINE_BYTES)
#define L1_TLB_ENTRIES 64
#define L2_TLB_ENTRIES 1024
#define DIRECTORY_LINES (8 * GiB / LINE_BYTES)

static const uint16_t latencies[SOURCES] = {
	[SOURCE_L2] = 12,
	[SOURCE_L3] = 40,
	[SOURCE_PEER_CACHE] = 80,
	[SOURCE_DRAM] = 200,
	[SOURCE_REMOTE_CACHE] = 280,
	[SOURCE_REMOTE_DRAM] = 350,
	[SOURCE_IO] = 600,
};

static const uint16_t tlb_latencies[] = { [TLB_L2_HIT] = 7, [TLB_WALK] = 30 };

/* Most recently used first. */
struct set {
	uint64_t tags[WAYS];
};

struct caches {
	struct set l1d[L1_LINES / WAYS];
	struct set l1i[L1_LINES / WAYS];
	struct set l2[L2_LINES / WAYS];
	struct set l1_dtlb[L1_TLB_ENTRIES / WAYS];
	struct set l1_itlb[L1_TLB_ENTRIES / WAYS];
	struct set l2_tlb[L2_TLB_ENTRIES / WAYS];
	unsigned int node;
	uint8_t id; /* the CPU's index plus one */
};

/*
 * Coherence. A line's version is part of its tag, so a CPU invalidates all other copies by
 * raising the version when it starts to write.
 */
struct line_state {
	uint8_t version;
	uint8_t writer; /* the id of the caches that hold it modified, or 0 */
};

static struct line_state directory[DIRECTORY_LINES];
static struct set l3[MAX_NODES][L3_LINES / WAYS];
static const struct caches *caches_by_id[UINT8_MAX + 1];

#define SET_OF(cache, number) (&(cache)[(number) % ARRAY_SIZE(cache)])

struct caches *memory_new_caches(CPUState *cpu)
{
	struct caches *caches = g_new0(struct caches, 1);

	assert(cpu->cpu_index < UINT8_MAX);
	caches->id = cpu->cpu_index + 1;
	caches->node = MAX(X86_CPU(cpu)->node_id, 0);
	caches_by_id[caches->id] = caches;
	return caches;
}

static bool holds(const struct set *set, uint64_t tag)
{
	for (unsigned int way = 0; way < WAYS; way++)
		if (qatomic_read(&set->tags[way]) == tag)
			return true;
	return false;
}

/* Makes @tag the set's most recent, and returns whether it was there. */
static inline bool touch(struct set *set, uint64_t tag)
{
	uint64_t moving = tag;

	if (likely(qatomic_read(&set->tags[0]) == tag))
		return true;
	for (unsigned int way = 0; way < WAYS; way++) {
		uint64_t displaced = qatomic_read(&set->tags[way]);

		qatomic_set(&set->tags[way], moving);
		if (displaced == tag)
			return true;
		moving = displaced;
	}
	return false;
}

/* QEMU lays the nodes out in order, around the hole below 4 GiB. */
static unsigned int node_of(uint64_t physical)
{
	const NumaState *numa = current_machine->numa_state;
	unsigned int node;

	if (physical >= 4 * GiB)
		physical -= 4 * GiB - X86_MACHINE(current_machine)->below_4g_mem_size;
	for (node = 0; node + 1 < numa->num_nodes && physical >= numa->nodes[node].node_mem; node++)
		physical -= numa->nodes[node].node_mem;
	return node;
}

static uint64_t line_tag(uint64_t line, uint8_t version)
{
	return line << 8 | version;
}

static enum source find_beyond_l1(struct caches *caches, uint64_t line, uint64_t tag,
				  const struct caches *writer)
{
	bool in_l3;

	if (touch(SET_OF(caches->l2, line), tag))
		return SOURCE_L2;
	in_l3 = touch(SET_OF(l3[caches->node], line), tag);
	if (writer && writer != caches && holds(SET_OF(writer->l2, line), tag))
		return writer->node == caches->node ? SOURCE_PEER_CACHE : SOURCE_REMOTE_CACHE;
	if (in_l3)
		return SOURCE_L3;
	return node_of(line * LINE_BYTES) == caches->node ? SOURCE_DRAM : SOURCE_REMOTE_DRAM;
}

static void take_for_writing(struct caches *caches, uint64_t line, struct line_state *state)
{
	uint8_t version = qatomic_read(&state->version) + 1;
	uint64_t tag = line_tag(line, version);
	uint64_t old_tag = line_tag(line, version - 1);
	struct set *sets[] = { SET_OF(caches->l1d, line), SET_OF(caches->l2, line),
			       SET_OF(l3[caches->node], line) };

	qatomic_set(&state->version, version);
	qatomic_set(&state->writer, caches->id);
	for (unsigned int i = 0; i < ARRAY_SIZE(sets); i++) {
		touch(sets[i], old_tag);
		qatomic_set(&sets[i]->tags[0], tag);
	}
}

static enum source find_line(struct caches *caches, uint64_t line, MMUAccessType type)
{
	struct line_state *state = &directory[line % DIRECTORY_LINES];
	uint64_t tag = line_tag(line, qatomic_read(&state->version));
	uint8_t writer = qatomic_read(&state->writer);
	enum source source = SOURCE_L1;

	if (!touch(type == MMU_INST_FETCH ? SET_OF(caches->l1i, line) : SET_OF(caches->l1d, line),
		   tag))
		source = find_beyond_l1(caches, line, tag, caches_by_id[writer]);

	if (writer == caches->id)
		return source;
	if (type == MMU_DATA_STORE)
		take_for_writing(caches, line, state);
	else if (writer)
		qatomic_set(&state->writer, 0);
	return source;
}

/* Tagging an entry with its frame stands in for flushes: a changed mapping misses. */
static enum tlb_result find_page(struct caches *caches, const struct access *access,
				 MMUAccessType type)
{
	uint64_t page = access->linear >> access->page_shift;
	uint64_t tag = page ^ rol64(access->physical >> access->page_shift, 40);

	if (touch(type == MMU_INST_FETCH ? SET_OF(caches->l1_itlb, page) :
					   SET_OF(caches->l1_dtlb, page),
		  tag))
		return TLB_L1_HIT;
	return touch(SET_OF(caches->l2_tlb, page), tag) ? TLB_L2_HIT : TLB_WALK;
}

/* Returns NULL if the block itself removed the mapping, before its log was replayed. */
static const CPUTLBEntryFull *translate(struct pmu *pmu, uint64_t linear, bool *is_io)
{
	CPUX86State *env = pmu->env;
	int mmu = pmu->mmu_index;
	CPUTLBEntryFull *mapping;
	void *host;

	/* The access has just run, so this is the rule: QEMU's TLB maps the page to plain RAM. */
	*is_io = false;
	if (likely(tlb_entry(env, mmu, linear)->addr_read == (linear & TARGET_PAGE_MASK)))
		return &env_tlb(env)->d[mmu].fulltlb[tlb_index(env, mmu, linear)];

	/* Probing as a load never dirties a page, and whatever x86 can access it can load. */
	*is_io = probe_access_full(env, linear, MMU_DATA_LOAD, mmu, true, &host, &mapping, 0) &
		 TLB_MMIO;
	return mapping;
}

/* Completes an access that has only its linear address and size. Returns its stall, in cycles. */
unsigned int memory_access(struct pmu *pmu, struct access *access, MMUAccessType type)
{
	bool is_io;
	const CPUTLBEntryFull *mapping = translate(pmu, access->linear, &is_io);

	if (unlikely(!mapping)) {
		*access = (struct access){ .linear = access->linear, .size = access->size };
		return 0;
	}
	access->physical = mapping->phys_addr | (access->linear & ~TARGET_PAGE_MASK);
	access->page_shift = mapping->lg_page_size;
	access->tlb = find_page(pmu->caches, access, type);
	access->tlb_latency = tlb_latencies[access->tlb];
	access->source =
		is_io ? SOURCE_IO : find_line(pmu->caches, access->physical / LINE_BYTES, type);
	access->latency = latencies[access->source];
	return access->latency + access->tlb_latency;
}
