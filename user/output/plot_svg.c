// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "output/plot.h"

#define WIDTH 900
#define HEIGHT 440
#define LEFT 70
#define RIGHT 740
#define TOP 44
#define BOTTOM 384
#define LINE_HEIGHT 18
#define X_TICKS 9

/* Okabe and Ito's colours, which colour-blind readers can tell apart. */
static const char *const colours[] = { "#0072b2", "#d55e00", "#009e73", "#cc79a7",
				       "#e69f00", "#56b4e9", "#000000" };

/* XML has no way to write controls, U+FFFE or U+FFFF. */
static void put_escaped(FILE *file, const char *text)
{
	for (size_t length; *text; text += MAX(length, 1)) {
		length = text_char_length(text);
		if (strchr("<>&", *text))
			fprintf(file, "&#%d;", *text);
		else if (!length || (unsigned char)*text < ' ' ||
			 !strncmp(text, "\xef\xbf\xbe", 3) || !strncmp(text, "\xef\xbf\xbf", 3))
			fputc('?', file);
		else
			fwrite(text, 1, length, file);
	}
}

static void put_text(FILE *file, double x, double y, const char *attributes, const char *text)
{
	fprintf(file, "<text x='%.1f' y='%.1f' %s>", x, y, attributes);
	put_escaped(file, text);
	fputs("</text>\n", file);
}

static double x_at(double position)
{
	return LEFT + position * (RIGHT - LEFT);
}

static double y_at(double position)
{
	return BOTTOM - position * (BOTTOM - TOP);
}

static void put_frame(FILE *file, const char *title, const char *y_title,
		      const struct plot_axis *axis)
{
	for (int tick = 0; tick <= axis->ticks; tick++) {
		double y = y_at((double)tick / axis->ticks);

		fprintf(file, "<path d='M%d %.1fH%d' stroke='#e4e4e4'/>\n", LEFT, y, RIGHT);
		put_text(file, LEFT - 8, y + 4, "text-anchor='end'",
			 plot_tick(axis, tick, UNIT_NONE).text);
	}
	put_text(file, LEFT, TOP - LINE_HEIGHT, "font-size='15' font-weight='bold'", title);
	put_text(file, -y_at(0.5), 22, "text-anchor='middle' transform='rotate(-90)'", y_title);
}

static void put_axes(FILE *file, const struct plot *plot, const struct plot_axes *axes)
{
	for (int tick = 0; tick <= axes->x.ticks; tick++) {
		double x = x_at((double)tick / axes->x.ticks);

		fprintf(file, "<path d='M%.1f %dV%d' stroke='#e4e4e4'/>\n", x, TOP, BOTTOM);
		put_text(file, x, BOTTOM + LINE_HEIGHT, "text-anchor='middle'",
			 plot_tick(&axes->x, tick, plot->x_unit).text);
	}
	put_frame(file, plot->title, plot->y_title, &axes->y);
	put_text(file, x_at(0.5), BOTTOM + 42, "text-anchor='middle'", plot->x_title);
}

static void put_line(FILE *file, const struct plot_line *line, size_t index,
		     const struct plot_axes *axes)
{
	size_t legend_y = TOP + 8 + index * LINE_HEIGHT;

	fprintf(file, "<path fill='none' stroke='%s' %s d='", colours[index % ARRAY_SIZE(colours)],
		line->minor ? "opacity='0.45'" : "stroke-width='2.5'");
	for (size_t i = 0; i < line->count; i++)
		fprintf(file, "%c%.1f %.1f", i ? 'L' : 'M',
			x_at(plot_position(&axes->x, line->points[i].x)),
			y_at(plot_position(&axes->y, line->points[i].y)));
	if (legend_y < HEIGHT)
		fprintf(file, "M%d %zuh20", RIGHT + 14, legend_y);
	fputs("'/>\n", file);
	if (legend_y < HEIGHT)
		put_text(file, RIGHT + 40, (double)legend_y + 4, "", line->name);
}

static void put_plot(FILE *file, const struct plot *plot)
{
	struct plot_axes axes = plot_axes(plot, true, X_TICKS);

	put_axes(file, plot, &axes);
	for (size_t i = 0; i < plot->line_count; i++)
		put_line(file, &plot->lines[i], i, &axes);
	for (size_t i = 0; i < plot->mark_count; i++) {
		double x = x_at(plot_position(&axes.x, plot->marks[i].x));

		fprintf(file, "<path d='M%.1f %dV%d' stroke='#444' stroke-dasharray='4'/>\n", x,
			TOP, BOTTOM);
		/* On the left, where a rising curve leaves room. */
		put_text(file, x - 4, TOP + LINE_HEIGHT * (double)(i + 1), "text-anchor='end'",
			 plot->marks[i].name);
	}
}

static void put_header(FILE *file, size_t count)
{
	fprintf(file,
		"<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %zu' "
		"font-family='sans-serif' font-size='12'>\n"
		"<rect width='100%%' height='100%%' fill='white'/>\n",
		WIDTH, count * HEIGHT);
}

void plot_svg(FILE *file, const struct plot *plots, size_t count)
{
	put_header(file, count);
	for (size_t i = 0; i < count; i++) {
		fprintf(file, "<g transform='translate(0 %zu)'>\n", i * HEIGHT);
		put_plot(file, &plots[i]);
		fputs("</g>\n", file);
	}
	fputs("</svg>\n", file);
}

static struct plot_axis bar_axis(const struct bar_chart *chart)
{
	double low = 0, high = 1;

	for (size_t group = 0; group < chart->group_count; group++) {
		for (size_t i = 0; i < chart->series_count; i++) {
			low = fmin(low, chart->bars[group][i].value);
			high = fmax(high, chart->bars[group][i].value);
		}
	}
	/* With room for the highest bar's label. */
	return plot_linear_axis(low, high + (high - low) / 2);
}

static void put_box(FILE *file, double x, double y, double width, double height, size_t series)
{
	fprintf(file, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'/>\n", x, y,
		width, height, colours[series]);
}

static void put_bars(FILE *file, const struct bar_chart *chart, size_t group,
		     const struct plot_axis *axis)
{
	double groups = (double)chart->group_count, zero = y_at(plot_position(axis, 0));
	double width = (RIGHT - LEFT) / groups / (double)(chart->series_count + 1);

	for (size_t i = 0; i < chart->series_count; i++) {
		const struct bar *bar = &chart->bars[group][i];
		double x = x_at((double)group / groups) + width * ((double)i + 0.5);
		double end = isnan(bar->value) ? zero : y_at(plot_position(axis, bar->value));

		put_box(file, x, fmin(end, zero), width - 1, fabs(end - zero), i);
		put_text(file, 4 - fmin(end, zero), x + width / 2 + 3,
			 "font-size='11' transform='rotate(-90)'", bar->label);
	}
	put_text(file, x_at(((double)group + 0.5) / groups), BOTTOM + LINE_HEIGHT,
		 "text-anchor='middle'", chart->groups[group]);
}

void plot_svg_bars(FILE *file, const struct bar_chart *chart)
{
	struct plot_axis axis = bar_axis(chart);

	put_header(file, 1);
	put_frame(file, chart->title, chart->y_title, &axis);
	for (size_t group = 0; group < chart->group_count; group++)
		put_bars(file, chart, group, &axis);
	for (size_t i = 0; i < chart->series_count; i++) {
		double y = TOP + LINE_HEIGHT * (double)i;

		put_box(file, RIGHT + 14, y, 20, 12, i);
		put_text(file, RIGHT + 40, y + 11, "", chart->series[i]);
	}
	fputs("</svg>\n", file);
}
