// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * libpfm4's spellings. The library is loaded only for them: linking it would cost every program
 * 41,000 relocations at start-up.
 */
#include <dlfcn.h>
#include <perfmon/pfmlib.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "events/spelling.h"
#include "events/table.h"

#define LIBRARY "libpfm.so.4"
#define FORCE "LIBPFM_FORCE_PMU"
#define CALL(library, function) ((typeof(function) *)dlsym(library, #function))

static bool is_host(const struct core *core)
{
	struct cpu_model host = cpu_model_host();

	return !strcmp(cpu_model_id(&host).text, cpu_model_id(&core->cpu->model).text);
}

/* Only --cpu-model names another CPU, so a program that links pmubench keeps its environment. */
static int initialize(void *library, const struct core *core)
{
	int status;

	if (is_host(core))
		return CALL(library, pfm_initialize)();
	setenv(FORCE, core->libpfm, 1);
	status = CALL(library, pfm_initialize)();
	unsetenv(FORCE);
	return status;
}

static bool states_modes(const char *text)
{
	for (; (text = strchr(text, ':')); text++)
		if (text[1] && strchr("uUkK", text[1]) && strchr(":=", text[2]))
			return true;
	return false;
}

/*
 * libpfm4 4.13 has the wrong code for some of Intel's events, and lacks the MSR of others, so that
 * spr::TOPDOWN:BAD_SPEC_SLOTS would count all slots. Its unit masks and qualifiers otherwise stand.
 */
static void correct_by_vendor(const struct core *core, const char *event,
			      struct event_encoding *encoding)
{
	int first = strcspn(event, ":.");
	const char *second = event + first + !!event[first];
	char name[SPELLING_MAX];
	struct event_encoding vendor;
	uint64_t wrong = SELECT_CODE;

	snprintf(name, sizeof(name), "%.*s.%.*s", first, event, (int)strcspn(second, ":"), second);
	if (!event_table_find(core, name, &vendor) || !(vendor.config & SELECT_CODE))
		return;
	if (!vendor.extra_value != !encoding->extra_value) {
		wrong |= SELECT_UMASK;
		encoding->extra_value = vendor.extra_value;
	}
	encoding->config = (encoding->config & ~wrong) | (vendor.config & wrong);
}

static int encode(void *library, const struct core *core, const char *event,
		  struct spelled *spelled)
{
	char text[SPELLING_MAX + 32];
	uint64_t codes[4] = {};
	pfm_pmu_encode_arg_t request = { .codes = codes, .count = ARRAY_SIZE(codes) };
	int status = initialize(library, core);
	unsigned int modes;

	snprintf(text, sizeof(text), "%s::%s", core->libpfm, event);
	if (status == PFM_SUCCESS)
		status = CALL(library, pfm_get_os_event_encoding)(text, PFM_PLM0 | PFM_PLM3,
								  PFM_OS_NONE, &request);
	if (status != PFM_SUCCESS)
		return error_not_on_core("libpfm4 says of %s: %s", text,
					 CALL(library, pfm_strerror)(status));

	modes = (codes[0] & SELECT_USER ? PMUBENCH_MODE_USER : 0) |
		(codes[0] & SELECT_KERNEL ? PMUBENCH_MODE_KERNEL : 0);
	if (!modes)
		return error_input("it counts in neither user nor kernel mode");
	*spelled = (struct spelled){
		.encoding = { .config = codes[0], .extra_value = codes[1] },
		.modes = modes != PMUBENCH_MODE_ALL || states_modes(text) ? modes : 0,
	};
	correct_by_vendor(core, event, &spelled->encoding);
	return 0;
}

int spell_libpfm(const struct core *core, const char *text, struct spelled *spelled)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	const char *separator = strstr(text, "::");
	int prefix = separator ? separator - text : 0, err;
	void *library;

	if (!core->libpfm)
		return error_not_on_core("libpfm4 has no names for this CPU");
	if (separator && (strncasecmp(text, core->libpfm, prefix) || core->libpfm[prefix]))
		return error_not_on_core(
			"'%.*s' is another CPU or PMU; libpfm4 calls this one '%s'", prefix, text,
			core->libpfm);
	/* Closing the library forgets which CPU it was set up for. */
	pthread_mutex_lock(&lock);
	library = dlopen(LIBRARY, RTLD_NOW);
	if (library) {
		err = encode(library, core, separator ? separator + 2 : text, spelled);
		dlclose(library);
	} else {
		err = error_not_on_core("libpfm4's spellings need " LIBRARY ": install libpfm4");
	}
	pthread_mutex_unlock(&lock);
	return err;
}
