// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What Intel's and AMD's counters have in common: the low half of a select, and counting. */
#include "qemu/osdep.h"
#include "pmu.h"

#define SELECT_USR BIT(16)
#define SELECT_OS BIT(17)
#define SELECT_EDGE BIT(18)
#define SELECT_INT BIT(20)
#define SELECT_EN BIT(22)
#define SELECT_INV BIT(23)
#define SELECT_CMASK BITS(31, 24)

void counters_refresh(struct pmu *pmu)
{
	struct counters *counters = &pmu->counters;

	for (enum mode mode = 0; mode < MODES; mode++) {
		uint64_t enabled = 0;

		for (unsigned int i = 0; i < MAX_COUNTERS; i++)
			if (counters->at[i].counts_in[mode])
				enabled |= BIT_ULL(i);
		counters->running[mode] =
			pmu->config->frozen ? 0 : enabled & counters->global_control;
	}
}

void counters_select(struct pmu *pmu, unsigned int index, uint64_t select, uint32_t events)
{
	struct counter *counter = &pmu->counters.at[index];

	counter->select = select;
	/* These look at single cycles, which the model lacks; no count is better than a wrong one.
	 */
	counter->events = select & (SELECT_EDGE | SELECT_INV | SELECT_CMASK) ? 0 : events;
	counter->counts_in[MODE_KERNEL] = (select & SELECT_EN) && (select & SELECT_OS);
	counter->counts_in[MODE_USER] = (select & SELECT_EN) && (select & SELECT_USR);
	counter->interrupts = select & SELECT_INT;
	counters_refresh(pmu);
}

bool counters_set_global_control(struct pmu *pmu, uint64_t value)
{
	if (value & ~pmu->counters.present)
		return false;
	pmu->counters.global_control = value;
	counters_refresh(pmu);
	return true;
}

static void overflow(struct pmu *pmu, unsigned int index)
{
	struct counter *counter = &pmu->counters.at[index];

	counter->value = extract64(counter->value, 0, pmu->config->width);
	pmu->counters.global_status |= BIT_ULL(index);
	if (counter->interrupts)
		apic_raise_overflow(pmu);
}

void counters_advance(struct pmu *pmu)
{
	for (uint64_t left = pmu->counters.running[pmu->mode]; left; left &= left - 1) {
		unsigned int index = ctz64(left);
		struct counter *counter = &pmu->counters.at[index];

		for (uint32_t events = counter->events; events; events &= events - 1)
			counter->value += pmu->events[ctz32(events)];
		if (unlikely(counter->value >> pmu->config->width))
			overflow(pmu, index);
	}
}
