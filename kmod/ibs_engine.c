// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Perf has no reservation for IBS, only a busy bit for each CPU. A placeholder event holds that
 * bit, and is then parked: stopped behind the scheduler's back, so that perf's own NMI handler
 * lets our samples be. Perf restarts it whenever it reschedules the CPU's pinned events; the tick
 * parks it again.
 */
#include <linux/bitfield.h>
#include <linux/delay.h>
#include <linux/random.h>
#include <asm/nmi.h>

#include "compat.h"
#include "ibs_engine.h"
#include "ibs_registers.h"
#include "placeholder.h"
#include "pmubench_uapi.h"
#include "sample.h"

#define TICK_NS			(20 * NSEC_PER_MSEC)
#define SAMPLES_PER_TICK	(PMUBENCH_MAX_SAMPLES_PER_SECOND / (NSEC_PER_SEC / TICK_NS))
/* An NMI that is on its way arrives well within this. */
#define NMI_FLIGHT_US		20
/* Generous, since a hypervisor or the firmware can stop the CPU in between. */
#define LATE_NMI_NS		NSEC_PER_SEC

/*
 * The NMI handler can interrupt everything else here, so the others first take the state from
 * RUNNING to PAUSED. The handler still takes a sample then, but does not arm the hardware again.
 */
enum state { STATE_OFF, STATE_PAUSED, STATE_RUNNING };

struct engine {
	enum state state;
	u32 random;
	u64 armed;		/* the control, as last written */
	unsigned long samples;	/* taken by the handler */
	unsigned long allowed;	/* the value of samples at which to pause until the next tick */
	u64 late_nmi_until;	/* one NMI without a sample is ours until then */
	struct perf_event *placeholder;
	struct hrtimer tick;
	u64 saved_ctl, saved_ctl2;
};

static DEFINE_PER_CPU(struct engine, engines);
static struct ibs_program program __read_mostly;

static void halt_hardware(void)
{
	if (program.unit.ctl2)
		native_wrmsrq(program.unit.ctl2, CTL2_DISABLE);
	native_wrmsrq(program.unit.ctl, 0);
}

static u32 next_period(struct engine *engine)
{
	u32 x = engine->random;

	/* Marsaglia's xorshift: the kernel's generators are not for NMIs. */
	x ^= x << 13;
	x ^= x >> 17;
	x ^= x << 5;
	engine->random = x;
	return program.shortest_period + (x & program.jitter_mask);
}

static __always_inline void arm(struct engine *engine)
{
	u32 period = next_period(engine), limit = round_up(period, 16);
	u64 ctl = program.ctl | (limit >> 4 & CTL_PERIOD);

	/* The limit is a multiple of 16; a head start makes up the rest. Fetch does that itself. */
	if (program.unit.ctl == OP_CTL)
		ctl |= (limit & OP_CTL_PERIOD_HIGH) | FIELD_PREP(OP_CTL_CURRENT, limit - period);
	WRITE_ONCE(engine->armed, ctl);

	if (unlikely(program.unit.ctl2))
		native_wrmsrq(program.unit.ctl2, CTL2_DISABLE);
	if (unlikely(program.unit.needs_enable_edge))
		native_wrmsrq(program.unit.ctl, ctl);
	native_wrmsrq(program.unit.ctl, ctl | program.unit.enable);
	if (unlikely(program.unit.ctl2))
		native_wrmsrq(program.unit.ctl2, 0);
}

/* An NMI that no handler claims is reported as unknown, and can be set to panic. */
static int claim_late_nmi(struct engine *engine)
{
	u64 until = engine->late_nmi_until;

	engine->late_nmi_until = 0;
	return until && ktime_get_mono_fast_ns() < until;
}

static int handle_nmi(unsigned int type, struct pt_regs *regs)
{
	struct engine *engine = this_cpu_ptr(&engines);
	u64 ctl;

	if (engine->state == STATE_OFF)
		return claim_late_nmi(engine);
	ctl = __rdmsr(program.unit.ctl);
	if (!(ctl & program.unit.valid))
		return claim_late_nmi(engine);

	/* Other settings than ours: perf has restarted the placeholder. */
	if (unlikely((ctl ^ engine->armed) & program.unit.settings))
		sample_count(SAMPLE_FILTERED);
	else if (program.unit.ctl == OP_CTL)
		sample_take_op(ctl, program.min_latency);
	else
		sample_take_fetch(ctl);

	if (++engine->samples == engine->allowed && engine->state == STATE_RUNNING) {
		engine->state = STATE_PAUSED;
		sample_count(SAMPLE_THROTTLE);
	}
	if (likely(engine->state == STATE_RUNNING))
		arm(engine);
	else
		halt_hardware();
	return NMI_HANDLED;
}

/* Perf's handler got to a sample first, while the placeholder was not parked. */
static void placeholder_overflow(struct perf_event *event, struct perf_sample_data *data,
				 struct pt_regs *regs)
{
	sample_count(SAMPLE_FILTERED);
}

static bool is_parked(const struct engine *engine)
{
	return engine->placeholder->hw.state & PERF_HES_STOPPED;
}

/* Stops the hardware, whoever armed it, and accounts for a sample that it still holds. */
static void pause_engine(struct engine *engine)
{
	unsigned long samples;
	u64 ctl;

	WRITE_ONCE(engine->state, STATE_PAUSED);
	WRITE_ONCE(engine->late_nmi_until, ktime_get_mono_fast_ns() + LATE_NMI_NS);
	samples = READ_ONCE(engine->samples);
	barrier();
	ctl = __rdmsr(program.unit.ctl);
	halt_hardware();
	if ((ctl & program.unit.valid) && READ_ONCE(engine->samples) == samples)
		sample_count(SAMPLE_LOST);

	if (!is_parked(engine))
		engine->placeholder->pmu->stop(engine->placeholder, PERF_EF_UPDATE);
}

static void resume_engine(struct engine *engine)
{
	WRITE_ONCE(engine->state, STATE_RUNNING);
	arm(engine);
}

/* Some Zen 3 parts set the valid bit and never send the NMI; sampling would end there. */
static bool is_stalled(const struct engine *engine)
{
	unsigned long samples = READ_ONCE(engine->samples);
	u64 ctl;

	barrier();
	ctl = __rdmsr(program.unit.ctl);
	if ((ctl & (program.unit.enable | program.unit.valid)) == program.unit.enable)
		return false;
	udelay(NMI_FLIGHT_US);
	return READ_ONCE(engine->samples) == samples;
}

static void refill_allowance(struct engine *engine)
{
	WRITE_ONCE(engine->allowed, READ_ONCE(engine->samples) + SAMPLES_PER_TICK);
}

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct engine *engine = container_of(timer, struct engine, tick);

	refill_allowance(engine);
	if (!is_parked(engine) ||
	    (READ_ONCE(engine->state) == STATE_RUNNING && is_stalled(engine))) {
		pause_engine(engine);
		sample_count(SAMPLE_RESTART);
	}
	if (READ_ONCE(engine->state) == STATE_PAUSED)
		resume_engine(engine);

	sample_flush();
	hrtimer_forward_now(timer, TICK_NS);
	return HRTIMER_RESTART;
}

static void save_here(void *unused)
{
	struct engine *engine = this_cpu_ptr(&engines);

	engine->saved_ctl = __rdmsr(program.unit.ctl);
	engine->saved_ctl2 = program.unit.ctl2 ? __rdmsr(program.unit.ctl2) : 0;
}

static void start_here(void *unused)
{
	struct engine *engine = this_cpu_ptr(&engines);

	refill_allowance(engine);
	pause_engine(engine);
	resume_engine(engine);
	hrtimer_start(&engine->tick, TICK_NS, HRTIMER_MODE_REL_PINNED_HARD);
}

static void stop_here(void *unused)
{
	struct engine *engine = this_cpu_ptr(&engines);

	pause_engine(engine);
	/* An op that was tagged before the halt may yet complete. */
	udelay(NMI_FLIGHT_US);
	WRITE_ONCE(engine->state, STATE_OFF);
	native_wrmsrq(program.unit.ctl,
		      engine->saved_ctl & ~(program.unit.enable | program.unit.valid));
	if (program.unit.ctl2)
		native_wrmsrq(program.unit.ctl2, engine->saved_ctl2);
}

void ibs_engine_program(const struct ibs_program *new_program)
{
	program = *new_program;
}

int ibs_engine_start(unsigned int cpu)
{
	struct engine *engine = per_cpu_ptr(&engines, cpu);
	/* As long a period as can be, so that it is parked before it takes a sample. */
	struct perf_event_attr attr = {
		.type = program.unit.perf_type,
		.sample_period = program.unit.longest_period,
	};
	struct perf_event *event;

	/* The placeholder would push a running perf event aside without a word to its owner. */
	smp_call_function_single(cpu, save_here, NULL, true);
	if ((engine->saved_ctl & program.unit.enable) && !(engine->saved_ctl2 & CTL2_DISABLE))
		return -EBUSY;

	event = placeholder_create(&attr, cpu, placeholder_overflow);
	if (IS_ERR(event))
		return PTR_ERR(event) == -EEXIST ? -EBUSY : PTR_ERR(event);
	engine->placeholder = event;
	engine->random = get_random_u32() | 1;
	smp_call_function_single(cpu, start_here, NULL, true);
	return 0;
}

void ibs_engine_stop(unsigned int cpu)
{
	struct engine *engine = per_cpu_ptr(&engines, cpu);

	if (!engine->placeholder)
		return;
	hrtimer_cancel(&engine->tick);
	smp_call_function_single(cpu, stop_here, NULL, true);
	perf_event_release_kernel(engine->placeholder);
	engine->placeholder = NULL;
}

int ibs_engine_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		hrtimer_setup(&per_cpu(engines, cpu).tick, tick, CLOCK_MONOTONIC,
			      HRTIMER_MODE_REL_PINNED_HARD);
	/* Ahead of perf's handler, which takes any sample while the placeholder is not parked. */
	return register_nmi_handler(NMI_LOCAL, handle_nmi, NMI_FLAG_FIRST, KBUILD_MODNAME);
}

void ibs_engine_exit(void)
{
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}
