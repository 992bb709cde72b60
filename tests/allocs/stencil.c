// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* An OpenMP program with one large object, and a small one for each row. */
#include <stdio.h>
#include <stdlib.h>

#define SIDE 4096

int main(void)
{
	long(*grid)[SIDE], sum = 0;

	grid = malloc(SIDE * sizeof(*grid));
	if (!grid)
		return 1;
#pragma omp parallel for reduction(+ : sum)
	for (long row = 0; row < SIDE; row++) {
		long *scratch = calloc(SIDE, sizeof(*scratch));

		for (long i = 1; scratch && i < SIDE; i++)
			sum += grid[row][i] = scratch[i] = (scratch[i - 1] + row * i) % 1000;
		free(scratch);
	}
	printf("%ld %ld\n", sum, grid[SIDE / 2][SIDE / 2]);
	free(grid);
	return 0;
}
