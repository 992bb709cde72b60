/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The workloads' answers, computed on the CPU by the plainest method. */
#ifndef GPUBENCH_REFERENCE_H
#define GPUBENCH_REFERENCE_H

#include "gpubench/workload.h"

void reference_add(const struct shape *shape, const float *a, const float *b, float *out);
void reference_scalar(const struct shape *shape, const float *a, const float *b, float *out);
void reference_matrix(const struct shape *shape, const float *a, const float *b, float *out);
void reference_sort(const struct shape *shape, const float *a, const float *b, float *out);
void reference_walsh(const struct shape *shape, const float *a, const float *b, float *out);
void reference_flux(const struct shape *shape, const float *a, const float *b, float *out);
void reference_copy(const struct shape *shape, const float *a, const float *b, float *out);

#endif
