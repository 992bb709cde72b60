// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "gpubench/conditions.h"

void conditions_sample(struct conditions *conditions, const struct gpu *gpu)
{
	unsigned int mhz, processes;
	uint64_t reasons;

	if (gpu_monitor_clock(&gpu->monitor, &mhz)) {
		conditions->least_mhz =
			conditions->least_mhz ? MIN(conditions->least_mhz, mhz) : mhz;
		conditions->most_mhz = MAX(conditions->most_mhz, mhz);
	}
	if (gpu_monitor_throttle(&gpu->monitor, &reasons)) {
		conditions->knows_throttle = true;
		conditions->throttle |= reasons;
	}
	if (gpu_monitor_processes(&gpu->monitor, &processes)) {
		/* A list without even this process, as in some containers, may hide others too. */
		conditions->knows_processes |= processes > 0;
		conditions->shared |= processes > 1 || (processes && gpu->earlier_processes);
	}
}

json_t *conditions_sliced(const struct conditions *conditions)
{
	return conditions->knows_processes ? json_boolean(conditions->shared) : json_null();
}

static json_t *clock_value(unsigned int mhz)
{
	return mhz ? value_count(mhz) : json_null();
}

void conditions_report(const struct conditions *conditions, const struct pmubench_gpu *card,
		       struct result *result)
{
	struct gpu_throttle_text reasons = gpu_throttle_names(conditions->throttle);
	const char *throttle = gpu_throttle_slows(conditions->throttle) ? reasons.text : "none";

	result_fact(result, "clock_mhz", "MHz at start", UNIT_NONE,
		    value_count(lround(card->clock.mhz)));
	result_fact(result, "least_mhz", "MHz, least", UNIT_NONE,
		    clock_value(conditions->least_mhz));
	result_fact(result, "most_mhz", NULL, UNIT_NONE, clock_value(conditions->most_mhz));
	result_fact(result, "throttle_reasons", "throttling", UNIT_NONE,
		    value_text(conditions->knows_throttle ? throttle : NULL));
	result_fact(result, "time_sliced", "time-sliced", UNIT_NONE, conditions_sliced(conditions));

	if (conditions->shared)
		result_note(
			result,
			"time-sliced: another process uses the GPU, and the times include its turns");
	if (!conditions->knows_processes)
		result_note(
			result,
			"NVML lists no processes here, so whether others use the GPU is unknown");
	if (!conditions->least_mhz || !conditions->knows_throttle)
		result_note(result, "NVML does not give the clock or the throttling under load");
	if (gpu_throttle_slows(conditions->throttle))
		result_note(result, "the GPU was throttled (%s)", reasons.text);
	if (!card->clock.steady)
		result_note(result, "the GPU's clock did not settle before the measurement");
}

static json_t *sm_list(const struct cpulist *sms)
{
	char *text = cpulist_format(sms);
	json_t *value = text ? value_text(text) : NULL;

	free(text);
	return value;
}

static void report_sides(const struct gpu_sides *sides, struct result *result)
{
	result_fact(result, "sides", NULL, UNIT_NONE,
		    json_pack("{si sf sf si si s[oo]}", "mask", sides->mask, "near_cycles",
			      sides->near_cycles, "far_cycles", sides->far_cycles, "held_out",
			      sides->held_out, "confirmed", sides->confirmed, "sms",
			      sm_list(&sides->sms[0]), sm_list(&sides->sms[1])));
	result_fact(result, "sides_summary", "L2 sides", UNIT_NONE,
		    json_sprintf("%.0f and %.0f cycles; hash %#x, right for %u of %u",
				 sides->near_cycles, sides->far_cycles, sides->mask,
				 sides->confirmed, sides->held_out));
}

void conditions_report_card(const struct pmubench_gpu *card, struct result *result)
{
	json_t *colours = json_array();

	result_fact(result, "device", "device", UNIT_NONE, value_text(card->gpu.name));
	result_fact(result, "l2_bytes", "L2", UNIT_BYTES, value_count(card->l2_bytes));
	for (unsigned int i = 0; i < card->partition.count; i++)
		result->failed |=
			json_array_append_new(colours, sm_list(&card->partition.parts[i].sms)) != 0;
	result_fact(result, "colour_sms", NULL, UNIT_NONE, colours);
	if (gpu_colouring_has_sides(pmubench_gpu_get_colouring(card)))
		report_sides(&card->sides, result);
	if (!pmubench_gpu_fallback(card))
		return;
	result_fact(result, "sides_summary", "L2 sides", UNIT_NONE,
		    value_text("unsupported on this card"));
	result_note(result, "%s. Only the SMs are coloured", pmubench_gpu_fallback(card));
}
