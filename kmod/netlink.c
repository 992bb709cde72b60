// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The generic netlink family, as include/pmubench_uapi.h describes it. */
#include <linux/module.h>
#include <net/genetlink.h>

#include "counters.h"
#include "hw.h"
#include "ibs.h"
#include "machine.h"
#include "netlink.h"
#include "sample.h"

#define STATUS_BYTES	(2 * PAGE_SIZE)
#define NO_CPU		U32_MAX

/* What the registers say of each event. */
struct read_back {
	u32 disturbed_cpu[PMUBENCH_MAX_EVENTS];
	u64 controls[PMUBENCH_MAX_EVENTS];
};

static struct genl_family family;

static const struct nla_policy event_policy[] = {
	[PMUBENCH_EVENT_A_NAME] = { .type = NLA_NUL_STRING, .len = PMUBENCH_NAME_SIZE - 1 },
	[PMUBENCH_EVENT_A_ENCODINGS] =
		NLA_POLICY_EXACT_LEN(sizeof_field(struct pmubench_event, encodings)),
	[PMUBENCH_EVENT_A_COUNTER] = NLA_POLICY_MAX(NLA_U32, HW_COUNTER_IDS - 1),
	[PMUBENCH_EVENT_A_MODES] = NLA_POLICY_RANGE(NLA_U32, 1, PMUBENCH_MODE_ALL),
};

static const struct nla_policy enable_policy[] = {
	[PMUBENCH_A_HOLD_COUNTERS] = { .type = NLA_FLAG },
	[PMUBENCH_A_EVENTS] = NLA_POLICY_NESTED_ARRAY(event_policy),
	[PMUBENCH_A_CPUS] = { .type = NLA_BINARY, .len = PMUBENCH_MAX_CPUS / 8 },
	[PMUBENCH_A_INTERVAL_NS] = { .type = NLA_U64 },
	[PMUBENCH_A_SAMPLING] = NLA_POLICY_EXACT_LEN(sizeof(struct pmubench_sampling)),
};

static const struct nla_policy no_attributes[PMUBENCH_A_PAD + 1];

static int acknowledge(struct genl_info *info, int err, const struct fault *fault)
{
	struct netlink_ext_ack *extack = info->extack;

	BUILD_BUG_ON(sizeof(fault->culprit) > sizeof(extack->cookie));
	if (err && extack) {
		extack->_msg = fault->text;
		memcpy(extack->cookie, &fault->culprit, sizeof(fault->culprit));
		extack->cookie_len = sizeof(fault->culprit);
	}
	return err;
}

static int parse_event(const struct nlattr *nest, struct pmubench_event *event, struct fault *fault)
{
	struct nlattr *fields[ARRAY_SIZE(event_policy)];
	int err = nla_parse_nested(fields, ARRAY_SIZE(fields) - 1, nest, event_policy, NULL);

	if (err || !fields[PMUBENCH_EVENT_A_ENCODINGS] || !fields[PMUBENCH_EVENT_A_COUNTER] ||
	    !fields[PMUBENCH_EVENT_A_MODES])
		return refuse(fault, -EINVAL, "an event is a nest of encodings, counter and modes");
	nla_memcpy(event->encodings, fields[PMUBENCH_EVENT_A_ENCODINGS], sizeof(event->encodings));
	event->counter = nla_get_u32(fields[PMUBENCH_EVENT_A_COUNTER]);
	event->modes = nla_get_u32(fields[PMUBENCH_EVENT_A_MODES]);
	if (fields[PMUBENCH_EVENT_A_NAME])
		strscpy_pad(event->name, nla_data(fields[PMUBENCH_EVENT_A_NAME]),
			    sizeof(event->name));
	return 0;
}

static int parse_events(const struct nlattr *array, struct config *config, struct fault *fault)
{
	const struct nlattr *nest;
	int left, err;

	nla_for_each_nested(nest, array, left) {
		if (config->event_count == PMUBENCH_MAX_EVENTS)
			return refuse(fault, -EINVAL, "there are more than 16 events");
		err = parse_event(nest, &config->events[config->event_count], fault);
		if (err) {
			fault->culprit.event = config->event_count;
			return err;
		}
		config->event_count++;
	}
	return 0;
}

static int parse_cpus(const struct nlattr *bitmap, struct cpumask *cpus, struct fault *fault)
{
	const u8 *bytes = nla_data(bitmap);
	unsigned int cpu;

	cpumask_clear(cpus);
	for (cpu = 0; cpu < nla_len(bitmap) * 8; cpu++) {
		if (!(bytes[cpu / 8] & BIT(cpu % 8)))
			continue;
		if (cpu >= nr_cpu_ids || !cpumask_test_cpu(cpu, &machine_cpus)) {
			fault->culprit.cpu = cpu;
			return refuse(fault, -EINVAL, "a listed CPU is not online");
		}
		cpumask_set_cpu(cpu, cpus);
	}
	return 0;
}

static int parse_config(struct nlattr **attrs, struct config *config, struct fault *fault)
{
	int err = 0;

	config->hold_counters = nla_get_flag(attrs[PMUBENCH_A_HOLD_COUNTERS]);
	config->interval_ns = NSEC_PER_SEC;
	if (attrs[PMUBENCH_A_INTERVAL_NS])
		config->interval_ns = nla_get_u64(attrs[PMUBENCH_A_INTERVAL_NS]);
	if (attrs[PMUBENCH_A_SAMPLING]) {
		nla_memcpy(&config->sampling, attrs[PMUBENCH_A_SAMPLING], sizeof(config->sampling));
		if (!config->sampling.unit)
			return refuse(fault, -EINVAL, "the sampling settings name no unit");
	}
	cpumask_copy(&config->cpus, &machine_cpus);
	if (attrs[PMUBENCH_A_CPUS])
		err = parse_cpus(attrs[PMUBENCH_A_CPUS], &config->cpus, fault);
	if (!err && attrs[PMUBENCH_A_EVENTS])
		err = parse_events(attrs[PMUBENCH_A_EVENTS], config, fault);
	return err;
}

/* GENL_ADMIN_PERM would ask for CAP_NET_ADMIN, which is the wrong right. */
static int require_root(struct sk_buff *request, struct fault *fault)
{
	if (netlink_capable(request, CAP_SYS_ADMIN))
		return 0;
	return refuse(fault, -EPERM, "this needs root");
}

static int enable(struct sk_buff *request, struct genl_info *info)
{
	struct fault fault = FAULT_INIT;
	struct config *config;
	int err = require_root(request, &fault);

	if (err)
		return acknowledge(info, err, &fault);
	config = kzalloc(sizeof(*config), GFP_KERNEL);
	if (!config)
		return -ENOMEM;

	machine_lock();
	err = parse_config(info->attrs, config, &fault) ?: config_enable(config, &fault);
	machine_unlock();
	if (err)
		kfree(config);
	return acknowledge(info, err, &fault);
}

static int disable(struct sk_buff *request, struct genl_info *info)
{
	struct fault fault = FAULT_INIT;
	int err = require_root(request, &fault);

	if (!err) {
		machine_lock();
		config_disable();
		machine_unlock();
	}
	return acknowledge(info, err, &fault);
}

static int put_u64(struct sk_buff *reply, int type, u64 value)
{
	BUILD_BUG_ON((int)PMUBENCH_A_PAD != (int)PMUBENCH_EVENT_A_PAD);
	return nla_put_u64_64bit(reply, type, value, PMUBENCH_A_PAD);
}

static void read_registers_back(const struct config *config, struct read_back *back)
{
	struct counters_reading reading;
	unsigned int cpu, i;

	memset32(back->disturbed_cpu, NO_CPU, ARRAY_SIZE(back->disturbed_cpu));
	for_each_cpu(cpu, &config->cpus) {
		counters_read(cpu, &reading);
		if (cpu == cpumask_first(&config->cpus))
			memcpy(back->controls, reading.controls, sizeof(back->controls));
		for (i = 0; i < config->event_count; i++) {
			if (back->disturbed_cpu[i] == NO_CPU && (reading.totals.invalid & BIT(i))) {
				back->disturbed_cpu[i] = cpu;
				back->controls[i] = reading.controls[i];
			}
		}
	}
}

static int put_events(struct sk_buff *reply, const struct config *config)
{
	struct nlattr *array = nla_nest_start(reply, PMUBENCH_A_EVENTS);
	struct read_back back;
	unsigned int i;

	if (!array)
		return -EMSGSIZE;
	read_registers_back(config, &back);
	for (i = 0; i < config->event_count; i++) {
		const struct pmubench_event *event = &config->events[i];
		struct nlattr *nest = nla_nest_start(reply, i + 1);

		if (!nest || nla_put_string(reply, PMUBENCH_EVENT_A_NAME, event->name) ||
		    nla_put(reply, PMUBENCH_EVENT_A_ENCODINGS, sizeof(event->encodings),
			    event->encodings) ||
		    nla_put_u32(reply, PMUBENCH_EVENT_A_COUNTER, event->counter) ||
		    nla_put_u32(reply, PMUBENCH_EVENT_A_MODES, event->modes) ||
		    nla_put_u32(reply, PMUBENCH_EVENT_A_RDPMC_INDEX, event->rdpmc_index) ||
		    nla_put_u32(reply, PMUBENCH_EVENT_A_WIDTH, event->width) ||
		    put_u64(reply, PMUBENCH_EVENT_A_REGISTER, back.controls[i]) ||
		    (back.disturbed_cpu[i] != NO_CPU &&
		     nla_put_u32(reply, PMUBENCH_EVENT_A_DISTURBED_CPU, back.disturbed_cpu[i])))
			return -EMSGSIZE;
		nla_nest_end(reply, nest);
	}
	nla_nest_end(reply, array);
	return 0;
}

static int put_config(struct sk_buff *reply, const struct config *config)
{
	/* On x86 a bitmap of longs is also one of u32 words. */
	if (put_u64(reply, PMUBENCH_A_ENABLED_AT, config->enabled_at) ||
	    put_u64(reply, PMUBENCH_A_INTERVAL_NS, config->interval_ns) ||
	    nla_put(reply, PMUBENCH_A_CPUS, DIV_ROUND_UP(nr_cpu_ids, 32) * sizeof(u32),
		    cpumask_bits(&config->cpus)) ||
	    (config->hold_counters && nla_put_flag(reply, PMUBENCH_A_HOLD_COUNTERS)) ||
	    (config->sampling.unit &&
	     nla_put(reply, PMUBENCH_A_SAMPLING, sizeof(config->sampling), &config->sampling)))
		return -EMSGSIZE;
	return config->event_count ? put_events(reply, config) : 0;
}

static int put_status(struct sk_buff *reply)
{
	if (nla_put_u32(reply, PMUBENCH_A_ABI, PMUBENCH_ABI) ||
	    put_u64(reply, PMUBENCH_A_COUNTERS, hw.counters) ||
	    nla_put_u32(reply, PMUBENCH_A_IBS_CAPS, ibs_capabilities()) ||
	    nla_put_u32(reply, PMUBENCH_A_SAMPLERS, sample_reader_count()) ||
	    (hw.missing && nla_put_string(reply, PMUBENCH_A_NO_COUNTERS, hw.missing)) ||
	    (ibs_missing() && nla_put_string(reply, PMUBENCH_A_NO_IBS, ibs_missing())))
		return -EMSGSIZE;
	return config_current() ? put_config(reply, config_current()) : 0;
}

static int status(struct sk_buff *request, struct genl_info *info)
{
	struct sk_buff *reply = genlmsg_new(STATUS_BYTES, GFP_KERNEL);
	void *header;
	int err;

	if (!reply)
		return -ENOMEM;
	header = genlmsg_put_reply(reply, info, &family, 0, PMUBENCH_CMD_STATUS);
	machine_lock();
	err = header ? put_status(reply) : -EMSGSIZE;
	machine_unlock();
	if (err) {
		nlmsg_free(reply);
		return err;
	}
	genlmsg_end(reply, header);
	return genlmsg_reply(reply, info);
}

static int put_totals(struct sk_buff *reply, struct netlink_callback *dump, unsigned int cpu)
{
	void *header = genlmsg_put(reply, NETLINK_CB(dump->skb).portid, dump->nlh->nlmsg_seq,
				   &family, NLM_F_MULTI, PMUBENCH_CMD_READ);
	struct counters_reading reading;

	if (!header)
		return -EMSGSIZE;
	counters_read(cpu, &reading);
	if (put_u64(reply, PMUBENCH_A_ENABLED_AT, config_current()->enabled_at) ||
	    nla_put_64bit(reply, PMUBENCH_A_TOTALS, sizeof(reading.totals), &reading.totals,
			  PMUBENCH_A_PAD)) {
		genlmsg_cancel(reply, header);
		return -EMSGSIZE;
	}
	genlmsg_end(reply, header);
	return 0;
}

static int read_start(struct netlink_callback *dump)
{
	if (netlink_capable(dump->skb, CAP_PERFMON) || netlink_capable(dump->skb, CAP_SYS_ADMIN))
		return 0;
	return -EPERM;
}

/* Called until it adds nothing. args[0] is the next CPU. */
static int read_dump(struct sk_buff *reply, struct netlink_callback *dump)
{
	const struct config *config;
	int result = -ENODATA;

	machine_lock();
	config = config_current();
	if (config && config->event_count) {
		for (; dump->args[0] < nr_cpu_ids; dump->args[0]++)
			if (cpumask_test_cpu(dump->args[0], &config->cpus) &&
			    put_totals(reply, dump, dump->args[0]))
				break;
		result = reply->len;
	}
	machine_unlock();
	return result;
}

static const struct genl_ops operations[] = {
	{
		.cmd = PMUBENCH_CMD_STATUS,
		.doit = status,
		.policy = no_attributes,
		.maxattr = ARRAY_SIZE(no_attributes) - 1,
	},
	{
		.cmd = PMUBENCH_CMD_ENABLE,
		.doit = enable,
		.policy = enable_policy,
		.maxattr = ARRAY_SIZE(enable_policy) - 1,
	},
	{
		.cmd = PMUBENCH_CMD_DISABLE,
		.doit = disable,
		.policy = no_attributes,
		.maxattr = ARRAY_SIZE(no_attributes) - 1,
	},
	{
		.cmd = PMUBENCH_CMD_READ,
		.start = read_start,
		.dumpit = read_dump,
		.policy = no_attributes,
		.maxattr = ARRAY_SIZE(no_attributes) - 1,
	},
};

static struct genl_family family __ro_after_init = {
	.name = PMUBENCH_GENL_NAME,
	.version = PMUBENCH_ABI,
	.module = THIS_MODULE,
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
	.netnsok = true,
	/* The machine lock is enough; the shared one would hold up other families. */
	.parallel_ops = true,
};

int netlink_init(void)
{
	return genl_register_family(&family);
}

void netlink_exit(void)
{
	genl_unregister_family(&family);
}
