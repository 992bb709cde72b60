/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The points of a sweep, whether just measured or read from a file. */
#ifndef TLB_SERIES_H
#define TLB_SERIES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The mean time of a load, in a walk round @count addresses that lie @stride bytes apart. */
struct tlb_point {
	uint64_t stride, count;
	double cycles;
	double error; /* standard error; 0 if unknown */
};

/* A step is at least this share of the time below it. */
#define TLB_LEAST_HEIGHT 0.01

#define TLB_NAME_SIZE 96
#define TLB_MAX_POINTS 500000
#define TLB_MAX_STRIDES 256

/* One kind of memory on one device. */
struct tlb_series {
	char device[TLB_NAME_SIZE], memory[TLB_NAME_SIZE];
	uint64_t page_bytes; /* of a CPU: no entry covers more. Otherwise 0 */
	double clock_mhz;    /* 0 if unknown */
	struct tlb_point *points;
	size_t count, capacity;
};

int tlb_series_add(struct tlb_series *series, struct tlb_point point);
/* Orders the points by stride, then count, and keeps one of each. */
void tlb_series_sort(struct tlb_series *series);
/* In a sorted series: how many points, from @first on, have its stride. */
size_t tlb_series_run(const struct tlb_series *series, size_t first);
/* Whether the last of those points is clearly higher than the one before. */
bool tlb_run_ends_rising(const struct tlb_point *points, size_t run);
/* Device, memory and clock, as a heading. */
void tlb_series_name(const struct tlb_series *series, char *name, size_t size);
void tlb_series_free(struct tlb_series *series);

/* A comparison for qsort() and its kin. */
int tlb_point_compare(const void *left, const void *right);

#endif
