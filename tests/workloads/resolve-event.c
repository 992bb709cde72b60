// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* resolve-event CPU EVENT: prints the microseconds that it takes, page faults included. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "events/event.h"

int main(int argc, char **argv)
{
	static struct event_list list;
	uint64_t start = monotonic_ns();
	struct event_cpu cpu;

	if (argc != 3)
		errx(2, "usage: resolve-event CPU EVENT");
	if (event_cpu_parse(argv[1], &cpu) || events_parse(&cpu, argv[2], &list))
		errx(2, "%s", error_message());
	printf("%" PRIu64 "\n", (monotonic_ns() - start) / 1000);
	return 0;
}
