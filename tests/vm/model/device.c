// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * "-device pmu,profile=NAME,KNOB=VALUE..." gives every CPU its PMU. The hooks rely on it, so this
 * QEMU runs no guest without it.
 */
#include "qemu/osdep.h"
#include "pmu.h"
#include "hw/boards.h"
#include "hw/qdev-properties.h"
#include "qapi/error.h"

#define TYPE_PMU_DEVICE "pmu"
OBJECT_DECLARE_SIMPLE_TYPE(PmuDevice, PMU_DEVICE)

#define FROM_PROFILE UINT32_MAX
/* Linux probes a counter by flipping its low 16 bits. */
#define MIN_WIDTH 16
#define MAX_WIDTH 48

struct PmuDevice {
	DeviceState parent;
	char *profile;
	uint32_t ibs;
	uint32_t hypervisor;
	struct config config;
};

static Property properties[] = {
	DEFINE_PROP_STRING("profile", PmuDevice, profile),
	DEFINE_PROP_UINT32("width", PmuDevice, config.width, MAX_WIDTH),
	DEFINE_PROP_UINT32("frozen", PmuDevice, config.frozen, 0),
	DEFINE_PROP_UINT32("ibs", PmuDevice, ibs, 1),
	DEFINE_PROP_UINT32("ibs-caps", PmuDevice, config.ibs_caps, FROM_PROFILE),
	DEFINE_PROP_UINT32("late-nmi", PmuDevice, config.late_nmi, 0),
	DEFINE_PROP_UINT32("lost-nmi", PmuDevice, config.lost_nmi, 0),
	DEFINE_PROP_UINT32("hypervisor", PmuDevice, hypervisor, FROM_PROFILE),
	DEFINE_PROP_END_OF_LIST(),
};

static bool configure(PmuDevice *device, Error **errp)
{
	const struct profile *profile = profile_find(device->profile);
	struct config *config = &device->config;

	if (!profile) {
		error_setg(errp, "unknown profile");
		return false;
	}
	if (config->width < MIN_WIDTH || config->width > MAX_WIDTH) {
		error_setg(errp, "width must be from %d to %d", MIN_WIDTH, MAX_WIDTH);
		return false;
	}
	if (config->ibs_caps == FROM_PROFILE) {
		config->ibs_caps = profile->ibs_caps;
	} else if (!profile->ibs_caps || (config->ibs_caps & ~IBS_CAPS_MODELLED)) {
		error_setg(errp, "ibs-caps needs a profile with IBS, and bits within %#llx",
			   IBS_CAPS_MODELLED);
		return false;
	}
	if (!device->ibs)
		config->ibs_caps = 0;
	if (device->hypervisor == FROM_PROFILE)
		device->hypervisor = !profile->vendor;
	config->profile = profile;
	return true;
}

static void identify(Object *cpu, const PmuDevice *device)
{
	const struct profile *profile = device->config.profile;
	g_autofree char *name = g_strdup_printf("pmubench emulated %s", profile->name);
	CPUX86State *env = &X86_CPU(cpu)->env;

	object_property_set_int(cpu, "family", profile->family, &error_abort);
	object_property_set_int(cpu, "model", profile->model, &error_abort);
	object_property_set_int(cpu, "stepping", profile->stepping, &error_abort);
	object_property_set_str(cpu, "model-id", name, &error_abort);

	env->features[FEAT_1_ECX] &= ~CPUID_EXT_HYPERVISOR;
	if (device->hypervisor)
		env->features[FEAT_1_ECX] |= CPUID_EXT_HYPERVISOR;
	/* As on every real part, so that Linux takes its timestamps from the TSC. */
	env->features[FEAT_8000_0007_EDX] |= CPUID_APM_INVTSC;
}

static void attach(CPUState *cpu, const struct config *config)
{
	struct pmu *pmu = g_new0(struct pmu, 1);

	pmu->env = cpu->env_ptr;
	pmu->env->pmu = pmu;
	pmu->config = config;
	pmu->core = config->profile;
	/* As on the real parts, the efficient cores come last. */
	if (pmu->core->efficient && 2 * cpu->cpu_index >= current_machine->smp.cpus)
		pmu->core = pmu->core->efficient;
	pmu->next = pmu->env->pmu_log;
	pmu->caches = memory_new_caches(cpu);
	pmu->predictor = branch_new_predictor();
	apic_reset_extended(pmu);
	ibs_reset(pmu);
	if (config->profile->vendor)
		config->profile->vendor->reset(pmu);
}

static void realize(DeviceState *state, Error **errp)
{
	PmuDevice *device = PMU_DEVICE(state);
	CPUState *cpu;

	if (!configure(device, errp))
		return;
	CPU_FOREACH(cpu)
	{
		identify(OBJECT(cpu), device);
		attach(cpu, &device->config);
	}
}

static void class_init(ObjectClass *object_class, void *data)
{
	DeviceClass *device_class = DEVICE_CLASS(object_class);

	device_class->desc = "Performance counters and IBS";
	device_class->realize = realize;
	device_class->hotpluggable = false;
	device_class_set_props(device_class, properties);
}

static const TypeInfo types[] = { {
	.name = TYPE_PMU_DEVICE,
	.parent = TYPE_DEVICE,
	.instance_size = sizeof(PmuDevice),
	.class_init = class_init,
} };

DEFINE_TYPES(types)
