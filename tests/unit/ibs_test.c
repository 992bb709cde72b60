// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The register values are those of real samples, as their sources published them. */
#include "perfdata/ibs.h"
#include "unit.h"

#define ZEN3_CAPS 0x3ff
#define ZEN4_CAPS 0xbff

static const struct cpu_model rome = { .vendor = VENDOR_AMD, .family = 0x17, .model = 0x31 };
static const struct cpu_model milan = { .vendor = VENDOR_AMD, .family = 0x19, .model = 0x01 };
static const struct cpu_model genoa = { .vendor = VENDOR_AMD, .family = 0x19, .model = 0x11 };
static const struct cpu_model turin = { .vendor = VENDOR_AMD, .family = 0x1a, .model = 0x02 };

static struct ibs_sample sample;
static union perf_mem_data_src source;

static bool op(const struct cpu_model *cpu, uint32_t caps, struct ibs_op_registers registers)
{
	struct ibs_decoder decoder = ibs_decoder(cpu, caps);
	bool valid = ibs_decode_op(&decoder, &registers, &sample);

	source.val = sample.data_source;
	return valid;
}

static bool fetch(const struct cpu_model *cpu, uint32_t caps, struct ibs_fetch_registers registers)
{
	struct ibs_decoder decoder = ibs_decoder(cpu, caps);
	bool valid = ibs_decode_fetch(&decoder, &registers, &sample);

	source.val = sample.data_source;
	return valid;
}

#define OP(cpu, caps, ...) op(&(cpu), caps, (struct ibs_op_registers){ __VA_ARGS__ })
#define FETCH(cpu, caps, ...) fetch(&(cpu), caps, (struct ibs_fetch_registers){ __VA_ARGS__ })

/* Kim Phillips, Linux kernel mailing list, 2021-08-17 */
START_TEST(a_store_that_hit_l1_ignores_its_data_source)
{
	ck_assert(OP(milan, ZEN3_CAPS, 0x9e009e8968, 0x56016b2ea73d, 0xb0002, 2, 0xc60002,
		     0x7f133c319ce0, 0x270485ce0, 0));
	ck_assert(source.mem_op == PERF_MEM_OP_STORE && source.mem_lvl_num == PERF_MEM_LVLNUM_L1);
	ck_assert_uint_eq(sample.width, 4);
	ck_assert_uint_eq(sample.period, 10000000);
	ck_assert_uint_eq(sample.ip, 0x56016b2ea73d);
}

/* Ravi Bangoria, the same list, 2022-06-01 */
START_TEST(source_2_depends_on_the_generation)
{
	struct ibs_op_registers load = { 0x4500070008, .data = 0x710002, 2, 0x681d1700a1 };

	ck_assert(op(&genoa, ZEN4_CAPS, load));
	ck_assert(source.mem_lvl == (PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_HIT));
	ck_assert(source.mem_hops == PERF_MEM_HOPS_0 && source.mem_snoop == PERF_MEM_SNOOP_HITM);
	ck_assert(sample.width == 8 && sample.latency == 104);
	op(&rome, ZEN3_CAPS, load);
	ck_assert(source.mem_lvl & PERF_MEM_LVL_L3 && !source.mem_remote);
	/* Erratum 1293: it joined another miss, so on Milan the source means nothing. */
	op(&milan, ZEN3_CAPS, load);
	ck_assert(source.mem_lvl_num == PERF_MEM_LVLNUM_LFB);
}

/* Linux 6.12, perf-amd-ibs.txt */
START_TEST(a_store_has_addresses_but_no_source_or_latency)
{
	ck_assert(OP(genoa, ZEN4_CAPS, 0x2c30006186a, 0xffffffff8204aea7, 0x10002550001, 0x13,
		     0x31960092, 0xff110008a5398920, 0x8a5398920, 0));
	ck_assert(source.mem_op == PERF_MEM_OP_STORE && source.mem_lvl == PERF_MEM_LVL_NA);
	ck_assert(!source.mem_remote && !sample.latency);
	ck_assert(sample.address == 0xff110008a5398920 && sample.physical == 0x8a5398920);
}

/* github.com/chenweigao/blogv2 */
START_TEST(bit_5_is_no_part_of_the_source)
{
	ck_assert(OP(genoa, ZEN4_CAPS, 0x5410007f424, 0xffffffff81143526, 0x4f70200, 0x23,
		     0x1dc14d700a1, 0xffff899f7c3b5784, 0x11f7c3b5784, 0));
	ck_assert(source.mem_lvl == (PERF_MEM_LVL_LOC_RAM | PERF_MEM_LVL_HIT));
	ck_assert(sample.latency == 476 && sample.physical == 0x11f7c3b5784);
}

/* github.com/patinnc/60secs */
START_TEST(stale_addresses_are_no_access)
{
	ck_assert(OP(rome, ZEN3_CAPS, 0x5300067248, 0x7fffecd43aef, 0x10000070002, 0x22, 0,
		     0x7fffeccb7e10, 1, 0));
	ck_assert(source.mem_op == PERF_MEM_OP_NA && !sample.address && !sample.physical);
}

/* github.com/AMDESE/amd-perf-tools, and a running and a stuck Zen 3 from the mailing list */
START_TEST(only_the_valid_bit_makes_a_sample)
{
	ck_assert(!OP(rome, ZEN3_CAPS, .ctl = 0x1904c00021dec, .data3 = 0xc40002));
	ck_assert(!OP(milan, ZEN3_CAPS, .ctl = 0x10ca50002186a));
	ck_assert(OP(milan, ZEN3_CAPS, .ctl = 0xc80006186a));
	ck_assert_uint_eq(sample.period, 100000);
}

START_TEST(validity_bits_are_obeyed)
{
	OP(genoa, ZEN4_CAPS, .rip = 0x1000, .data = BIT(38), .data3 = 1, .linear = 8,
	   .physical = 8);
	ck_assert(!sample.ip && !sample.address && !sample.physical);
	OP(genoa, ZEN4_CAPS, .data3 = BIT(17) | 1);
	ck_assert(source.mem_dtlb == (PERF_MEM_TLB_L1 | PERF_MEM_TLB_HIT));
	OP(turin, ZEN4_CAPS | IBS_CAP_PAGE_SIZE, .data3 = BIT(17) | 1);
	ck_assert(source.mem_dtlb == PERF_MEM_TLB_NA);
}

START_TEST(fetches)
{
	ck_assert(FETCH(rome, ZEN3_CAPS, 0x02170007ffffffff, 0x56016b2ead40, 0x115cedfd40, 0));
	ck_assert(sample.latency == 7 && sample.physical == 0x115cedfd40);
	ck_assert(source.mem_lvl_num == PERF_MEM_LVLNUM_L1);
	ck_assert(FETCH(genoa, ZEN4_CAPS, .ctl = 0x3c1f00c700080008));
	ck_assert(sample.latency == 199 && source.mem_lvl == (PERF_MEM_LVL_L3 | PERF_MEM_LVL_MISS));
	ck_assert(FETCH(rome, ZEN3_CAPS, 0x000700be088e088e, 0xdee91a, 0x40806e191a, 0));
	ck_assert(sample.ip == 0xdee91a && !sample.physical);
	/* Erratum 1197 */
	ck_assert(!FETCH(milan, ZEN3_CAPS, .ctl = 0x02170007ffffffff));
}

void unit_tests(TCase *tests)
{
	tcase_add_test(tests, a_store_that_hit_l1_ignores_its_data_source);
	tcase_add_test(tests, source_2_depends_on_the_generation);
	tcase_add_test(tests, a_store_has_addresses_but_no_source_or_latency);
	tcase_add_test(tests, bit_5_is_no_part_of_the_source);
	tcase_add_test(tests, stale_addresses_are_no_access);
	tcase_add_test(tests, only_the_valid_bit_makes_a_sample);
	tcase_add_test(tests, validity_bits_are_obeyed);
	tcase_add_test(tests, fetches);
}
