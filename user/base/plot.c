// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>
#include <stdlib.h>

#include "base/plot.h"

struct plot_line *plot_add_line(struct plot *plot, const char *name, size_t count)
{
	struct plot_line *lines = reallocarray(plot->lines, plot->line_count + 1, sizeof(*lines));
	struct plot_line *line;

	if (!lines)
		return NULL;
	plot->lines = lines;
	line = &lines[plot->line_count];
	*line = (struct plot_line){ .points = calloc(count, sizeof(*line->points)),
				    .count = count };
	if (!line->points)
		return NULL;
	snprintf(line->name, sizeof(line->name), "%s", name);
	plot->line_count++;
	return line;
}

void plot_free(struct plot *plot)
{
	for (size_t i = 0; i < plot->line_count; i++)
		free(plot->lines[i].points);
	free(plot->lines);
	*plot = (struct plot){};
}
