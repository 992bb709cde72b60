// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "gpubench/reference.h"
#include "kernels/workloads.h"

void reference_add(const struct shape *shape, const float *a, const float *b, float *out)
{
	for (uint64_t i = 0; i < shape->floats[ARRAY_OUT]; i++)
		out[i] = a[i] + b[i];
}

void reference_scalar(const struct shape *shape, const float *a, const float *b, float *out)
{
	uint64_t length = shape->floats[ARRAY_A] / shape->floats[ARRAY_OUT];

	for (uint64_t pair = 0; pair < shape->floats[ARRAY_OUT]; pair++) {
		double sum = 0;

		for (uint64_t i = pair * length; i < (pair + 1) * length; i++)
			sum += (double)a[i] * b[i];
		out[pair] = (float)sum;
	}
}

void reference_matrix(const struct shape *shape, const float *a, const float *b, float *out)
{
	for (uint64_t row = 0; row < shape->floats[ARRAY_OUT]; row += MATRIX_SIDE) {
		float sums[MATRIX_SIDE] = {};

		for (size_t k = 0; k < MATRIX_SIDE; k++)
			for (size_t column = 0; column < MATRIX_SIDE; column++)
				sums[column] += a[row + k] * b[k * MATRIX_SIDE + column];
		memcpy(out + row, sums, sizeof(sums));
	}
}

void reference_copy(const struct shape *shape, const float *a, const float *b UNUSED, float *out)
{
	memcpy(out, a, shape->floats[ARRAY_OUT] * sizeof(*out));
}

static int compare(const void *left, const void *right)
{
	const float *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

void reference_sort(const struct shape *shape, const float *a, const float *b, float *out)
{
	reference_copy(shape, a, b, out);
	for (uint64_t first = 0; first < shape->floats[ARRAY_OUT]; first += shape->length)
		qsort(out + first, shape->length, sizeof(*out), compare);
}

static void walsh_step(float *values, uint32_t length, uint32_t stride)
{
	for (float *low = values; low < values + length; low += 2 * stride) {
		for (uint32_t i = 0; i < stride; i++) {
			float sum = low[i] + low[i + stride];

			low[i + stride] = low[i] - low[i + stride];
			low[i] = sum;
		}
	}
}

void reference_walsh(const struct shape *shape, const float *a, const float *b, float *out)
{
	reference_copy(shape, a, b, out);
	for (uint64_t first = 0; first < shape->floats[ARRAY_OUT]; first += shape->length)
		for (uint32_t stride = 1; stride < shape->length; stride *= 2)
			walsh_step(out + first, shape->length, stride);
}

/* Of the cell's @part-th quantity, along the axis whose momentum is its @axis-th. */
static double euler_flux(const float *cell, int axis, int part)
{
	double momentum_squared = (double)cell[1] * cell[1] + (double)cell[2] * cell[2];
	double pressure = (FLUX_GAMMA - 1) * (cell[3] - momentum_squared / (2 * cell[0]));
	double carried = part == 3 ? cell[3] + pressure : cell[part];

	return carried * cell[axis] / cell[0] + (part == axis ? pressure : 0);
}

void reference_flux(const struct shape *shape, const float *a, const float *b UNUSED, float *out)
{
	uint64_t height = shape->floats[ARRAY_OUT] / 4 / FLUX_WIDTH;

	for (uint64_t cell = 0; cell < height * FLUX_WIDTH; cell++) {
		uint64_t x = cell % FLUX_WIDTH, y = cell / FLUX_WIDTH;
		const float *east = a + 4 * (y * FLUX_WIDTH + (x + 1) % FLUX_WIDTH);
		const float *west = a + 4 * (y * FLUX_WIDTH + (x + FLUX_WIDTH - 1) % FLUX_WIDTH);
		const float *north = a + 4 * ((y + 1) % height * FLUX_WIDTH + x);
		const float *south = a + 4 * ((y + height - 1) % height * FLUX_WIDTH + x);

		for (int i = 0; i < 4; i++) {
			double here = a[4 * cell + i];
			double outflow = euler_flux(east, 1, i) - euler_flux(west, 1, i) +
					 euler_flux(north, 2, i) - euler_flux(south, 2, i);
			double curvature = east[i] + west[i] + north[i] + south[i] - 4 * here;

			out[4 * cell + i] =
				(float)(here - FLUX_STEP * outflow + FLUX_VISCOSITY * curvature);
		}
	}
}
