// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A table that now and then has to grow. Try: pmubench-ctl regions -- regions */
#include <pmubench.h>
#include <stdlib.h>
#include <string.h>

int main(void)
{
	char *table = NULL;

	for (size_t i = 0; i < 10000; i++) {
		PMUBENCH_BEGIN("insert");
		if (i % 200 == 0) {
			free(table);
			table = aligned_alloc(4096, 4096 * (i / 200 + 1));
			explicit_bzero(table, 4096 * (i / 200 + 1));
		}
		snprintf(table + i % 200 * 16, 16, "%zu", i);
		PMUBENCH_END("insert");
	}
	free(table);
}
