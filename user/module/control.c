// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "module/control.h"
#include "module/netlink.h"
#include "module/sampling.h"

static uint32_t get_u32(const struct nlattr *attribute)
{
	return attribute ? nla_get_u32(attribute) : 0;
}

static void get_text(char *text, size_t size, const struct nlattr *attribute)
{
	if (attribute)
		nla_strlcpy(text, attribute, size);
}

static void take_event(struct nlattr *nest, struct event *event, struct event_state *state)
{
	struct nlattr *fields[PMUBENCH_EVENT_A_COUNT];
	struct pmubench_event raw = {};

	nla_parse_nested(fields, PMUBENCH_EVENT_A_COUNT - 1, nest, NULL);
	get_text(raw.name, sizeof(raw.name), fields[PMUBENCH_EVENT_A_NAME]);
	raw.counter = get_u32(fields[PMUBENCH_EVENT_A_COUNTER]);
	raw.modes = get_u32(fields[PMUBENCH_EVENT_A_MODES]);
	nla_memcpy(raw.encodings, fields[PMUBENCH_EVENT_A_ENCODINGS], sizeof(raw.encodings));
	*event = event_from_module(&raw, event_cpu_host().core_types);

	state->rdpmc_index = get_u32(fields[PMUBENCH_EVENT_A_RDPMC_INDEX]);
	state->width = get_u32(fields[PMUBENCH_EVENT_A_WIDTH]);
	state->control = nla_get_u64(fields[PMUBENCH_EVENT_A_REGISTER]);
	state->disturbed = fields[PMUBENCH_EVENT_A_DISTURBED_CPU];
	state->disturbed_cpu = get_u32(fields[PMUBENCH_EVENT_A_DISTURBED_CPU]);
}

/* libnl's nla_get_u64() and nla_memcpy() take a missing attribute as zero, or as nothing. */
static int take_status(struct nlattr **attributes, void *answer)
{
	struct module_status *status = answer;
	struct module_config *config = &status->config;
	struct event_list *list = &config->events;
	struct nlattr *nest;
	int left;

	status->abi = get_u32(attributes[PMUBENCH_A_ABI]);
	if (status->abi != PMUBENCH_ABI)
		return error_set(
			EPROTO,
			"the loaded module has ABI %u and this tool %u: see 'pmubench-ctl doctor'",
			status->abi, PMUBENCH_ABI);
	status->counters = nla_get_u64(attributes[PMUBENCH_A_COUNTERS]);
	status->ibs_caps = get_u32(attributes[PMUBENCH_A_IBS_CAPS]);
	status->samplers = get_u32(attributes[PMUBENCH_A_SAMPLERS]);
	get_text(status->no_counters, sizeof(status->no_counters),
		 attributes[PMUBENCH_A_NO_COUNTERS]);
	get_text(status->no_ibs, sizeof(status->no_ibs), attributes[PMUBENCH_A_NO_IBS]);
	status->enabled_at = nla_get_u64(attributes[PMUBENCH_A_ENABLED_AT]);

	config->hold_counters = attributes[PMUBENCH_A_HOLD_COUNTERS];
	config->interval_ns = nla_get_u64(attributes[PMUBENCH_A_INTERVAL_NS]);
	nla_memcpy(&config->cpus, attributes[PMUBENCH_A_CPUS], sizeof(config->cpus));
	nla_memcpy(&config->sampling, attributes[PMUBENCH_A_SAMPLING], sizeof(config->sampling));
	if (!attributes[PMUBENCH_A_EVENTS])
		return 0;
	nla_for_each_nested(nest, attributes[PMUBENCH_A_EVENTS], left) {
		if (list->count == PMUBENCH_MAX_EVENTS)
			break;
		take_event(nest, &list->events[list->count], &status->states[list->count]);
		list->count++;
	}
	return 0;
}

int control_status(struct module_status *status)
{
	struct exchange exchange = {
		.command = PMUBENCH_CMD_STATUS,
		.take = take_status,
		.answer = status,
	};

	memset(status, 0, sizeof(*status));
	return netlink_exchange(&exchange);
}

static bool put_events(struct nl_msg *request, const struct event_list *list)
{
	struct nlattr *array = nla_nest_start(request, PMUBENCH_A_EVENTS | NLA_F_NESTED);

	for (size_t i = 0; array && i < list->count; i++) {
		struct pmubench_event event = event_to_module(&list->events[i]);
		struct nlattr *nest = nla_nest_start(request, (i + 1) | NLA_F_NESTED);

		if (!nest || nla_put_string(request, PMUBENCH_EVENT_A_NAME, event.name) ||
		    nla_put(request, PMUBENCH_EVENT_A_ENCODINGS, sizeof(event.encodings),
			    event.encodings) ||
		    nla_put_u32(request, PMUBENCH_EVENT_A_COUNTER, event.counter) ||
		    nla_put_u32(request, PMUBENCH_EVENT_A_MODES, event.modes) ||
		    nla_nest_end(request, nest))
			return false;
	}
	return array && !nla_nest_end(request, array);
}

static int fill_config(struct nl_msg *request, const void *question)
{
	const struct module_config *config = question;

	if ((config->hold_counters && nla_put_flag(request, PMUBENCH_A_HOLD_COUNTERS)) ||
	    (config->events.count && !put_events(request, &config->events)) ||
	    (cpulist_count(&config->cpus) &&
	     nla_put(request, PMUBENCH_A_CPUS, sizeof(config->cpus), &config->cpus)) ||
	    (config->interval_ns &&
	     nla_put_u64(request, PMUBENCH_A_INTERVAL_NS, config->interval_ns)) ||
	    (config->sampling.unit &&
	     nla_put(request, PMUBENCH_A_SAMPLING, sizeof(config->sampling), &config->sampling)))
		return error_input("there are too many events");
	return 0;
}

/* Puts the culprit's name to the module's reason. */
static int explain(const struct module_config *config, const struct exchange *exchange)
{
	const struct pmubench_culprit *culprit = &exchange->culprit;
	int err = exchange->refusal, counter = culprit->counter;

	if (culprit->event >= 0)
		return error_input("event '%s': %s", config->events.events[culprit->event].name,
				   error_message());
	if (counter >= 0)
		return error_set(-err, "%s: %scounter %d of CPU %d", error_message(),
				 counter >= PMUBENCH_FIXED ? "fixed " : "",
				 counter % PMUBENCH_FIXED, culprit->cpu);
	if (culprit->cpu >= 0 && err == -EINVAL)
		return error_input("--cpus: CPU %d is offline or does not exist", culprit->cpu);
	if (culprit->cpu >= 0)
		return error_set(-err, "%s, on CPU %d", error_message(), culprit->cpu);
	if (err == -ERANGE)
		return sampling_refused(&config->sampling, err, error_message());
	return err == -EINVAL ? error_input("%s", error_message()) : err;
}

int control_enable(const struct module_config *config)
{
	struct exchange exchange = {
		.command = PMUBENCH_CMD_ENABLE,
		.fill = fill_config,
		.question = config,
	};
	int err = netlink_exchange(&exchange);

	return exchange.refusal ? explain(config, &exchange) : err;
}

int control_disable(void)
{
	struct exchange exchange = { .command = PMUBENCH_CMD_DISABLE };

	return netlink_exchange(&exchange);
}

static int take_totals(struct nlattr **attributes, void *answer)
{
	uint64_t enabled_at = nla_get_u64(attributes[PMUBENCH_A_ENABLED_AT]);
	struct module_totals *totals = answer;
	struct pmubench_totals *cpus;

	if (totals->count && enabled_at != totals->enabled_at)
		return error_set(ESTALE, "the events were changed while they were being read");
	totals->enabled_at = enabled_at;

	cpus = reallocarray(totals->cpus, totals->count + 1, sizeof(*cpus));
	if (!cpus)
		return error_nomem();
	totals->cpus = cpus;
	if (nla_memcpy(&cpus[totals->count++], attributes[PMUBENCH_A_TOTALS], sizeof(*cpus)) !=
	    sizeof(*cpus))
		return error_set(EBADMSG, "the module's totals are malformed");
	return 0;
}

int control_read(struct module_totals *totals)
{
	struct exchange exchange = {
		.command = PMUBENCH_CMD_READ,
		.flags = NLM_F_DUMP,
		.take = take_totals,
		.answer = totals,
	};
	int err;

	memset(totals, 0, sizeof(*totals));
	err = netlink_exchange(&exchange);
	if (err == -EPERM)
		return error_set(EPERM, "reading the totals needs root or CAP_PERFMON: try sudo");
	if (err == -ENODATA)
		return error_set(ENODATA,
				 "no event is enabled: run 'pmubench-ctl enable --events ...'");
	return err;
}
