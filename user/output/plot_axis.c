// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>

#include "output/plot.h"

#define MOST_Y_TICKS 5

static struct plot_axis axis_with_step(double low, double high, double step, bool logarithmic)
{
	struct plot_axis axis = { .step = step, .logarithmic = logarithmic };

	axis.low = logarithmic ? floor(low) : floor(low / step) * step;
	axis.ticks = (int)fmax(ceil((high - axis.low) / step), 1);
	return axis;
}

static struct plot_axis log_axis(double low, double high, int most_ticks)
{
	double step = ceil((log2(high) - floor(log2(low))) / most_ticks);

	return axis_with_step(log2(low), log2(high), fmax(step, 1), true);
}

/* Steps of 1, 2 or 5 times a power of ten. A flat line is not magnified until it looks rough. */
struct plot_axis plot_linear_axis(double low, double high)
{
	double least = fmax(high - low, fmax(fabs(high) / 20, 1e-6)) / MOST_Y_TICKS;
	double decade = pow(10, floor(log10(least))), step = 10 * decade;

	if (least <= 2 * decade)
		step = 2 * decade;
	else if (least <= 5 * decade)
		step = 5 * decade;
	return axis_with_step(low, high, step, false);
}

struct plot_axes plot_axes(const struct plot *plot, bool with_minor, int most_x_ticks)
{
	struct plot_point low = { INFINITY, INFINITY }, high = { -INFINITY, -INFINITY };

	for (size_t i = 0; i < plot->line_count; i++) {
		const struct plot_line *line = &plot->lines[i];

		for (size_t j = 0; j < line->count && (with_minor || !line->minor); j++) {
			low.x = fmin(low.x, line->points[j].x);
			low.y = fmin(low.y, line->points[j].y);
			high.x = fmax(high.x, line->points[j].x);
			high.y = fmax(high.y, line->points[j].y);
		}
	}
	if (plot->x_linear)
		return (struct plot_axes){ plot_linear_axis(low.x, high.x),
					   plot_linear_axis(low.y, high.y) };
	return (struct plot_axes){ log_axis(low.x, high.x, most_x_ticks),
				   plot_linear_axis(low.y, high.y) };
}

double plot_position(const struct plot_axis *axis, double value)
{
	double offset = (axis->logarithmic ? log2(value) : value) - axis->low;

	return fmin(fmax(offset / (axis->step * axis->ticks), 0), 1);
}

struct units_text plot_tick(const struct plot_axis *axis, int tick, enum unit_kind unit)
{
	double value = axis->low + tick * axis->step;
	struct units_text label;

	if (axis->logarithmic)
		value = exp2(value);
	if (unit == UNIT_BYTES && value < 0x1p64)
		return units_bytes((uint64_t)value);
	snprintf(label.text, sizeof(label.text), "%g", value);
	return label;
}
