// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * vm-walk CPU KIB: moves to CPU, and there reads 2^18 lines, round and round a buffer whose size
 * is a power of two. It does next to nothing else on that CPU, so whole-CPU counts are known.
 */
#include <err.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define LINES (1 << 18)

/*
 * Four lines take 35 instructions, 8 loads, of which 4 begin a line, and 8 branches, of which the
 * one that is seldom taken is mispredicted.
 */
static void walk(const char *buffer, uint64_t mask)
{
	uint64_t offset = 0, left = LINES;

	asm volatile("1:	mov (%2,%0), %%eax\n"
		     "	mov 8(%2,%0), %%eax\n"
		     "	add $64, %0\n"
		     "	and %3, %0\n"
		     "	test $0xc0, %0\n"
		     "	jz 2f\n"
		     "	nop\n"
		     "2:	dec %1\n"
		     "	jnz 1b"
		     : "+&r"(offset), "+&r"(left)
		     : "r"(buffer), "r"(mask)
		     : "rax", "memory");
}

int main(int argc, char **argv)
{
	size_t bytes = argc == 3 ? strtoul(argv[2], NULL, 10) << 10 : 0;
	char *buffer;
	cpu_set_t set;

	if (!bytes || bytes & (bytes - 1))
		errx(2, "usage: vm-walk CPU KIB");
	buffer = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (buffer == MAP_FAILED || madvise(buffer, bytes, MADV_NOHUGEPAGE) ||
	    madvise(buffer, bytes, MADV_POPULATE_WRITE))
		err(1, "buffer");
	CPU_ZERO(&set);
	CPU_SET(strtoul(argv[1], NULL, 10), &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "CPU %s", argv[1]);
	walk(buffer, bytes - 1);
	_exit(0);
}
