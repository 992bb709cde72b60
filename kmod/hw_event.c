// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Which events this CPU's registers can hold, alone and together. */
#include <linux/bitops.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include "hw.h"
#include "hw_layout.h"

const u32 hw_extra_msrs[HW_EXTRAS] = {
	PMUBENCH_MSR_OFFCORE_0,
	PMUBENCH_MSR_OFFCORE_1,
	PMUBENCH_MSR_FRONT_END,
};

int hw_extra_index(u32 msr)
{
	int i;

	for (i = 0; i < HW_EXTRAS; i++)
		if (hw_extra_msrs[i] == msr)
			return i;
	return -1;
}

static int check_encoding(struct pmubench_encoding *encoding, unsigned int counter,
			  struct fault *fault)
{
	if (encoding->flags & ~PMUBENCH_ENCODING_ALL)
		return refuse(fault, -EINVAL, "the encoding has an unknown flag");
	if (encoding->flags & PMUBENCH_ABSENT) {
		*encoding = (struct pmubench_encoding){ .flags = PMUBENCH_ABSENT };
		return 0;
	}
	if (encoding->config & ~(hw_is_fixed(counter) ? 0 : hw_layout.config_mask))
		return refuse(fault, -EINVAL, "the encoding has bits that this counter lacks");
	if ((encoding->flags & PMUBENCH_PAIRED) &&
	    (!hw_layout.amd || counter % 2 || !test_bit(counter + 1, &hw.counters)))
		return refuse(fault, -EINVAL, "a pair starts on an even counter of an AMD CPU");
	if (!encoding->extra_msr)
		encoding->extra_value = 0;
	else if (hw_layout.amd || hw_is_fixed(counter) || hw_extra_index(encoding->extra_msr) < 0)
		return refuse(fault, -EINVAL, "the module does not set that extra register");
	return 0;
}

static int check_event(struct pmubench_event *event, struct fault *fault)
{
	unsigned int type, types = hw_layout.hybrid ? PMUBENCH_CORE_TYPES : 1;
	u32 absent = PMUBENCH_ABSENT;

	if (event->counter >= HW_COUNTER_IDS || !test_bit(event->counter, &hw.counters))
		return refuse(fault, -EINVAL, "this CPU has no such counter");
	if (!event->modes || (event->modes & ~PMUBENCH_MODE_ALL))
		return refuse(fault, -EINVAL, "the modes must be user, kernel or both");

	for (type = 0; type < types; type++) {
		int err = check_encoding(&event->encodings[type], event->counter, fault);

		if (err)
			return err;
		absent &= event->encodings[type].flags;
	}
	for (; type < PMUBENCH_CORE_TYPES; type++)
		event->encodings[type] = (struct pmubench_encoding){};
	return absent ? refuse(fault, -EINVAL, "no core of this CPU counts it") : 0;
}

int hw_check_events(struct pmubench_event *events, unsigned int count, struct fault *fault)
{
	unsigned int i;

	for (i = 0; i < count; i++) {
		int err = check_event(&events[i], fault);

		if (!err && hw_event_clashes(&events[i], events, i))
			err = refuse(fault, -EINVAL, "an earlier event needs the same register");
		if (err) {
			fault->culprit.event = i;
			return err;
		}
	}
	return 0;
}

void hw_describe_event(struct pmubench_event *event)
{
	if (hw_is_fixed(event->counter)) {
		event->rdpmc_index = INTEL_RDPMC_FIXED | (event->counter - PMUBENCH_FIXED);
		event->width = hw_layout.fixed_width;
	} else {
		event->rdpmc_index = event->counter;
		event->width = hw_layout.width;
	}
}

unsigned int hw_narrowest_width(void)
{
	return hw.counters >> PMUBENCH_FIXED ? min(hw_layout.width, hw_layout.fixed_width) :
					       hw_layout.width;
}

unsigned long hw_counters_of(const struct pmubench_event *events, unsigned int count)
{
	unsigned long counters = 0;

	for (; count--; events++)
		counters |= (events->encodings[0].flags & PMUBENCH_PAIRED ? 3UL : 1UL)
			    << events->counter;
	return counters;
}

static bool clash(const struct pmubench_event *a, const struct pmubench_event *b)
{
	unsigned int type;

	if (hw_counters_of(a, 1) & hw_counters_of(b, 1))
		return a->counter != b->counter || a->modes != b->modes ||
		       memcmp(a->encodings, b->encodings, sizeof(a->encodings));
	for (type = 0; type < PMUBENCH_CORE_TYPES; type++)
		if (a->encodings[type].extra_msr == b->encodings[type].extra_msr &&
		    a->encodings[type].extra_value != b->encodings[type].extra_value)
			return true;
	return false;
}

bool hw_event_clashes(const struct pmubench_event *event, const struct pmubench_event *others,
		      unsigned int count)
{
	while (count--)
		if (clash(event, &others[count]))
			return true;
	return false;
}

bool hw_event_is_privileged(const struct pmubench_event *event)
{
	return (event->modes & PMUBENCH_MODE_KERNEL) ||
	       ((event->encodings[0].config | event->encodings[1].config) & SELECT_ANY);
}
