/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* From what people type to an encoding, and from encodings to counters. */
#ifndef EVENTS_EVENT_H
#define EVENTS_EVENT_H

#include <linux/perf_event.h>
#include <stddef.h>
#include <stdint.h>

#include "base/cpu_model.h"
#include "base/util.h"
#include "pmubench_uapi.h"

/* More than any CPU can count at once; a longer list is refused. */
#define EVENT_LIST_MAX 64
/* Performance cores, or the only kind; then a hybrid's efficient cores. */
#define EVENT_CORE_TYPES PMUBENCH_CORE_TYPES
#define EVENT_BOTH_CORE_TYPES 3

/* In a mask of counters. */
#define EVENT_GENERAL_COUNTERS (BIT(PMUBENCH_FIXED) - 1)
#define EVENT_FIXED_COUNTERS (~EVENT_GENERAL_COUNTERS)

/* The processor that events are meant for. */
struct event_cpu {
	struct cpu_model model;
	bool hybrid;		 /* perf has the PMUs cpu_core and cpu_atom */
	unsigned int core_types; /* a bit for each: 1, or on a hybrid 3 unless the ID names one */
	/* Parsing leaves out libpfm4 and the search for near names, which take milliseconds. */
	bool hurried;
	/* From --event-table, as table.h describes them; searched before the built-in names. */
	char *tables[EVENT_CORE_TYPES];
};

struct event_encoding {
	/* The event select without USR, OS, INT and EN; perf's stand-in for a fixed-only event. */
	uint64_t config;
	uint64_t allowed; /* a bit for each counter that can count it */
	uint64_t extra_value;
	unsigned int extra_msr; /* 0: none */
	/* The same event through the other offcore MSR, or 0. */
	uint64_t other_config;
	bool pinned; /* its table allows only @extra_msr */
	bool paired; /* AMD: takes an even counter and the next one */
};

enum event_kind {
	EVENT_HARDWARE,
	EVENT_SOFTWARE, /* counted by the kernel, through perf_event; needs no counter */
};

/* Plain data, which can be copied to another process. */
struct event {
	char name[PMUBENCH_NAME_SIZE]; /* as typed, or as its name= says */
	enum event_kind kind;
	unsigned int modes; /* PMUBENCH_MODE_*; all unless @modes_stated */
	bool modes_stated;
	enum perf_sw_ids software; /* which software event */
	/* Those of the CPU's core types that count it, and those on which its count is n/a. */
	unsigned int core_types, absent_types;
	struct event_encoding encodings[EVENT_CORE_TYPES];
	unsigned int counter; /* once assigned */
};

/* Zero-initialise one to begin. */
struct event_list {
	size_t count;
	struct event events[EVENT_LIST_MAX];
};

/* NOLINTBEGIN(bugprone-macro-parentheses): @type is declared here */
#define for_each_core_type(type, types)                                  \
	for (unsigned int type = 0; (type) < EVENT_CORE_TYPES; (type)++) \
		if (BIT(type) & (types))
/* NOLINTEND(bugprone-macro-parentheses) */

/* ---- Processors ---- */

struct event_cpu event_cpu_host(void);
/* From perf's ID: "GenuineIntel-6-55-4", with "/core" or "/atom" for one type of a hybrid. */
int event_cpu_parse(const char *id, struct event_cpu *cpu);
/* "core" or "atom" */
const char *event_core_type_name(unsigned int type);
/* The counters that every core of such a processor has, with SMT on. */
uint64_t event_cpu_counters(const struct event_cpu *cpu);
/* The counters that every core of this machine has, by CPUID; 0 without a PMU. */
uint64_t event_host_counters(void);
/* The same, less the one that the NMI watchdog holds: what a perf_event group can have. */
uint64_t event_perf_counters(void);

/* ---- Spellings ---- */

/* Appends the events of @text: a list in any spelling of docs/events.md, @FILE among them. */
int events_parse(const struct event_cpu *cpu, const char *text, struct event_list *list);
/* Where the kernel may not be counted: adds ":u" to an event that states no mode. */
void event_default_to_user(struct event *event);

/* Whether both count the same thing in the same modes, however they were spelled. */
bool event_equal(const struct event *a, const struct event *b);
/* Counts nanoseconds: task-clock and cpu-clock. */
bool event_is_clock(const struct event *event);
/* Happens only in the kernel, so that with :u it would read 0: context switches, migrations. */
bool event_is_kernel_only(const struct event *event);
/* "u", "k" or "uk" */
const char *event_mode_name(unsigned int modes);

/* ---- Counters ---- */

/* Those that can count it on all of its types of core. */
uint64_t event_allowed_counters(const struct event *event);

/*
 * Gives each hardware event a counter among @counters, if there is any way to. @placed are the
 * machine-wide events, which stay where they are: an equal event shares such a counter, and the
 * others keep clear of their extra MSRs. Fails with -ENOSPC, as the user's mistake, naming an
 * event that does not fit and how many counters there are; @list is then unchanged.
 */
int events_assign(struct event_list *list, uint64_t counters, const struct pmubench_event *placed,
		  size_t placed_count);

/* ---- What the kernel takes ---- */

/* Of a hardware event that has its counter. */
struct pmubench_event event_to_module(const struct event *event);
/* The reverse, on a CPU that has @core_types. */
struct event event_from_module(const struct pmubench_event *event, unsigned int core_types);
/*
 * Clears @attr, and sets its type, configs and exclude bits for one of @event->core_types. On a
 * hybrid each type is a PMU of its own, whose event counts while the thread is on such a core.
 * A software event is the same for every type: open it once.
 */
int event_to_perf(const struct event_cpu *cpu, const struct event *event, unsigned int core_type,
		  struct perf_event_attr *attr);

/* What perf takes for fixed @counter. Unless its code is 0, general counters take it too. */
uint64_t event_config_of_fixed(unsigned int counter);

#endif
