/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What gpu-bench runs. A workload reads arrays A and B and writes OUT, so it can be repeated. */
#ifndef GPUBENCH_WORKLOAD_H
#define GPUBENCH_WORKLOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	ARRAY_A,
	ARRAY_B,
	ARRAY_OUT,
	ARRAYS
};

struct shape {
	uint64_t floats[ARRAYS];
	uint32_t length; /* of each sequence, in the sort and the Walsh transform */
};

struct job;

struct workload {
	const char *name, *fgpu_name;
	/* The least shape of which one pass touches @floats. */
	struct shape (*shape)(uint64_t floats);
	/* Turns random floats into a valid input, if not all are. */
	void (*prepare)(const struct shape *shape, float *a);
	int (*enqueue)(const struct job *job);
	/* NULL for a user's kernel. */
	void (*reference)(const struct shape *shape, const float *a, const float *b, float *out);
	double tolerance; /* of an element, relative to the root mean square of them all */
	bool streams;	  /* it touches each byte once, so that it has a bandwidth */
};

/* The first WORKLOADS_OF_FGPU are those of its experiment. */
#define WORKLOADS_OF_FGPU 6
extern const struct workload workloads[], user_workload;

/* By either name, in any case; "FILE" or "FILE:KERNEL" gives user_workload. */
int workload_find(const char *name, const struct workload **workload);

#endif
