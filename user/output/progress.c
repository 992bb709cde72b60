// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>
#include <sys/param.h>

#include "base/util.h"
#include "output/progress.h"
#include "output/terminal.h"

#define BAR_WIDTH 24
#define LABEL_WIDTH 44
#define REDRAW_NS (100 * NSEC_PER_MSEC)

static uint64_t drawn_at;
static int drawn_width;

void progress_show(const char *label, double done)
{
	char bar[BAR_WIDTH + 1] = "", line[BAR_WIDTH + LABEL_WIDTH + 16];
	uint64_t now = monotonic_ns();
	size_t columns;

	if (now - drawn_at < REDRAW_NS)
		return;
	drawn_at = now;
	columns = terminal_columns(stderr);
	if (!columns)
		return;

	done = fmin(fmax(done, 0), 1);
	for (int i = 0; i < BAR_WIDTH; i++)
		bar[i] = i + 0.5 < done * BAR_WIDTH ? '#' : '.';
	/* A line that wrapped could not be overwritten. */
	snprintf(line, MIN(sizeof(line), columns), "[%s] %3.0f%% %-*.*s", bar, 100 * done,
		 LABEL_WIDTH, LABEL_WIDTH, label);
	fputc('\r', stderr);
	terminal_put(stderr, line);
	fflush(stderr);
	drawn_width = terminal_length(line);
}

void progress_clear(void)
{
	if (drawn_width)
		fprintf(stderr, "\r%*s\r", drawn_width, "");
	fflush(stderr);
	drawn_width = 0;
}
