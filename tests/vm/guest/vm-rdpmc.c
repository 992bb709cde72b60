// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * vm-rdpmc INDEX: prints how far a counter moves between two rdpmc instructions with one other
 * instruction between them. It asks for no grant, so a fault ends it with SIGSEGV.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	uint32_t index, first, second;

	if (argc != 2)
		errx(2, "usage: vm-rdpmc INDEX");
	index = strtoul(argv[1], NULL, 0);
	asm volatile("rdpmc; mov %%eax, %0; rdpmc"
		     : "=&r"(first), "=&a"(second)
		     : "c"(index)
		     : "rdx");
	printf("%" PRIu32 "\n", second - first);
	return 0;
}
