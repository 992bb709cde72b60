/* SPDX-License-Identifier: (GPL-2.0-only WITH Linux-syscall-note) OR MIT */
/*
 * The interface of pmubench.ko. This file is all that a collector needs.
 *
 * Generic netlink carries what belongs to the machine: enable, disable, status and totals.
 * /dev/pmubench carries what belongs to a process, and ends it when the descriptor closes:
 *
 *   read(), poll()			records: IBS samples, counter snapshots and losses
 *   mmap(PMUBENCH_RING_OFFSET(cpu))	the same records, without a copy
 *   mmap(PMUBENCH_COUNTERS_OFFSET)	which counter counts what, and the right to use rdpmc
 *   ioctl(PMUBENCH_IOC_COUNT)		counts of one thread, or of a process and its descendants
 *
 * Times are nanoseconds of CLOCK_MONOTONIC. Reserved fields and unknown flags must be zero on
 * the way in; on the way out, ignore them, and skip records of an unknown type.
 */
#ifndef PMUBENCH_UAPI_H
#define PMUBENCH_UAPI_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* Changes only when a program built for the previous value would go wrong. */
#define PMUBENCH_ABI			1

#define PMUBENCH_DEVICE			"/dev/pmubench"
#define PMUBENCH_MAX_CPUS		8192

/* ---- Counters ---- */

#define PMUBENCH_MAX_EVENTS		16
#define PMUBENCH_NAME_SIZE		112

/* General counter n is n. Intel's fixed counter n is PMUBENCH_FIXED + n. */
#define PMUBENCH_FIXED			32

#define PMUBENCH_MODE_USER		0x1
#define PMUBENCH_MODE_KERNEL		0x2
#define PMUBENCH_MODE_ALL		0x3

/* Only Intel's hybrid processors have the second. */
enum pmubench_core_type {
	PMUBENCH_CORE_PERFORMANCE,
	PMUBENCH_CORE_EFFICIENT,
	PMUBENCH_CORE_TYPES
};

#define PMUBENCH_ABSENT			0x1 /* this type of core does not count the event */
#define PMUBENCH_PAIRED			0x2 /* AMD: on an even counter, merged with the next one */
#define PMUBENCH_ENCODING_ALL		0x3

/* The only registers that an event may set besides its select; all are Intel's. */
#define PMUBENCH_MSR_OFFCORE_0		0x1a6
#define PMUBENCH_MSR_OFFCORE_1		0x1a7
#define PMUBENCH_MSR_FRONT_END		0x3f7

/**
 * struct pmubench_encoding - an event on one type of core
 * @config: as in the event select register, without USR, OS, INT and EN; 0 on a fixed counter
 * @extra_value: for @extra_msr. Events that count together must agree on it.
 * @extra_msr: PMUBENCH_MSR_*, or 0 for none
 * @flags: PMUBENCH_ABSENT, PMUBENCH_PAIRED
 */
struct pmubench_encoding {
	__aligned_u64 config;
	__aligned_u64 extra_value;
	__u32 extra_msr;
	__u32 flags;
};

/**
 * struct pmubench_event - one event on one counter
 * @encodings: by enum pmubench_core_type; for a type that the machine lacks, ignored and read as 0
 * @counter: where it counts, on every core
 * @modes: PMUBENCH_MODE_*
 * @rdpmc_index: out: ECX for rdpmc
 * @width: out: the counter's bits; take differences of rdpmc values modulo 2^width
 * @name: as the user spelled it; the module does not interpret it
 */
struct pmubench_event {
	struct pmubench_encoding encodings[PMUBENCH_CORE_TYPES];
	__u32 counter;
	__u32 modes;
	__u32 rdpmc_index;
	__u32 width;
	char name[PMUBENCH_NAME_SIZE];
};

/**
 * struct pmubench_counters - the machine-wide events
 * @generation: 0 while the module does not hold the counters. It takes a new value whenever
 *	any counter is set up again: enable, a CPU that goes or comes, resume. Load it (acquire)
 *	before using the other fields or rdpmc, and again afterwards: if it is 0 or has changed,
 *	what you read is stale.
 * @event_count: how many of @events are in use
 * @spare: a bit for each counter that they leave to threads
 * @cpus: bit n % 32 of word n / 32 is set while CPU n counts them
 * @events: in the order of enable
 *
 * Mapping this page (4096 bytes, PROT_READ, MAP_SHARED) lets every thread of the process use
 * rdpmc from then until it execs. Forked children inherit the right, and neither munmap() nor
 * disable takes it back. rdpmc reads a counter of the CPU, not of the thread: pin the thread.
 *
 * mmap() fails with ENODATA if the module does not hold the counters, and with EPERM if
 * /sys/bus/event_source/devices/cpu/rdpmc is 0.
 */
struct pmubench_counters {
	__u32 generation;
	__u32 event_count;
	__aligned_u64 spare;
	__u32 cpus[PMUBENCH_MAX_CPUS / 32];
	struct pmubench_event events[PMUBENCH_MAX_EVENTS];
};

#define PMUBENCH_COUNTERS_OFFSET	0

/* ---- Counts of threads and processes ---- */

enum pmubench_scope {
	/* The calling thread, until it execs. */
	PMUBENCH_SCOPE_THREAD = 1,
	/* Every thread of a process, and whatever they and their descendants create from now on. */
	PMUBENCH_SCOPE_FAMILY,
};

/* Family: begin when the process next execs. */
#define PMUBENCH_ON_EXEC		0x1

/* Of the whole machine. A family takes 512 KiB, which counts as rings do. */
#define PMUBENCH_MAX_FAMILIES		64
/* Sets of scope THREAD on one thread. */
#define PMUBENCH_MAX_THREAD_SETS	8

/**
 * struct pmubench_count - a set of events that follows threads from CPU to CPU
 * @scope: enum pmubench_scope
 * @flags: PMUBENCH_ON_EXEC
 * @pid: family: the process; 0 for the caller's
 * @event_count: how many of @events are in use, from 1
 * @events: each on a spare counter, or on that of an equal event in struct pmubench_counters
 * @free: out, with EBUSY: the spare counters that the threads' other sets do not use
 * @culprit: out, with an error: the index of the event at fault, or -1
 * @reserved: zero
 * @reason: out, with an error: the cause in words
 *
 * A descriptor holds one set. It counts until the descriptor and its mappings are gone, or until
 * the next enable or disable makes it stale. Errors:
 *
 *   ENODATA	the module does not hold the counters
 *   EACCES	without CAP_PERFMON: kernel mode, the sibling thread, or another user's process
 *   EBUSY	a counter or extra register is set to another event, by enable or another set
 *   ESRCH	there is no such @pid
 *   ENOSPC	there are too many sets
 *   ENOMEM	over RLIMIT_MEMLOCK
 *   EISCONN	the descriptor has a set already
 *   EINVAL	anything else
 */
struct pmubench_count {
	__u32 scope;
	__u32 flags;
	__s32 pid;
	__u32 event_count;
	struct pmubench_event events[PMUBENCH_MAX_EVENTS];
	__aligned_u64 free;
	__s32 culprit;
	__u32 reserved[3];
	char reason[96];
};

/* The count is @total + ((rdpmc(@rdpmc_index) - @start) & @mask). */
struct pmubench_thread_event {
	__aligned_u64 total;
	__aligned_u64 start;
	__aligned_u64 mask;
	__u32 rdpmc_index;
	__u32 reserved;
};

/**
 * struct pmubench_thread - a thread's counts, for that thread to read
 * @sequence: changes whenever anything else here does. Load it, read the fields and counters,
 *	and start again if it has changed. The module writes only while the thread is switched
 *	out or interrupted, so a compiler barrier orders the loads.
 * @missing: bit n is set while event n is not being counted: this CPU is not enabled, its type
 *	of core lacks the event, or someone else wrote the registers, which is noticed within a
 *	second, or at once by PMUBENCH_IOC_TOTALS. PMUBENCH_STALE, for good, after the next enable
 *	or disable; rdpmc stays safe to execute.
 * @gaps: how many times the thread began to run with some event missing
 * @ever_missing: every bit that has been in @missing. A difference of two readings holds for
 *	event n unless bit n is in either's @missing, or in this one while @gaps has changed.
 * @switches: how many times the thread was switched out
 * @migrations: how many times it came back on another CPU
 * @events: in the order of the set
 *
 * Map this page (4096 bytes, PROT_READ, MAP_SHARED) at PMUBENCH_THREAD_OFFSET. That grants rdpmc
 * as the counters page does, and keeps the set alive, so the descriptor can be closed. A forked
 * child does not get the mapping.
 */
struct pmubench_thread {
	__u32 sequence;
	__u32 missing;
	__u32 gaps;
	__u32 ever_missing;
	__aligned_u64 switches;
	__aligned_u64 migrations;
	struct pmubench_thread_event events[PMUBENCH_MAX_EVENTS];
};

#define PMUBENCH_STALE			0x80000000
#define PMUBENCH_THREAD_OFFSET		4096

/* Bits of pmubench_set_totals.why */
#define PMUBENCH_WHY_CPU		0x1 /* it ran on a CPU that is not enabled */
#define PMUBENCH_WHY_CORE_TYPE		0x2 /* it ran on a type of core that lacks the event */
#define PMUBENCH_WHY_DISTURBED		0x4 /* someone else wrote the registers */
#define PMUBENCH_WHY_PRIVILEGED		0x8 /* a process went on as a setuid program */

/**
 * struct pmubench_set_totals - what a set has counted so far, dead threads included
 * @invalid: bit n is set if @counts[n] lacks some of the time
 * @why: PMUBENCH_WHY_*
 * @switches: how many times one of the threads was switched out
 * @counts: in the order of the set
 */
struct pmubench_set_totals {
	__u32 invalid;
	__u32 why;
	__aligned_u64 switches;
	__aligned_u64 counts[PMUBENCH_MAX_EVENTS];
};

/* ---- Instruction-based sampling (AMD, Zen 2 and later) ---- */

enum pmubench_unit {
	PMUBENCH_UNIT_NONE,
	PMUBENCH_UNIT_OP,
	PMUBENCH_UNIT_FETCH,
};

#define PMUBENCH_COUNT_OPS		0x1 /* op: the period counts dispatched ops, not cycles */
#define PMUBENCH_L3_MISS_ONLY		0x2 /* Zen 4 on; samples x period is then no estimate */
#define PMUBENCH_SAMPLING_ALL		0x3

#define PMUBENCH_MIN_PERIOD		4096
#define PMUBENCH_DEFAULT_PERIOD		262144
#define PMUBENCH_MAX_OP_PERIOD		120000000
#define PMUBENCH_MAX_FETCH_PERIOD	980000

/* A CPU that samples faster than this pauses for the rest of a 20 ms interval. */
#define PMUBENCH_MAX_SAMPLES_PER_SECOND	100000

/**
 * struct pmubench_sampling - how the hardware is set
 * @unit: enum pmubench_unit
 * @flags: PMUBENCH_COUNT_OPS, PMUBENCH_L3_MISS_ONLY
 * @period: mean cycles, ops or fetches between samples; 0 for the default. Each interval
 *	differs from it by up to 1/16, at random, so that sampling cannot lock on to a loop.
 * @min_latency: op, Zen 5 on: only loads that missed L3 and took at least so many cycles;
 *	a multiple of 128 up to 2048, or 0 for no limit
 *
 * Readers with equal settings share the hardware. Any other gets EBUSY.
 */
struct pmubench_sampling {
	__u32 unit;
	__u32 flags;
	__u32 period;
	__u32 min_latency;
};

/* ---- Records ---- */

enum pmubench_record_type {
	PMUBENCH_RECORD_OP = 1,
	PMUBENCH_RECORD_FETCH,
	PMUBENCH_RECORD_SNAPSHOT,
	PMUBENCH_RECORD_LOST,
};

/* The task that ran when the NMI came. Its ids are those of the reader's pid namespace, or 0. */
struct pmubench_task {
	__u32 pid;
	__u32 tid;
	char name[16]; /* ends in NUL */
};

/* Of pmubench_op.data */
#define PMUBENCH_OP_BRANCH		(1ULL << 37)
#define PMUBENCH_OP_RIP_INVALID		(1ULL << 38)
/* Of pmubench_op.data3 */
#define PMUBENCH_OP_LOAD		(1ULL << 0)
#define PMUBENCH_OP_STORE		(1ULL << 1)
#define PMUBENCH_OP_L1_MISS		(1ULL << 7)
#define PMUBENCH_OP_UNCACHED		(1ULL << 14)
#define PMUBENCH_OP_LINEAR_VALID	(1ULL << 17)
#define PMUBENCH_OP_PHYSICAL_VALID	(1ULL << 18)
#define PMUBENCH_OP_MISS_LATENCY(data3)	((data3) >> 32 & 0xffff) /* cycles; loads only */
/* Of pmubench_fetch.ctl */
#define PMUBENCH_FETCH_LATENCY(ctl)	((ctl) >> 32 & 0xffff)
#define PMUBENCH_FETCH_PHYSICAL_VALID	(1ULL << 52)

/*
 * The IBS registers, undecoded and with no erratum applied; AMD's Processor Programming
 * Reference has the other fields. A register that does not hold for the sample is 0.
 */
struct pmubench_op {
	struct pmubench_task task;
	__aligned_u64 ctl;
	__aligned_u64 rip;		/* unless PMUBENCH_OP_RIP_INVALID */
	__aligned_u64 data;
	__aligned_u64 data2;		/* for a load that missed L1 or was uncached */
	__aligned_u64 data3;
	__aligned_u64 linear;		/* for a load or store with PMUBENCH_OP_LINEAR_VALID */
	__aligned_u64 physical;		/* likewise; without the memory encryption bit */
	__aligned_u64 branch_target;	/* with PMUBENCH_OP_BRANCH */
};

struct pmubench_fetch {
	struct pmubench_task task;
	__aligned_u64 ctl;
	__aligned_u64 linear;
	__aligned_u64 physical;		/* with PMUBENCH_FETCH_PHYSICAL_VALID */
	__aligned_u64 ctl_extended;
};

#define PMUBENCH_SNAPSHOT_COUNTS	13

/**
 * struct pmubench_snapshot - one CPU's totals since enable
 * @first: the event that @counts[0] belongs to; events that do not fit follow in another record
 * @count: how many of @counts are in use
 * @invalid: bit n is set if @counts[n] means nothing: someone else wrote its registers, or
 *	this type of core does not count it
 * @counts: 64 bits wide, whatever the hardware's width
 */
struct pmubench_snapshot {
	__u16 first;
	__u16 count;
	__u32 invalid;
	__aligned_u64 counts[PMUBENCH_SNAPSHOT_COUNTS];
};

/* What this CPU lost since its previous record of this type. */
struct pmubench_lost {
	__aligned_u64 samples;
	__aligned_u64 snapshots;
};

/*
 * Every record is 128 bytes. Each CPU's samples come in order of time; CPUs are not merged.
 *
 * read() returns whole records only, and EINVAL if the buffer cannot hold one. It blocks, or
 * with O_NONBLOCK fails with EAGAIN, while there are none. Once the stream has ended, poll()
 * reports POLLHUP, and read() returns what is left and then 0. A stream ends with
 * PMUBENCH_IOC_STOP or, if it depends on what was enabled, with the next enable or disable.
 */
struct pmubench_record {
	__u32 type; /* enum pmubench_record_type */
	__u32 cpu;
	__aligned_u64 time_ns;
	union {
		struct pmubench_op op;
		struct pmubench_fetch fetch;
		struct pmubench_snapshot snapshot;
		struct pmubench_lost lost;
	};
};

/**
 * struct pmubench_ring - one CPU's records
 * @head: how many records the module has written. Load it with acquire order.
 * @tail: how many you have finished with. Store it with release order.
 * @records: record n is at n % ring_records
 *
 * After PMUBENCH_IOC_ATTACH, map PMUBENCH_RING_BYTES(ring_records) at PMUBENCH_RING_OFFSET(cpu),
 * shared and writable, for each CPU below cpu_limit. ENODEV: the machine has no such CPU.
 * A full ring drops new records, and counts them.
 */
struct pmubench_ring {
	__aligned_u64 head;
	__u8 reserved1[120];
	__aligned_u64 tail;
	__u8 reserved2[3960];
	struct pmubench_record records[];
};

#define PMUBENCH_RING_OFFSET(cpu)	(((__s64)(cpu) + 1) << 32)
#define PMUBENCH_RING_BYTES(records) \
	(sizeof(struct pmubench_ring) + (records) * sizeof(struct pmubench_record))

/* ---- ioctls ---- */

#define PMUBENCH_STREAM_SAMPLES		0x1 /* needs CAP_PERFMON when the device is opened */
#define PMUBENCH_STREAM_SNAPSHOTS	0x2
#define PMUBENCH_STREAM_ALL		0x3

#define PMUBENCH_USER_ONLY		0x1 /* drop samples that hold a kernel address or no RIP */
#define PMUBENCH_MEMORY_ONLY		0x2 /* op: drop those that neither load nor store */
#define PMUBENCH_NO_PHYSICAL		0x4 /* physical addresses read 0 */
#define PMUBENCH_FILTER_ALL		0x7

#define PMUBENCH_MIN_RING_RECORDS	32
/* All of a descriptor's rings. Without CAP_PERFMON they also count against RLIMIT_MEMLOCK. */
#define PMUBENCH_MAX_RING_BYTES		(1ULL << 30)
#define PMUBENCH_MAX_SAMPLERS		16

/**
 * struct pmubench_attach - what a descriptor receives
 * @streams: PMUBENCH_STREAM_*; 0 for whatever is enabled and allowed to the caller
 * @filter: which samples to keep. Kernel lockdown adds USER_ONLY and NO_PHYSICAL.
 * @sampling: with PMUBENCH_UNIT_NONE, the settings of enable; any other needs no enable
 * @pid: keep the samples of this process, and of those that it and they fork from now on;
 *	0 for every task. Not a security boundary: an NMI can arrive just after a switch.
 * @ring_records: the size of each CPU's ring, a power of two; 0 for a default
 * @watermark: wake the reader only once a ring holds so many records, at most half of
 *	@ring_records; 0 for 1. A wake-up for samples can wait 20 ms, to gather more.
 * @cpu_limit: out: one more than the highest CPU number
 * @ibs_caps: out: CPUID 0x8000001B EAX, which says how to decode samples
 * @holder: out, with EBUSY: the process that samples with other settings, or 0 if it is not
 *	one of the module's readers or not in this pid namespace
 * @reason: out, with an error: the cause in words
 *
 * On success each field holds what is in force. read() or poll() on a descriptor that is not
 * attached attaches it with all zeros. Errors:
 *
 *   ENODATA	what was asked for is not enabled
 *   EACCES	samples need CAP_PERFMON
 *   ENODEV	this machine has no IBS
 *   EOPNOTSUPP	this CPU lacks a setting
 *   ERANGE	the period is out of range
 *   EBUSY	another reader is using IBS, or a perf event that is on a CPU just now
 *   ESRCH	there is no such @pid
 *   ENOMEM	the rings are over a limit; smaller ones may work
 *   EISCONN	the descriptor has been attached before
 *   EINVAL	anything else
 */
struct pmubench_attach {
	__u32 streams;
	__u32 filter;
	struct pmubench_sampling sampling;
	__s32 pid;
	__u32 ring_records;
	__u32 watermark;
	__u32 cpu_limit;
	__u32 ibs_caps;
	__s32 holder;
	__u32 reserved[4];
	char reason[96];
};

#define PMUBENCH_ALL_CPUS		(-1)

/**
 * struct pmubench_stats - what became of the samples since this descriptor attached
 * @cpu: in: a CPU, or PMUBENCH_ALL_CPUS for the sum
 * @reserved: zero
 * @taken: by the hardware; equals @kept + @filtered + @lost once the stream has ended
 * @kept: written to the ring
 * @filtered: dropped by this descriptor's filter, or taken inside a virtual machine's guest
 * @lost: the ring was full, or the sample's NMI never came; the sum of the loss records
 * @restarts: times that sampling was found stalled and was started again
 * @throttles: times that sampling paused at PMUBENCH_MAX_SAMPLES_PER_SECOND
 * @last_sample_ns: when the newest sample was kept, or 0
 */
struct pmubench_stats {
	__s32 cpu;
	__u32 reserved;
	__aligned_u64 taken;
	__aligned_u64 kept;
	__aligned_u64 filtered;
	__aligned_u64 lost;
	__aligned_u64 restarts;
	__aligned_u64 throttles;
	__aligned_u64 last_sample_ns;
};

#define PMUBENCH_IOC_MAGIC	0xb9
/* Gives the module's PMUBENCH_ABI. This request never changes. */
#define PMUBENCH_IOC_ABI	_IOR(PMUBENCH_IOC_MAGIC, 0, __u32)
#define PMUBENCH_IOC_ATTACH	_IOWR(PMUBENCH_IOC_MAGIC, 1, struct pmubench_attach)
/* Ends the stream. The rings then hold every record, the last losses included. */
#define PMUBENCH_IOC_STOP	_IO(PMUBENCH_IOC_MAGIC, 2)
#define PMUBENCH_IOC_STATS	_IOWR(PMUBENCH_IOC_MAGIC, 3, struct pmubench_stats)
/* A copy of the counters page, without the right to rdpmc: it names a snapshot's counts. */
#define PMUBENCH_IOC_COUNTERS	_IOR(PMUBENCH_IOC_MAGIC, 4, struct pmubench_counters)
#define PMUBENCH_IOC_COUNT	_IOWR(PMUBENCH_IOC_MAGIC, 5, struct pmubench_count)
/* For either scope, from any thread. ESTALE after the next enable or disable. */
#define PMUBENCH_IOC_TOTALS	_IOR(PMUBENCH_IOC_MAGIC, 6, struct pmubench_set_totals)

/* ---- Generic netlink ---- */

#define PMUBENCH_MIN_INTERVAL_NS	1000000ULL
#define PMUBENCH_MAX_INTERVAL_NS	86400000000000ULL

/* The family's version is PMUBENCH_ABI. */
#define PMUBENCH_GENL_NAME	"pmubench"

/*
 * STATUS, for anyone, replies with the attributes of the machine and, if ENABLED_AT is among
 * them, those of the configuration.
 *
 * ENABLE, with CAP_SYS_ADMIN, takes a configuration, which replaces the previous one whole or not
 * at all. It fails with EBUSY while perf, the NMI watchdog or a guest holds the counters;
 * from Intel's perfmon version 6, only if their events are on a CPU just then.
 *
 * DISABLE, with CAP_SYS_ADMIN, restores every register. It succeeds if nothing was enabled.
 *
 * READ, a dump with CAP_PERFMON, gives ENABLED_AT and TOTALS for each CPU of the configuration.
 * It fails with ENODATA if no event is enabled.
 *
 * A failure's extended ack has a message, and a struct pmubench_culprit as its cookie.
 */
enum pmubench_command {
	PMUBENCH_CMD_UNSPEC,
	PMUBENCH_CMD_STATUS,
	PMUBENCH_CMD_ENABLE,
	PMUBENCH_CMD_DISABLE,
	PMUBENCH_CMD_READ,
};

enum pmubench_attribute {
	PMUBENCH_A_UNSPEC,
	PMUBENCH_A_PAD,

	/* The configuration */
	PMUBENCH_A_HOLD_COUNTERS,	/* flag: own the counters; events need it */
	PMUBENCH_A_EVENTS,		/* an array of nests of enum pmubench_event_attribute */
	PMUBENCH_A_CPUS,		/* u32 words of a bitmap: where to count; default all */
	PMUBENCH_A_INTERVAL_NS,		/* u64: between snapshots; default 1 s */
	PMUBENCH_A_SAMPLING,		/* struct pmubench_sampling: for readers that choose none */

	/* The machine */
	PMUBENCH_A_ABI,			/* u32 */
	PMUBENCH_A_COUNTERS,		/* u64: a bit for each counter that events can use */
	PMUBENCH_A_NO_COUNTERS,		/* string: why there are none */
	PMUBENCH_A_IBS_CAPS,		/* u32: CPUID 0x8000001B EAX */
	PMUBENCH_A_NO_IBS,		/* string: why there is none */
	PMUBENCH_A_SAMPLERS,		/* u32: descriptors that receive samples now */
	PMUBENCH_A_ENABLED_AT,		/* u64: a time, which also tells configurations apart */

	PMUBENCH_A_TOTALS,		/* struct pmubench_totals */

	PMUBENCH_A_COUNT
};

enum pmubench_event_attribute {
	PMUBENCH_EVENT_A_UNSPEC,
	PMUBENCH_EVENT_A_PAD,
	PMUBENCH_EVENT_A_NAME,		/* string */
	PMUBENCH_EVENT_A_ENCODINGS,	/* struct pmubench_encoding for each type of core */
	PMUBENCH_EVENT_A_COUNTER,	/* u32 */
	PMUBENCH_EVENT_A_MODES,		/* u32 */

	/* In STATUS only */
	PMUBENCH_EVENT_A_RDPMC_INDEX,	/* u32 */
	PMUBENCH_EVENT_A_WIDTH,		/* u32 */
	PMUBENCH_EVENT_A_DISTURBED_CPU,	/* u32: the first where another wrote its registers */
	/*
	 * u64: the event select register, read back just now from that CPU or else the first. For a
	 * fixed counter, its mode bits in the same layout. EN is clear if the global control is.
	 */
	PMUBENCH_EVENT_A_REGISTER,

	PMUBENCH_EVENT_A_COUNT
};

/*
 * One CPU's totals since enable. Bit n of @invalid is set if someone else wrote the registers of
 * event n, and bit n of @absent if this type of core does not count it.
 */
struct pmubench_totals {
	__u32 cpu;
	__u16 invalid;
	__u16 absent;
	__aligned_u64 time_ns;
	__aligned_u64 counts[PMUBENCH_MAX_EVENTS];
};

/* What a failure is about. Each is -1 where it does not apply. */
struct pmubench_culprit {
	__s32 event;
	__s32 cpu;
	__s32 counter;
};

#endif
