/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * libpmubench: what the hardware did during a piece of your code, counted for one thread.
 * For C and C++, with GCC or Clang. Link with `pkg-config --libs pmubench`.
 *
 * Nothing here prints (but pmubench_print), exits, handles signals or changes errno. Nothing is
 * async-signal-safe. With PMUBENCH_DISABLE defined, named regions compile to nothing.
 */
#ifndef PMUBENCH_H
#define PMUBENCH_H

#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Named regions ---- */

/*
 * `pmubench-ctl regions -- PROGRAM` counts between these two, which otherwise cost two
 * instructions each. @name is a string literal or __func__. Regions nest, and need no set-up.
 */
#ifdef PMUBENCH_DISABLE
#define PMUBENCH_BEGIN(name) ((void)0)
#define PMUBENCH_END(name) ((void)0)
#else
#define PMUBENCH_BEGIN(name) PMUBENCH_MARK_(pmubench_mark_begin, name)
#define PMUBENCH_END(name) PMUBENCH_MARK_(pmubench_mark_end, name)
#endif

/* ---- Named memory ---- */

/*
 * Under `pmubench-ctl record --allocs`, makes a part of your own arena an object of its own, until
 * it is named again or its memory is freed. Otherwise it does nothing. Up to 127 bytes of @name are
 * copied; NULL takes the name away.
 */
void pmubench_name_range(const void *start, size_t size, const char *name);

/* ---- The short form ---- */

#define PMUBENCH_SET_EVENTS 16
/* In place of a count that was not measured. The call that gave it has returned an error. */
#define PMUBENCH_NOT_COUNTED UINT64_MAX

#define PMUBENCH_SWITCHED 0x1 /* the thread was switched out; what ran meanwhile is not counted */
#define PMUBENCH_MIGRATED 0x2 /* and came back on another CPU */
#define PMUBENCH_RETRIED 0x4  /* a read was interrupted: see @retries */

/* A set of events, for the thread that opened it. Its members are yours to read. */
struct pmubench {
	struct pmubench_meter *meter;

	/* From pmubench_open() */
	unsigned int event_count;
	const char *source;			/* "module", "perf" or "rusage" */
	const char *names[PMUBENCH_SET_EVENTS]; /* with ":u" added if the kernel is off limits */
	uint64_t floors[PMUBENCH_SET_EVENTS];	/* the noise floor: what an empty region costs */
	uint64_t floor_ns;

	/* From pmubench_stop(), less the floors */
	uint64_t counts[PMUBENCH_SET_EVENTS];
	uint64_t elapsed_ns;
	unsigned int flags;   /* PMUBENCH_SWITCHED and so on */
	unsigned int retries; /* each can add up to the floor to a count of instructions */
};

/*
 * Starts counting @events, as in "cycles,instructions:u,r01c2", for the calling thread. NULL takes
 * $PMUBENCH_EVENTS, or else a few common events that the machine has. Returns 0 or a negative
 * errno, which is -ENOSPC if the events do not fit the free counters.
 */
int pmubench_open(struct pmubench *set, const char *events);
/* Accepts NULL, and a set that is closed or failed to open. */
void pmubench_close(struct pmubench *set);
/* Why the calling thread's last call failed, and what to do about it. */
const char *pmubench_error(void);

/* void pmubench_start(struct pmubench *set) */
#define pmubench_start(set)                                                  \
	do {                                                                 \
		struct pmubench *pmubench_set_ = pmubench_before_start(set); \
		PMUBENCH_START_(pmubench_set_);                              \
	} while (0)

/*
 * int pmubench_stop(struct pmubench *set)
 *
 * Fills in what happened since pmubench_start(). Returns 0 or a negative errno: -ESTALE after
 * `pmubench-ctl disable`, -ENODATA if some events were not counted all the time, -EPERM in another
 * thread or a forked child.
 */
#define pmubench_stop(set)                          \
	__extension__({                             \
		struct pmubench *pmubench_set_;     \
		PMUBENCH_STOP_(set, pmubench_set_); \
		pmubench_after_stop(pmubench_set_); \
	})

/* Writes the last measurement as a table. Returns 0 or a negative errno. */
int pmubench_print(const struct pmubench *set, FILE *file);

/* Each event's total since pmubench_open(), with nothing subtracted. Fails as pmubench_stop(). */
static __inline__ int pmubench_read(const struct pmubench *set, uint64_t *totals);

/* ---- The rest is not for direct use ---- */

/*
 * The edges of a region are assembly, so that they cost the same instructions with any compiler
 * and options, and can be subtracted exactly. What they call keeps the vector registers.
 */
#define PMUBENCH_CLOBBERS_ "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "cc", "memory"

#define PMUBENCH_PAST_RED_ZONE_(code) \
	"lea -128(%%rsp), %%rsp\n\t" code "\n\tlea 128(%%rsp), %%rsp\n"

/* Each use has a word of its own: 0 at first, then its region's number, or -1 if none measures. */
#define PMUBENCH_MARK_(function, name)                                                       \
	__asm__ __volatile__(".pushsection .bss\n\t"                                         \
			     ".balign 4\n"                                                   \
			     "2:\t.zero 4\n\t"                                               \
			     ".popsection\n\t"                                               \
			     "cmpl $0, 2b(%%rip)\n\t"                                        \
			     "jl 3f\n\t"                                                     \
			     "lea 2b(%%rip), %%rdi\n\t"                                      \
			     "lea %c0(%%rip), %%rsi\n\t"                                     \
			     PMUBENCH_PAST_RED_ZONE_("call *" #function "@GOTPCREL(%%rip)")  \
			     "3:"                                                            \
			     : : "i"(name) : "rax", PMUBENCH_CLOBBERS_)

/*
 * Reads the module's struct pmubench_thread into the array at RSI. RDI is the meter, which begins:
 * 0 where in FS a thread has its number, 8 the page, 16 the last event times 8, 24 retries; and at
 * 336 has its owner's number. @check sets the flags from the page at R8. Where they meet @unfit, or
 * in any other case, @otherwise runs.
 */
#define PMUBENCH_READ_(check, unfit, otherwise) \
	"mov (%%rdi), %%rax\n\t"                \
	"mov %%fs:(%%rax), %%rax\n\t"           \
	"cmp 336(%%rdi), %%rax\n\t"             \
	"jne 4f\n\t"                            \
	"mov 8(%%rdi), %%r8\n"                  \
	"2:\tmov (%%r8), %%r9d\n\t"             \
	check "\n\t"                            \
	"j" unfit " 4f\n\t"                     \
	"mov 16(%%rdi), %%r10\n\t"              \
	"lfence\n"                              \
	"3:\tmov 56(%%r8,%%r10,4), %%ecx\n\t"   \
	"rdpmc\n\t"                             \
	"shl $32, %%rdx\n\t"                    \
	"or %%rdx, %%rax\n\t"                   \
	"sub 40(%%r8,%%r10,4), %%rax\n\t"       \
	"and 48(%%r8,%%r10,4), %%rax\n\t"       \
	"add 32(%%r8,%%r10,4), %%rax\n\t"       \
	"mov %%rax, (%%rsi,%%r10)\n\t"          \
	"sub $8, %%r10\n\t"                     \
	"jnc 3b\n\t"                            \
	"lfence\n\t"                            \
	"cmp (%%r8), %%r9d\n\t"                 \
	"je 5f\n\t"                             \
	"incq 24(%%rdi)\n\t"                    \
	"jmp 2b\n"                              \
	"4:\t" otherwise "5:"

/* A set begins with its meter, which has the two edges' counts at 32 and 184. */
#define PMUBENCH_EDGE_(set, closing)                                     \
	"lea " set ", %%r11\n\t"                                         \
	"mov (%%r11), %%rdi\n\t"                                         \
	"lea 32+152*" closing "(%%rdi), %%rsi\n\t"                       \
	PMUBENCH_READ_("cmpl $0, 4(%%r8)", "s", PMUBENCH_PAST_RED_ZONE_( \
		"push %%r11\n\t"                                         \
		"mov $" closing ", %%esi\n\t"                            \
		"call *pmubench_read_edge@GOTPCREL(%%rip)\n\t"           \
		"pop %%r11"))

#define PMUBENCH_START_(set) \
	__asm__ __volatile__(PMUBENCH_EDGE_("%0", "0") : : "m"(*(set)) : "rax", PMUBENCH_CLOBBERS_)
/* Hands @set on in @copy, so that it is evaluated once and nothing precedes the read. */
#define PMUBENCH_STOP_(set, copy)                                         \
	__asm__ __volatile__(PMUBENCH_EDGE_("%1", "1") "\tmov %%r11, %0" \
			     : "=a"(copy) : "m"(*(set)) : PMUBENCH_CLOBBERS_)

struct pmubench *pmubench_before_start(struct pmubench *set);
int pmubench_after_stop(struct pmubench *set);
int pmubench_read_totals(const struct pmubench *set, uint64_t *totals);

static __inline__ __attribute__((always_inline)) int pmubench_read(const struct pmubench *set,
								   uint64_t *totals)
{
	int declined;

	__asm__ __volatile__(PMUBENCH_READ_("cmpq $0, 4(%%r8)", "ne", "\n")
			     : "=@ccne"(declined) : "D"(set->meter), "S"(totals)
			     : "rax", "rcx", "rdx", "r8", "r9", "r10", "memory");
	return __builtin_expect(declined, 0) ? pmubench_read_totals(set, totals) : 0;
}

#ifdef __cplusplus
}

/* ---- Scope guards ---- */

#define PMUBENCH_INLINE_ __attribute__((always_inline))

/* Measures from here to the end of the block. */
class pmubench_guard {
public:
	PMUBENCH_INLINE_ explicit pmubench_guard(struct pmubench &set) : set_(set)
	{
		pmubench_start(&set);
	}
	PMUBENCH_INLINE_ ~pmubench_guard() { pmubench_stop(&set_); }
	pmubench_guard(const pmubench_guard &) = delete;
	pmubench_guard &operator=(const pmubench_guard &) = delete;

private:
	struct pmubench &set_;
};

/* A named region from here to the end of the block. */
#ifdef PMUBENCH_DISABLE
#define PMUBENCH_REGION(name) ((void)0)
#else
#define PMUBENCH_REGION(name) PMUBENCH_REGION_(name, __COUNTER__)
#endif

#define PMUBENCH_REGION_(name, number) PMUBENCH_REGION_AT_(name, number)
#define PMUBENCH_REGION_AT_(name, n)                                                        \
	static constexpr const char *pmubench_name_##n = name;                              \
	struct pmubench_region_##n {                                                        \
		PMUBENCH_INLINE_ ~pmubench_region_##n() { PMUBENCH_END(pmubench_name_##n); } \
	} pmubench_guard_##n;                                                               \
	PMUBENCH_BEGIN(pmubench_name_##n)
#endif

#endif
