// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Finds the steps of a curve, steepest first. Slopes are taken over a ratio of counts, not a
 * number of points, so that dense and sparse sweeps give the same steps.
 */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/error.h"
#include "tlb/curve.h"

/* The ratio of counts over which a slope is taken. It bridges the landings in a ramp. */
#define WINDOW 1.2
/* A ramp goes on while it keeps this share of its steepest slope. */
#define RAMP_SLOPE 0.12
/* A step is this many standard errors high. */
#define LEAST_SIGMAS 4
/* A rise this high is kept however unsure, so that the answer does not say "no step". */
#define NOTABLE_HEIGHT 0.25
/* A plateau is at least this share of its ramp's width; otherwise the rise is a drift. */
#define LEAST_PLATEAU 0.25
/* A point that has made this share of the rise has left the plateau. */
#define VISIBLE 0.05
/* The share of the rise between two points that makes a cliff. */
#define CLIFF 0.35

/* Indices of points. */
struct span {
	size_t first, last;
};

static double count_at(const struct tlb_curve *curve, size_t i)
{
	return (double)curve->points[i].count;
}

static size_t ahead(const struct tlb_curve *curve, size_t i)
{
	return MIN(tlb_curve_find(curve, count_at(curve, i) * WINDOW), curve->count - 1);
}

static size_t behind(const struct tlb_curve *curve, size_t i)
{
	return MAX(tlb_curve_find(curve, floor(count_at(curve, i) / WINDOW) + 1), 1U) - 1;
}

static double height(const struct tlb_curve *curve, size_t first, size_t last)
{
	return curve->fit[last] - curve->fit[first];
}

/* @taken[i] counts the gaps before point i that belong to a rise already dealt with. */
static bool is_free(const size_t *taken, size_t first, size_t last)
{
	return taken[first] == taken[last];
}

static void take(const struct tlb_curve *curve, size_t *taken, struct span span)
{
	for (size_t i = span.first + 1; i < curve->count; i++)
		taken[i] += MIN(i, span.last) - span.first;
}

static struct span steepest(const struct tlb_curve *curve, const size_t *taken)
{
	struct span best = {};

	for (size_t i = 0; i < curve->count; i++) {
		size_t last = ahead(curve, i);

		if (is_free(taken, i, last) &&
		    height(curve, i, last) > height(curve, best.first, best.last))
			best = (struct span){ i, last };
	}
	return best;
}

/* Grows the steepest window to the whole ramp, then drops the flat ends. */
static struct span whole_ramp(const struct tlb_curve *curve, struct span span)
{
	double least = fmax(RAMP_SLOPE * height(curve, span.first, span.last), 2 * curve->noise);
	struct span wide = span;
	double flat;

	while (height(curve, behind(curve, wide.first), wide.first) > least)
		wide.first = behind(curve, wide.first);
	while (height(curve, wide.last, ahead(curve, wide.last)) > least)
		wide.last = ahead(curve, wide.last);

	span = wide;
	flat = height(curve, wide.first, wide.last);
	flat = fmin(fmax(flat / 50, curve->noise), flat / 5);
	while (height(curve, wide.first, span.first + 1) <= flat)
		span.first++;
	while (height(curve, span.last - 1, wide.last) <= flat)
		span.last--;
	return span;
}

static double share_at(const struct tlb_curve *curve, const struct tlb_step *step, size_t i)
{
	return (curve->fit[i] - step->rise.from) / step->rise.cycles;
}

/* The first point in @span that has made @share of the rise. */
static size_t reaching(const struct tlb_curve *curve, const struct tlb_step *step, struct span span,
		       double share)
{
	size_t i = span.first + 1;

	while (i < span.last && share_at(curve, step, i) < share)
		i++;
	return i;
}

/*
 * Past N entries of W ways, the share of loads that miss is (W + 1)(1 - N / count): a line in
 * 1 / count. Following it down finds a foot that noise hides. NaN if there is no such line.
 */
static double ramp_foot(const struct tlb_curve *curve, const struct tlb_step *step,
			struct span span)
{
	size_t first = reaching(curve, step, span, 0.1), end = reaching(curve, step, span, 0.7);
	double n = (double)(end - first), sx = 0, sy = 0, sxx = 0, sxy = 0, slope;

	for (size_t i = first; i < end; i++) {
		double x = step->start / count_at(curve, i), y = share_at(curve, step, i);

		sx += x;
		sy += y;
		sxx += x * x;
		sxy += x * y;
	}
	slope = n >= 2 ? (n * sxy - sx * sy) / (n * sxx - sx * sx) : 0;
	return slope < 0 ? step->start * n / (sx - sy / slope) : NAN;
}

/* Where the line through point @i and the one before meets the lower plateau. */
static double local_foot(const struct tlb_curve *curve, const struct tlb_step *step, size_t i)
{
	double before = share_at(curve, step, i - 1),
	       gap = count_at(curve, i) - count_at(curve, i - 1);

	return count_at(curve, i - 1) - gap * fmax(before, 0) / (share_at(curve, step, i) - before);
}

static void place_knee(const struct tlb_curve *curve, struct tlb_step *step, struct span span)
{
	double noise_share = 3 * curve->noise / step->rise.cycles;
	size_t risen = reaching(curve, step, span, fmin(fmax(noise_share, VISIBLE), 0.5));
	size_t steep = MAX(reaching(curve, step, span, 0.25), risen);
	double latest = count_at(curve, steep) - 1, foot = round(ramp_foot(curve, step, span));
	/* On a clean curve, a point on the plateau proves that its addresses fit. */
	double earliest = noise_share > VISIBLE ? step->start / WINDOW : step->start;

	earliest = round(fmax(earliest, local_foot(curve, step, risen)));
	step->knee = isnan(foot) ? count_at(curve, risen - 1) : fmin(fmax(foot, earliest), latest);
	step->knee_low = fmin(step->start, step->knee);
	step->knee_high = fmax(count_at(curve, risen) - 1, step->knee);
	if (isnan(foot))
		return;
	/* A ramp begins as far before the last flat point as it takes to become visible after it.
	 */
	step->knee_low = fmax(step->knee_low - (count_at(curve, risen) - step->start),
			      ceil(step->knee_low / WINDOW));
}

/*
 * A drift or a low shelf can come before a sheer rise. The knee is then at the rise, and the margin
 * keeps the rest.
 */
static void prefer_cliff(const struct tlb_curve *curve, struct tlb_step *step, struct span span)
{
	size_t top = reaching(curve, step, span, 0.45);
	double edge = count_at(curve, top - 1);

	if (share_at(curve, step, top) - share_at(curve, step, top - 1) < CLIFF ||
	    edge - step->start <= count_at(curve, top) - edge)
		return;
	step->knee = edge;
	step->knee_low = fmin(step->knee_low, edge);
	step->knee_high = count_at(curve, top) - 1;
}

/* The fit always levels the last two points, so they are a plateau only if they really agree. */
static bool is_cut_short(const struct tlb_curve *curve, const struct tlb_step *step,
			 struct span span)
{
	const struct tlb_point *last = &curve->points[curve->count - 1];
	double alike = fmax(3 * curve->noise, VISIBLE * step->rise.cycles);

	return span.last + 2 >= curve->count && fabs(last->cycles - last[-1].cycles) > alike;
}

static void add_step(struct tlb_curve *curve, struct span span)
{
	struct tlb_step step = { .start = count_at(curve, span.first),
				 .end = count_at(curve, span.last) };
	double least_plateau = fmin(pow(step.end / step.start, LEAST_PLATEAU), TLB_PLATEAU);

	if (!tlb_curve_rise(curve, step.start, step.end, &step.rise))
		return;
	step.noisy = step.rise.cycles <= LEAST_SIGMAS * step.rise.error;
	step.open = step.start < count_at(curve, 0) * least_plateau ||
		    step.end * least_plateau > count_at(curve, curve->count - 1) ||
		    is_cut_short(curve, &step, span);
	if (step.rise.cycles < (step.noisy ? NOTABLE_HEIGHT : TLB_LEAST_HEIGHT) * step.rise.from)
		return;
	place_knee(curve, &step, span);
	prefer_cliff(curve, &step, span);
	curve->steps[curve->step_count++] = step;
}

int tlb_curve_find_steps(struct tlb_curve *curve)
{
	size_t *taken = calloc(curve->count, sizeof(*taken));

	if (!taken)
		return error_nomem();
	for (int tries = 0; tries < TLB_MAX_STEPS; tries++) {
		struct span window = steepest(curve, taken), ramp;

		if (height(curve, window.first, window.last) <= 2 * curve->noise)
			break;
		ramp = whole_ramp(curve, window);
		/* What runs into a steeper rise is that one's foot or tail. */
		if (is_free(taken, MAX(ramp.first, 1U) - 1, MIN(ramp.last + 1, curve->count - 1)))
			add_step(curve, ramp);
		take(curve, taken, ramp);
	}
	free(taken);
	return 0;
}
