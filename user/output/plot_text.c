// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>
#include <string.h>

#include "output/plot.h"
#include "output/terminal.h"

#define MARGIN 8
#define COLUMNS 65
#define X_TICKS 6
#define LEAST_ROWS 12
#define MOST_ROWS 18

static const char symbols[] = "*o+x#@";

struct canvas {
	struct plot_axes axes;
	int rows_per_tick, top;
	char cells[MOST_ROWS + 1][COLUMNS + 1];
};

static int column_of(const struct canvas *canvas, double x)
{
	return (int)lround(plot_position(&canvas->axes.x, x) * (COLUMNS - 1));
}

static void draw(struct canvas *canvas, const struct plot *plot)
{
	size_t drawn = 0;

	for (int row = 0; row <= canvas->top; row++) {
		memset(canvas->cells[row], ' ', COLUMNS);
		for (size_t i = 0; i < plot->mark_count; i++)
			canvas->cells[row][column_of(canvas, plot->marks[i].x)] = ':';
	}
	for (const struct plot_line *line = plot->lines; line < plot->lines + plot->line_count;
	     line++) {
		for (size_t i = 0; i < line->count && !line->minor; i++) {
			long row = lround(plot_position(&canvas->axes.y, line->points[i].y) *
					  canvas->top);

			canvas->cells[row][column_of(canvas, line->points[i].x)] =
				symbols[drawn % strlen(symbols)];
		}
		drawn += !line->minor;
	}
}

static void print_rows(FILE *file, const struct canvas *canvas)
{
	for (int row = canvas->top; row >= 0; row--) {
		struct units_text label = {};
		int length = COLUMNS;

		if (row % canvas->rows_per_tick == 0)
			label = plot_tick(&canvas->axes.y, row / canvas->rows_per_tick, UNIT_NONE);
		while (length && canvas->cells[row][length - 1] == ' ')
			length--;
		fprintf(file, "%*s |%.*s\n", MARGIN - 2, label.text, length, canvas->cells[row]);
	}
}

static void print_x_axis(FILE *file, const struct plot_axis *axis, enum unit_kind unit)
{
	char rule[COLUMNS + 1] = "";
	int printed = 0;

	memset(rule, '-', COLUMNS);
	for (int tick = 0; tick <= axis->ticks; tick++)
		rule[tick * (COLUMNS - 1) / axis->ticks] = '+';
	fprintf(file, "%*s%s\n", MARGIN, "", rule);

	for (int tick = 0; tick <= axis->ticks; tick++) {
		struct units_text label = plot_tick(axis, tick, unit);
		int centre = MARGIN + tick * (COLUMNS - 1) / axis->ticks;

		printed +=
			fprintf(file, "%*s", centre + (int)(strlen(label.text) + 1) / 2 - printed,
				label.text);
	}
	fputc('\n', file);
}

static void print_legend(FILE *file, const struct plot *plot)
{
	size_t drawn = 0;

	for (size_t i = 0; i < plot->line_count; i++) {
		if (plot->lines[i].minor)
			continue;
		fprintf(file, "%s%c ", drawn % 3 ? "   " : "\n\t",
			symbols[drawn % strlen(symbols)]);
		terminal_put(file, plot->lines[i].name);
		drawn++;
	}
	fputc('\n', file);
}

void plot_text(FILE *file, const struct plot *plot)
{
	struct canvas canvas = { .axes = plot_axes(plot, false, X_TICKS) };

	canvas.rows_per_tick = (LEAST_ROWS + canvas.axes.y.ticks - 1) / canvas.axes.y.ticks;
	canvas.top = canvas.rows_per_tick * canvas.axes.y.ticks;
	draw(&canvas, plot);

	terminal_put(file, plot->title);
	fputc('\n', file);
	print_rows(file, &canvas);
	print_x_axis(file, &canvas.axes.x, plot->x_unit);
	fprintf(file, "%*s%s by %s", MARGIN, "", plot->y_title, plot->x_title);
	print_legend(file, plot);
}
