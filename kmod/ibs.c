// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Which settings this CPU can sample with, and who shares the hardware. */
#include <linux/bitfield.h>
#include <linux/log2.h>
#include <asm/perf_event.h>

#include "ibs.h"
#include "ibs_engine.h"
#include "ibs_registers.h"
#include "machine.h"
#include "placeholder.h"
#include "sample.h"

static struct ibs_unit op_unit = {
	.ctl = OP_CTL,
	.enable = OP_CTL_ENABLE,
	.valid = OP_CTL_VALID,
	.settings = CTL_PERIOD | OP_CTL_PERIOD_HIGH | OP_CTL_COUNT_OPS | OP_CTL_L3_MISS_ONLY,
	.longest_period = 0x7fffff0,
};

static struct ibs_unit fetch_unit = {
	.ctl = FETCH_CTL,
	.enable = FETCH_CTL_ENABLE,
	.valid = FETCH_CTL_VALID,
	.settings = CTL_PERIOD | FETCH_CTL_RANDOMISE | FETCH_CTL_L3_MISS_ONLY,
	.longest_period = 0xffff0,
};

static const char *missing;
static u32 caps;
/* While there are readers. */
static struct pmubench_sampling running;

const char *ibs_missing(void)
{
	return missing;
}

u32 ibs_capabilities(void)
{
	return caps;
}

int ibs_check(struct pmubench_sampling *sampling, struct fault *fault)
{
	bool op = sampling->unit == PMUBENCH_UNIT_OP;

	if ((!op && sampling->unit != PMUBENCH_UNIT_FETCH) ||
	    (sampling->flags & ~PMUBENCH_SAMPLING_ALL))
		return refuse(fault, -EINVAL, "an unknown sampling unit or flag");
	if (missing)
		return refuse(fault, -ENODEV, missing);

	sampling->period = sampling->period ?: PMUBENCH_DEFAULT_PERIOD;
	if (sampling->period < PMUBENCH_MIN_PERIOD ||
	    sampling->period > (op ? PMUBENCH_MAX_OP_PERIOD : PMUBENCH_MAX_FETCH_PERIOD))
		return refuse(fault, -ERANGE, "the period is out of range");
	if (!op && ((sampling->flags & PMUBENCH_COUNT_OPS) || sampling->min_latency))
		return refuse(fault, -EINVAL,
			      "fetch sampling can neither count ops nor filter by latency");
	if (sampling->min_latency % LATENCY_STEP || sampling->min_latency > LATENCY_MAX)
		return refuse(fault, -EINVAL,
			      "the minimum latency must be a multiple of 128, up to 2048");

	if ((sampling->flags & PMUBENCH_L3_MISS_ONLY) && !(caps & CAP_ZEN4))
		return refuse(fault, -EOPNOTSUPP, "the L3-miss filter needs Zen 4 or later");
	if (sampling->min_latency && !(caps & CAP_LATENCY_FILTER))
		return refuse(fault, -EOPNOTSUPP, "the latency filter needs Zen 5 or later");
	return 0;
}

static u64 control_bits(const struct pmubench_sampling *sampling)
{
	bool l3 = sampling->flags & PMUBENCH_L3_MISS_ONLY;
	u64 ctl = l3 ? OP_CTL_L3_MISS_ONLY : 0;

	if (sampling->unit == PMUBENCH_UNIT_FETCH)
		return FETCH_CTL_RANDOMISE | (l3 ? FETCH_CTL_L3_MISS_ONLY : 0);

	if (sampling->flags & PMUBENCH_COUNT_OPS)
		ctl |= OP_CTL_COUNT_OPS;
	/* Zen 5's latency filter works only together with the L3 one. */
	if (sampling->min_latency)
		ctl |= OP_CTL_LATENCY_ENABLE | OP_CTL_L3_MISS_ONLY |
		       FIELD_PREP(OP_CTL_LATENCY, sampling->min_latency / LATENCY_STEP - 1);
	return ctl;
}

static void stop_all(void)
{
	unsigned int cpu;

	for_each_cpu(cpu, &machine_cpus)
		ibs_engine_stop(cpu);
}

static int start_all(const struct pmubench_sampling *sampling, struct fault *fault)
{
	unsigned int cpu, jitter = rounddown_pow_of_two(sampling->period / 8);
	const struct ibs_program program = {
		.unit = sampling->unit == PMUBENCH_UNIT_OP ? op_unit : fetch_unit,
		.ctl = control_bits(sampling),
		.shortest_period = sampling->period - jitter / 2,
		.jitter_mask = jitter - 1,
		.min_latency = sampling->min_latency,
	};

	ibs_engine_program(&program);
	for_each_cpu(cpu, &machine_cpus) {
		int err = ibs_engine_start(cpu);

		if (err) {
			stop_all();
			if (err == -EBUSY)
				fault->text = "perf or another profiler is using IBS";
			return err;
		}
	}
	running = *sampling;
	return 0;
}

int ibs_add_reader(struct reader *reader, const struct pmubench_sampling *sampling,
		   struct fault *fault)
{
	unsigned int others = sample_reader_count();
	int err = 0;

	if (others && memcmp(sampling, &running, sizeof(running)))
		return refuse(fault, -EBUSY, "another reader is sampling with other settings");
	/* Each one lengthens the NMI handler. */
	if (others == PMUBENCH_MAX_SAMPLERS)
		return refuse(fault, -EBUSY, "16 readers are sampling already");

	/* Readers come first and go last, so that every sample is counted. */
	sample_add_reader(reader);
	if (!others)
		err = start_all(sampling, fault);
	if (err)
		sample_remove_reader(reader);
	return err;
}

void ibs_remove_reader(struct reader *reader)
{
	if (sample_reader_count() == 1)
		stop_all();
	sample_remove_reader(reader);
}

void ibs_cpu_up(unsigned int cpu)
{
	int err = sample_reader_count() ? ibs_engine_start(cpu) : 0;

	if (err)
		pr_warn("pmubench: cannot sample on CPU %u: %pe\n", cpu, ERR_PTR(err));
}

void ibs_cpu_down(unsigned int cpu)
{
	ibs_engine_stop(cpu);
}

/* Returns why IBS cannot be used, or NULL. */
static const char *probe(void)
{
	if (boot_cpu_data.x86_vendor != X86_VENDOR_AMD)
		return "IBS exists only on AMD's processors";
	if (!boot_cpu_has(X86_FEATURE_IBS))
		return boot_cpu_has(X86_FEATURE_HYPERVISOR) ? "this virtual machine has no IBS" :
							      "IBS is turned off in the BIOS";
	/* Not zero only if the kernel has also routed IBS's interrupt. */
	caps = get_ibs_caps();
	if (!caps)
		return "the kernel could not set up IBS's interrupt: see dmesg";
	if (boot_cpu_data.x86 < 0x17 || (caps & CAP_REQUIRED) != CAP_REQUIRED)
		return "this processor's IBS is older than Zen's";

	op_unit.perf_type = placeholder_pmu_type("ibs_op");
	fetch_unit.perf_type = placeholder_pmu_type("ibs_fetch");
	if (op_unit.perf_type < 0 || fetch_unit.perf_type < 0)
		return "perf's IBS driver, which must be kept off the hardware, is out of reach";
	return NULL;
}

int ibs_init(void)
{
	missing = probe();
	if (missing) {
		caps = 0;
		return 0;
	}

	if (caps & CAP_CTL2) {
		op_unit.ctl2 = OP_CTL2;
		fetch_unit.ctl2 = FETCH_CTL2;
	}
	fetch_unit.needs_enable_edge = boot_cpu_data.x86 == 0x17;
	return ibs_engine_init();
}

void ibs_exit(void)
{
	if (!missing)
		ibs_engine_exit();
}
