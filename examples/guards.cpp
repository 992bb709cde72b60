// SPDX-License-Identifier: GPL-2.0-only OR MIT
// Both scope guards. Run it alone, and under: pmubench-ctl regions --
#include <map>
#include <pmubench.h>

static void fill(std::map<int, int> &squares)
{
	for (int i = 0; i < 10000; i++) {
		PMUBENCH_REGION("insert");
		squares[i] = i * i;
	}
}

int main()
{
	std::map<int, int> squares;
	pmubench set;

	if (pmubench_open(&set, nullptr))
		return fprintf(stderr, "%s\n", pmubench_error()), 1;
	{
		pmubench_guard guard(set);
		fill(squares);
	}
	pmubench_print(&set, stdout);
	pmubench_close(&set);
}
