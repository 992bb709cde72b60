// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* vm-loop KIND N: loops whose every instruction is known, to check the model against. */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The address is fixed, so that tests can tell which samples are in the buffer. */
#define BUFFER_ADDRESS ((void *)0x10000000)
#define BUFFER_BYTES (16 << 20)
#define PAGE_BYTES 4096
#define LINE_BYTES 64
#define WORD_OFFSET 0x44
#define PAGEMAP_FRAME ((UINT64_C(1) << 55) - 1)

static char *buffer;

/* A pass is 8 instructions, 3 branches, 4 loads and 3 stores; the call steps over the red zone. */
static void mix(uint64_t passes)
{
	asm volatile("	sub $128, %%rsp\n"
		     "	jmp 2f\n"
		     "1:	ret\n"
		     "2:	mov (%1), %%rax\n"
		     "	mov %%rax, 8(%1)\n"
		     "	movdqu 16(%1), %%xmm0\n"
		     "	lock incq 32(%1)\n"
		     "	call 1b\n"
		     "	dec %0\n"
		     "	jnz 2b\n"
		     "	add $128, %%rsp"
		     : "+r"(passes)
		     : "r"(buffer)
		     : "rax", "xmm0", "memory");
}

/* A pass is 4 instructions and 1 store, which takes a page fault and starts again. */
static void fault(uint64_t pages)
{
	char *page = buffer;

	asm volatile("1:	movb $1, (%1)\n"
		     "	add %2, %1\n"
		     "	dec %0\n"
		     "	jnz 1b"
		     : "+r"(pages), "+r"(page)
		     : "i"(PAGE_BYTES)
		     : "memory");
}

/* One instruction, with a store for each byte and a page fault for each page. */
static void repeat(uint64_t bytes)
{
	char *start = buffer;

	asm volatile("rep stosb" : "+c"(bytes), "+D"(start) : "a"(0) : "memory");
}

/* A level is 3 instructions down and a return, which leads to that same return. */
static void recurse(uint64_t depth)
{
	asm volatile("	mov %%rsp, %%rbx\n"
		     "	mov %1, %%rsp\n"
		     "	call 1f\n"
		     "	jmp 3f\n"
		     "1:	dec %0\n"
		     "	jz 2f\n"
		     "	call 1b\n"
		     "2:	ret\n"
		     "3:	mov %%rbx, %%rsp"
		     : "+r"(depth)
		     : "r"(buffer + BUFFER_BYTES)
		     : "rbx", "memory");
}

/* Loads one word again and again, and prints its physical address. */
static void word(uint64_t loads)
{
	volatile uint32_t *address = (uint32_t *)(buffer + WORD_OFFSET);
	int pagemap = open("/proc/self/pagemap", O_RDONLY);
	uint64_t entry;

	*address = 1;
	while (loads--)
		(void)*address;
	if (pread(pagemap, &entry, sizeof(entry), (uintptr_t)buffer / PAGE_BYTES * sizeof(entry)) <
	    0)
		err(1, "pagemap");
	printf("%" PRIx64 "\n", (entry & PAGEMAP_FRAME) * PAGE_BYTES + WORD_OFFSET);
}

/* Loads each line of a buffer that no cache can hold. */
static void scan(uint64_t passes)
{
	const volatile char *bytes = buffer;

	if (madvise(buffer, BUFFER_BYTES, MADV_POPULATE_WRITE))
		err(1, "madvise");
	while (passes--)
		for (size_t i = 0; i < BUFFER_BYTES; i += LINE_BYTES)
			(void)bytes[i];
}

static void pin(unsigned int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "CPU %u", cpu);
}

/* Loads on CPU 0 the lines that CPU 1 has just written. */
static void share(uint64_t passes)
{
	const size_t shared_bytes = 64 << 10;
	volatile char *bytes = buffer;

	while (passes--) {
		pin(1);
		for (size_t i = 0; i < shared_bytes; i += LINE_BYTES)
			bytes[i] = 1;
		pin(0);
		for (size_t i = 0; i < shared_bytes; i += LINE_BYTES)
			(void)bytes[i];
	}
}

static const struct {
	const char *name;
	void (*run)(uint64_t count);
	uint64_t max;
} loops[] = {
	{ "mix", mix, UINT64_MAX },	    { "fault", fault, BUFFER_BYTES / PAGE_BYTES },
	{ "repeat", repeat, BUFFER_BYTES }, { "recurse", recurse, BUFFER_BYTES / sizeof(void *) },
	{ "word", word, UINT64_MAX },	    { "scan", scan, UINT64_MAX },
	{ "share", share, UINT64_MAX },
};

int main(int argc, char **argv)
{
	uint64_t count = argc == 3 ? strtoull(argv[2], NULL, 10) : 0;

	buffer = mmap(BUFFER_ADDRESS, BUFFER_BYTES, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	if (buffer == MAP_FAILED || madvise(buffer, BUFFER_BYTES, MADV_NOHUGEPAGE))
		err(1, "buffer");

	for (size_t i = 0; count && i < sizeof(loops) / sizeof(loops[0]); i++) {
		if (!strcmp(argv[1], loops[i].name) && count <= loops[i].max) {
			loops[i].run(count);
			return 0;
		}
	}
	errx(2, "usage: vm-loop mix|fault|repeat|recurse|word|scan|share N");
}
