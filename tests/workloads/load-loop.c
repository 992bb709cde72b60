// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* load-loop LOADS [OTHERS]: so many million loads that miss L1, then ops that touch no memory. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#define LOADS 250
#define STRIDE 1024

int main(int argc, char **argv)
{
	static char buffer[LOADS * STRIDE];

	if (argc < 2)
		errx(2, "usage: load-loop LOADS [OTHERS], in millions");
	/* Untouched, its pages would all be the one page of zeros. */
	memset(buffer, 1, sizeof(buffer));
	for (long turns = strtol(argv[1], NULL, 10) * (1000000 / LOADS); turns > 0; turns--)
		asm volatile(".set offset, 0\n"
			     ".rept %c1\n"
			     "mov offset(%0), %%eax\n"
			     ".set offset, offset + %c2\n"
			     ".endr"
			     :
			     : "r"(buffer), "i"(LOADS), "i"(STRIDE)
			     : "eax", "memory");
	for (long turns = argc > 2 ? strtol(argv[2], NULL, 10) * 500000 : 0; turns > 0; turns--)
		asm volatile("");
	return 0;
}
