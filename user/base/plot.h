/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Charts as data. user/output/plot.h draws them. */
#ifndef BASE_PLOT_H
#define BASE_PLOT_H

#include "base/result.h"

struct plot_point {
	double x, y;
};

struct plot_line {
	char name[32];
	struct plot_point *points; /* by rising x */
	size_t count;
	bool minor; /* drawn faintly, and left out on a terminal */
};

/* A labelled place on the x axis. */
struct plot_mark {
	char name[64];
	double x;
};

#define PLOT_MAX_MARKS 16

/* Zero-initialise one to begin. On a logarithmic x axis, x is positive. */
struct plot {
	char title[160];
	const char *x_title, *y_title;
	enum unit_kind x_unit;
	bool x_linear;
	struct plot_line *lines;
	size_t line_count;
	struct plot_mark marks[PLOT_MAX_MARKS];
	size_t mark_count;
};

/* Adds a line of @count points for the caller to fill. It moves when the next is added. */
struct plot_line *plot_add_line(struct plot *plot, const char *name, size_t count);
void plot_free(struct plot *plot);

#define BAR_CHART_GROUPS 16
#define BAR_CHART_SERIES 4

struct bar {
	double value; /* NaN has a label only */
	char label[64];
};

/* Each group has a bar of each series. */
struct bar_chart {
	char title[160];
	const char *y_title, *groups[BAR_CHART_GROUPS], *series[BAR_CHART_SERIES];
	size_t group_count, series_count;
	struct bar bars[BAR_CHART_GROUPS][BAR_CHART_SERIES];
};

#endif
