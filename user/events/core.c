// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The processors that have event names, by the model numbers of Linux's mapfile.csv. */
#include <string.h>

#include "base/error.h"
#include "events/core.h"

#define SKYLAKE_X 0x55
#define FIRST_CASCADE_LAKE_STEPPING 5

struct design {
	enum core_family family;
	unsigned int general, fixed;
	const char *table, *libpfm;
};

/* clang-format off */
static const struct processor {
	uint8_t models[6]; /* of family 6 */
	struct design cores[EVENT_CORE_TYPES];
} intel[] = {
	{ { 0x3c, 0x45, 0x46 },	{ { HASWELL, 4, 3, "haswell", "hsw" } } },
	{ { 0x3f },		{ { HASWELL, 4, 3, "haswellx", "hsw_ep" } } },
	{ { 0x3d, 0x47 },	{ { BROADWELL, 4, 3, "broadwell", "bdw" } } },
	{ { 0x56 },		{ { BROADWELL, 4, 3, "broadwellde", "bdw_ep" } } },
	{ { 0x4f },		{ { BROADWELL, 4, 3, "broadwellx", "bdw_ep" } } },
	{ { 0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6 },
				{ { SKYLAKE, 4, 3, "skylake", "skl" } } },
	{ { SKYLAKE_X },	{ { SKYLAKE, 4, 3, "skylakex", "skx" } } },
	{ { 0x7d, 0x7e },	{ { ICE_LAKE, 8, 4, "icelake", "icl" } } },
	{ { 0x6a, 0x6c },	{ { ICE_LAKE, 8, 4, "icelakex", "icx" } } },
	{ { 0x8c, 0x8d },	{ { ICE_LAKE, 8, 4, "tigerlake", "icl" } } },
	{ { 0xa7 },		{ { ICE_LAKE, 8, 4, "rocketlake", "icl" } } },
	{ { 0x8f },		{ { GOLDEN_COVE, 8, 4, "sapphirerapids", "spr" } } },
	{ { 0xcf },		{ { GOLDEN_COVE, 8, 4, "emeraldrapids", "emr" } } },
	{ { 0xad, 0xae },	{ { GOLDEN_COVE, 8, 4, "graniterapids", "gnr" } } },
	{ { 0x97, 0x9a, 0xb7, 0xba, 0xbf },
				{ { GOLDEN_COVE, 8, 4, "alderlake", "adl_glc" },
				  { GRACEMONT, 6, 3, "alderlake/atom", "adl_grt" } } },
	{ { 0xaa, 0xac, 0xb5 },	{ { GOLDEN_COVE, 8, 4, "meteorlake", NULL },
				  { CRESTMONT, 8, 3, "meteorlake/atom", NULL } } },
	{ { 0xbd },		{ { LION_COVE, 10, 4, "lunarlake", NULL },
				  { CRESTMONT, 8, 3, "lunarlake/atom", NULL } } },
	{ { 0xc6 },		{ { LION_COVE, 10, 4, "arrowlake", NULL },
				  { CRESTMONT, 8, 3, "arrowlake/atom", NULL } } },
	{ { 0x57, 0x85 },	{ { KNIGHTS_LANDING, 2, 3, "knightslanding", "knl" } } },
	{ { 0x5c, 0x5f },	{ { GOLDMONT, 4, 3, "goldmont", "glm" } } },
	{ { 0x7a },		{ { GOLDMONT_PLUS, 4, 3, "goldmontplus", NULL } } },
	{ { 0x86 },		{ { TREMONT, 4, 3, "snowridgex", "tmt" } } },
	{ { 0x96, 0x9c },	{ { TREMONT, 4, 3, "elkhartlake", NULL } } },
	{ { 0xbe },		{ { GRACEMONT, 6, 3, "alderlaken", NULL } } },
	{ { 0xaf },		{ { CRESTMONT, 8, 3, "sierraforest", NULL } } },
	{ { 0xb6 },		{ { CRESTMONT, 8, 3, "grandridge", NULL } } },
};
/* clang-format on */

static const struct design cascade_lake = { SKYLAKE, 4, 3, "cascadelakex", "clx" };

/* By cpu_model_zen(). */
static const struct design amd[] = {
	{ OTHER_AMD, 4, 0, NULL, NULL },
	{ ZEN1, 6, 0, "amdzen1", "amd64_fam17h_zen1" },
	{ ZEN2, 6, 0, "amdzen2", "amd64_fam17h_zen2" },
	{ ZEN3, 6, 0, "amdzen3", "amd64_fam19h_zen3" },
	{ ZEN4, 6, 0, "amdzen4", "amd64_fam19h_zen4" },
	{ ZEN5, 6, 0, "amdzen5", "amd64_fam1ah_zen5" },
};

static const struct processor *find_intel(const struct cpu_model *model)
{
	if (model->vendor != VENDOR_INTEL || model->family != 6 || !model->model ||
	    model->model > UINT8_MAX)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(intel); i++)
		if (memchr(intel[i].models, model->model, sizeof(intel[i].models)))
			return &intel[i];
	return NULL;
}

/* Family 1Ah holds later cores too. The ranges are those of Linux's amd.c. */
static bool is_after_zen5(const struct cpu_model *model)
{
	unsigned int group = model->model >> 4;

	return model->family > 0x1a ||
	       (model->family == 0x1a && (group == 3 || group == 5 || group > 7));
}

static struct design design_of(const struct cpu_model *model, unsigned int type)
{
	const struct processor *processor = find_intel(model);

	if (model->vendor == VENDOR_OTHER)
		return (struct design){ .family = OTHER_VENDOR, .general = 4 };
	if (model->vendor == VENDOR_AMD && is_after_zen5(model))
		return (struct design){ .family = LATER_ZEN, .general = 6 };
	if (model->vendor == VENDOR_AMD)
		return amd[cpu_model_zen(model)];
	if (!processor || !processor->cores[type].family)
		return (struct design){ .family = OTHER_INTEL, .general = 4, .fixed = 3 };
	if (model->model == SKYLAKE_X && model->stepping >= FIRST_CASCADE_LAKE_STEPPING)
		return cascade_lake;
	return processor->cores[type];
}

struct core core_of(const struct event_cpu *cpu, unsigned int type)
{
	struct design design = design_of(&cpu->model, type);

	return (struct core){
		.cpu = cpu,
		.type = type,
		.family = design.family,
		.counters = (BIT(design.general) - 1) | (BIT(design.fixed) - 1) << PMUBENCH_FIXED,
		.table = design.table,
		.libpfm = design.libpfm,
	};
}

uint64_t event_cpu_counters(const struct event_cpu *cpu)
{
	uint64_t counters = UINT64_MAX;

	for_each_core_type(type, cpu->core_types)
		counters &= core_of(cpu, type).counters;
	return counters;
}

const char *event_core_type_name(unsigned int type)
{
	return type == PMUBENCH_CORE_EFFICIENT ? "atom" : "core";
}

static int choose_core_types(const char *id, const char *suffix, struct event_cpu *cpu)
{
	const struct processor *processor = find_intel(&cpu->model);

	cpu->hybrid = processor ? processor->cores[PMUBENCH_CORE_EFFICIENT].family :
				  *suffix && cpu->model.vendor == VENDOR_INTEL;
	cpu->core_types = cpu->hybrid ? EVENT_BOTH_CORE_TYPES : 1;
	if (!*suffix)
		return 0;
	if (!cpu->hybrid)
		return error_input("the CPU '%s' has one type of core: leave out '%s'", id, suffix);
	for_each_core_type(type, EVENT_BOTH_CORE_TYPES) {
		cpu->core_types = BIT(type);
		if (!strcasecmp(suffix + 1, event_core_type_name(type)))
			return 0;
	}
	return error_input("the CPU '%s': after the slash must come core or atom", id);
}

int event_cpu_parse(const char *id, struct event_cpu *cpu)
{
	const char *suffix = strchrnul(id, '/');

	*cpu = (struct event_cpu){};
	return cpu_model_parse(id, suffix - id, &cpu->model) ?: choose_core_types(id, suffix, cpu);
}
