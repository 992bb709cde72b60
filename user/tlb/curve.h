/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Time against address count at one stride, and the steps in it. */
#ifndef TLB_CURVE_H
#define TLB_CURVE_H

#include <stdbool.h>

#include "tlb/series.h"

#define TLB_MAX_STEPS 16
/* A plateau's height is taken over this ratio of counts. */
#define TLB_PLATEAU 1.3

struct tlb_rise {
	double from, cycles; /* the lower plateau, and the height above it */
	double error;	     /* standard error of the height */
};

/* A sharp step or a ramp. Positions are address counts. */
struct tlb_step {
	double start, end;		  /* the nearest points on the two plateaus */
	double knee, knee_low, knee_high; /* the most addresses that still fit */
	struct tlb_rise rise;
	bool open;  /* the curve lacks one of the plateaus */
	bool noisy; /* the height is within its error */
};

struct tlb_curve {
	uint64_t stride;
	const struct tlb_point *points;
	size_t count;
	double noise; /* standard deviation of a point */
	double *fit;  /* never falls, and has no blips */
	double *scratch;
	struct tlb_step steps[TLB_MAX_STEPS];
	size_t step_count;
};

/* @points share a stride, are sorted, and outlive the curve. Free it after a failure too. */
int tlb_curve_init(struct tlb_curve *curve, const struct tlb_point *points, size_t count);
void tlb_curve_free(struct tlb_curve *curve);
/* From the plateau that ends at @start to the one that begins at @end; false without points there.
 */
bool tlb_curve_rise(const struct tlb_curve *curve, double start, double end, struct tlb_rise *rise);
/* The index of the first point with at least @count addresses, or the number of points. */
size_t tlb_curve_find(const struct tlb_curve *curve, double count);

/* Fills in the steps. */
int tlb_curve_find_steps(struct tlb_curve *curve);

#endif
