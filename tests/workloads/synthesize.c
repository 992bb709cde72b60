// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * synthesize FILE <SCRIPT
 *
 * Writes a recording of IBS samples with planted answers. Its machine has two nodes, with CPUs 0-3
 * and 4-7. Each line is a verb and KEY=VALUE words, of which pid, tid and cpu stay in force:
 *
 *   name | exec  text=NAME
 *   fork         parent=PID      makes pid and tid
 *   exit
 *   map          at= size= [offset= prot= inode=] text=PATH    an inode makes it shared
 *   kernel       likewise, with the address of _text as the offset
 *   malloc | mmap | label  at= size= [ip= caller= text=]
 *   free | munmap  at= [size=]
 *   op           n= at= [size= ip= ips= node= source= store=1 latency= walk=1 huge=1 modified=1]
 *   wait         n=NANOSECONDS
 *
 * Neighbouring op lines are shuffled together. Each sample takes a microsecond, and lies at a
 * random place in the size bytes of data and the ips bytes of code.
 */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/array.h"
#include "perfdata/alloc_codec.h"
#include "pmubench_uapi.h"
#include "record/ibs_record.h"
#include "stats/random.h"

#define CPUS 8
#define NODE_BYTES BIT(34)
#define ROUND 4096

enum key {
	PID,
	TID,
	CPU,
	PARENT,
	N,
	AT,
	SIZE,
	OFFSET,
	PROT,
	INODE,
	IP,
	IPS,
	CALLER,
	NODE,
	SOURCE,
	STORE,
	LATENCY,
	WALK,
	HUGE,
	MODIFIED,
	KEYS
};

static const char *const keys[KEYS] = {
	"pid",	  "tid",   "cpu",     "parent", "n",	"at",	    "size",
	"offset", "prot",  "inode",   "ip",	"ips",	"caller",   "node",
	"source", "store", "latency", "walk",	"huge", "modified",
};

/* By Zen 4's codes. L1 and L2 have none, and take two that are spare. */
static const char *const sources[] = { "l1", "l3", "near", "dram", "l2", "far" };

struct step {
	uint64_t of[KEYS];
	const char *text;
};

static struct writer writer;
static struct alloc_encoder encoder = { .writer = &writer };
static struct step *ops;
static size_t op_count;
static uint64_t now = 1, seed;

static void begin(const char *path)
{
	static struct machine_cpu cpus[CPUS];
	static struct machine_node nodes[] = { { .id = 0 }, { .id = 1 } };
	static struct memory_range ranges[] = { { 0, NODE_BYTES, 0 },
						{ NODE_BYTES, 2 * NODE_BYTES, 1 } };
	static struct file_event event = {
		{ .type = 11,
		  .sample_period = 65536,
		  .sample_type = IBS_SAMPLE_TYPE,
		  .sample_id_all = 1 },
		.name = "ibs_op//",
		.pmu = IBS_OP_PMU,
	};
	static struct preamble preamble = {
		{ .model = { .vendor_id = "AuthenticAMD", .family = 0x19, .model = 0x11 },
		  .cpus = cpus,
		  CPUS,
		  nodes,
		  2,
		  ranges,
		  2 },
		.events = &event,
		.event_count = 1,
	};

	for (unsigned int cpu = 0; cpu < CPUS; cpu++)
		cpulist_add(&nodes[cpu * 2 / CPUS].cpus, cpu);
	preamble.settings = json_pack("{s:s, s:s, s:i, s:s, s:b}", "source", "ibs", "unit", "op",
				      "period", 65536, "period_unit", "cycles", "allocs", true);
	if (writer_begin(&writer, open(path, O_RDWR | O_CREAT | O_TRUNC, 0600), path, &preamble))
		errx(1, "%s", error_message());
}

static uint64_t data3_of(const uint64_t *of)
{
	const uint64_t l2_miss = BIT(20), eight_bytes = 4 << 22, both_tlbs_missed = 0xc;
	const char *source = sources[of[SOURCE]];

	return (of[STORE] ? PMUBENCH_OP_STORE : PMUBENCH_OP_LOAD) | PMUBENCH_OP_LINEAR_VALID |
	       PMUBENCH_OP_PHYSICAL_VALID | eight_bytes | (of[SOURCE] ? PMUBENCH_OP_L1_MISS : 0) |
	       (of[SOURCE] && strcmp(source, "l2") ? l2_miss : 0) | of[LATENCY] << 32 |
	       of[HUGE] << 4 | (of[WALK] ? both_tlbs_missed | UINT64_C(30) << 48 : 0);
}

static struct pmubench_record make_sample(const uint64_t *of)
{
	uint64_t address = of[AT] + (of[SIZE] ? random_next(&seed) % of[SIZE] / 8 * 8 : 0);
	bool remote = of[NODE] != of[CPU] * 2 / CPUS;

	return (struct pmubench_record){
		PMUBENCH_RECORD_OP,
		of[CPU],
		now += 1000,
		.op = { .task = { .pid = of[PID], .tid = of[TID] },
			.ctl = BIT(18) | 65536 >> 4,
			.rip = of[IP] + (of[IPS] ? random_next(&seed) % of[IPS] / 16 * 16 : 0),
			.data2 = of[SOURCE] | remote << 4 | !of[MODIFIED] << 5,
			.data3 = data3_of(of),
			.linear = address,
			.physical = of[NODE] * NODE_BYTES + address % NODE_BYTES },
	};
}

static void end_round(void)
{
	alloc_encoder_flush(&encoder);
	writer_end_round(&writer);
}

/* As a recorder does, one CPU's samples after the other's. */
static void write_round(const struct pmubench_record *round, size_t count)
{
	const struct ibs_decoder decoder = { IBS_CAP_ZEN4, .has_hit_state = true };

	for (unsigned int cpu = 0; cpu < CPUS; cpu++)
		for (size_t i = 0; i < count; i++)
			if (round[i].cpu == cpu)
				ibs_record_write(&writer, &decoder, &round[i]);
	end_round();
}

static void run_ops(void)
{
	static struct pmubench_record round[ROUND];
	size_t left = 0, count = 0;

	for (size_t i = 0; i < op_count; i++)
		left += ops[i].of[N];
	while (left) {
		uint64_t pick = random_next(&seed) % left--;
		struct step *op = ops;

		for (; pick >= op->of[N]; op++)
			pick -= op->of[N];
		op->of[N]--;
		round[count++] = make_sample(op->of);
		if (count == ROUND || !left) {
			write_round(round, count);
			count = 0;
		}
	}
	op_count = 0;
}

static void put(const struct step *step, uint32_t type, uint16_t misc, const void *body,
		size_t size)
{
	const uint64_t *of = step->of;

	writer_record(&writer, (struct perf_event_header){ type, .misc = misc }, body, size,
		      step->text, &(struct record_origin){ of[PID], of[TID], of[CPU], ++now });
}

static void allocate(const struct step *step, enum alloc_kind kind)
{
	static uint32_t stacks;
	const uint64_t *of = step->of, frames[] = { of[IP], of[CALLER] };
	struct alloc_event event = { kind,  of[PID], of[TID],	      of[CPU],
				     ++now, of[AT],  .size = of[SIZE] };

	if (of[IP]) {
		event.stack = ++stacks;
		alloc_write_stack(&writer, event.stack, frames, of[CALLER] ? 2 : 1);
	}
	snprintf(event.name, sizeof(event.name), "%s", step->text ?: "");
	alloc_encode(&encoder, &event);
}

static void act(const char *verb, const struct step *step)
{
	static const char *const calls[ALLOC_KINDS] = { "malloc", "free", "mmap",
							"munmap", "",	  "label" };
	const uint64_t *of = step->of;
	struct fork_body task = { of[PID], of[PARENT], of[TID], of[PARENT], now };
	struct comm_body comm = { of[PID], of[TID] };
	struct mmap2_body map = {
		of[PID],
		of[TID],
		of[AT],
		of[SIZE],
		of[OFFSET],
		.inode = of[INODE],
		.protection = of[PROT],
		.flags = of[INODE] ? MAP_SHARED : MAP_PRIVATE,
	};

	for (enum alloc_kind kind = 0; kind < ALLOC_KINDS; kind++)
		if (!strcmp(verb, calls[kind]))
			return allocate(step, kind);
	if (!strcmp(verb, "name") || !strcmp(verb, "exec"))
		put(step, PERF_RECORD_COMM, *verb == 'e' ? PERF_RECORD_MISC_COMM_EXEC : 0, &comm,
		    sizeof(comm));
	else if (!strcmp(verb, "fork") || !strcmp(verb, "exit"))
		put(step, *verb == 'f' ? PERF_RECORD_FORK : PERF_RECORD_EXIT, 0, &task,
		    sizeof(task));
	else if (!strcmp(verb, "map") || !strcmp(verb, "kernel"))
		put(step, PERF_RECORD_MMAP2,
		    (*verb == 'k' ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER) |
			    (of[PROT] & PROT_EXEC ? 0 : PERF_RECORD_MISC_MMAP_DATA),
		    &map, sizeof(map));
	else if (!strcmp(verb, "wait"))
		now += of[N];
	else
		errx(2, "no verb '%s'", verb);
}

static size_t index_of(const char *word, const char *const *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!strcmp(word, words[i]))
			return i;
	errx(2, "no word '%s'", word);
}

static void parse(char *words, struct step *step)
{
	*step = (struct step){ .of = { step->of[PID], step->of[TID],
				       step->of[CPU], [PROT] = PROT_READ | PROT_WRITE } };
	while (words) {
		const char *name = strsep(&words, "="), *value;
		enum key key;

		if (!strcmp(name, "text")) {
			step->text = words;
			return;
		}
		key = index_of(name, keys, KEYS);
		value = strsep(&words, " ") ?: "";
		step->of[key] = key == SOURCE ? index_of(value, sources, ARRAY_SIZE(sources)) :
						strtoull(value, NULL, 0);
	}
}

int main(int argc, char **argv)
{
	struct step step = {};
	char line[4096];

	if (argc != 2)
		errx(2, "usage: synthesize FILE <SCRIPT");
	begin(argv[1]);
	while (fgets(line, sizeof(line), stdin)) {
		char *words = line, *verb;

		line[strcspn(line, "\n")] = '\0';
		verb = strsep(&words, " ");
		if (!*verb || *verb == '#')
			continue;
		parse(words, &step);
		if (!strcmp(verb, "op")) {
			if (array_append(ops, op_count, step))
				errx(1, "%s", error_message());
			continue;
		}
		run_ops();
		act(verb, &step);
	}
	run_ops();
	end_round();
	if (writer_finish(&writer, json_object()))
		errx(1, "%s", error_message());
	return 0;
}
