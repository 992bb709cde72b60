// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Counts 1,000 dependent multiplies. Try: count cycles,instructions */
#include <pmubench.h>

int main(int argc, char **argv)
{
	struct pmubench set;
	long x = argc;

	if (pmubench_open(&set, argv[1])) {
		fprintf(stderr, "%s\n", pmubench_error());
		return 1;
	}
	pmubench_start(&set);
	__asm__ volatile(".rept 1000; imul %0, %0; .endr" : "+r"(x));
	pmubench_stop(&set);
	pmubench_print(&set, stdout);
	pmubench_close(&set);
}
