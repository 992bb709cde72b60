/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Draws charts. A line chart has at least one point that is not on a minor line. */
#ifndef OUTPUT_PLOT_H
#define OUTPUT_PLOT_H

#include <stdio.h>

#include "base/plot.h"
#include "base/units.h"

/* In plain characters, 78 columns wide. */
void plot_text(FILE *file, const struct plot *plot);
/* One image, with the charts below one another. */
void plot_svg(FILE *file, const struct plot *plots, size_t count);
void plot_svg_bars(FILE *file, const struct bar_chart *chart);

/* For those above: an axis from tick 0 to tick @ticks, with round values at the ticks. */
struct plot_axis {
	double low, step; /* of log2(value), if logarithmic */
	int ticks;
	bool logarithmic;
};

struct plot_axes {
	struct plot_axis x, y;
};

struct plot_axis plot_linear_axis(double low, double high);
struct plot_axes plot_axes(const struct plot *plot, bool with_minor, int most_x_ticks);
/* From 0 at the axis's start to 1 at its end. */
double plot_position(const struct plot_axis *axis, double value);
struct units_text plot_tick(const struct plot_axis *axis, int tick, enum unit_kind unit);

#endif
