// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Every access goes through pmubench_gpu_device.h, so each kernel serves any colouring. */
#include "device.h"
#include "workloads.h"

#define TILE_QUADS (TILE_FLOATS / 4)
#define MATRIX_STEP 16
#define MATRIX_PITCH (MATRIX_SIDE / 4)
#define CHUNK_ROWS (WORK_THREADS / MATRIX_PITCH)

/* By chunk, which is mostly the same for a whole block, and then translated once for each warp. */
DEVICE struct quad get(const struct pmubench_gpu_array array, uint32_t chunk, uint32_t quad)
{
	return device_read(pmubench_gpu_chunk(array, chunk) + quad * sizeof(struct quad));
}

DEVICE void put(const struct pmubench_gpu_array array, uint32_t chunk, uint32_t quad,
		struct quad value)
{
	device_write(pmubench_gpu_chunk(array, chunk) + quad * sizeof(value), value);
}

DEVICE struct quad plus(struct quad a, struct quad b)
{
	struct quad sum = { a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w };

	return sum;
}

DEVICE struct quad plus_scaled(struct quad a, float scale, struct quad b)
{
	struct quad sum = { a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z,
			    a.w + scale * b.w };

	return sum;
}

KERNEL(colour_copy, struct copy_args)
{
	uint32_t chunk = device_block(), thread = device_thread();
	uint64_t byte = ((uint64_t)chunk * WORK_THREADS + thread) * sizeof(struct quad);

	if (byte + sizeof(struct quad) <= args.to.bytes) {
		put(args.to, chunk, thread, get(args.from, chunk, thread));
		return;
	}
	for (; byte < args.to.bytes; byte++)
		PMUBENCH_GPU_AT(uint8_t, args.to, byte) = PMUBENCH_GPU_AT(uint8_t, args.from, byte);
}

DEVICE void get_both(const struct pmubench_gpu_job job, struct quad *a, struct quad *b)
{
	UNROLLED
	for (int i = 0; i < STREAM_DEPTH; i++) {
		a[i] = get(job.a, device_block() * STREAM_DEPTH + i, device_thread());
		b[i] = get(job.b, device_block() * STREAM_DEPTH + i, device_thread());
	}
}

KERNEL(vector_add, struct pmubench_gpu_job)
{
	struct quad a[STREAM_DEPTH], b[STREAM_DEPTH];

	get_both(args, a, b);
	UNROLLED
	for (int i = 0; i < STREAM_DEPTH; i++)
		put(args.out, device_block() * STREAM_DEPTH + i, device_thread(), plus(a[i], b[i]));
}

/* One product for each block. */
KERNEL(scalar_product, struct pmubench_gpu_job)
{
	SHARED float sums[WORK_THREADS];
	struct quad a[STREAM_DEPTH], b[STREAM_DEPTH];
	uint32_t thread = device_thread();
	float sum = 0;

	get_both(args, a, b);
	UNROLLED
	for (int i = 0; i < STREAM_DEPTH; i++)
		sum += a[i].x * b[i].x + a[i].y * b[i].y + a[i].z * b[i].z + a[i].w * b[i].w;
	sums[thread] = sum;
	/* Sixteen to one, twice, since every barrier keeps the block from making way. */
	for (uint32_t left = WORK_THREADS / 16; left; left /= 16) {
		device_barrier();
		if (thread >= left)
			continue;
		for (uint32_t i = 1; i < 16; i++)
			sum += sums[thread + i * left];
		sums[thread] = sum;
	}
	if (!thread)
		PMUBENCH_GPU_AT(float, args.out, device_block()) = sum;
}

/* Each thread makes four rows of one quad. */
KERNEL(matrix_product, struct pmubench_gpu_job)
{
	SHARED struct quad a[MATRIX_TILE][MATRIX_STEP / 4], b[MATRIX_STEP][MATRIX_TILE / 4];
	const uint32_t across = MATRIX_SIDE / MATRIX_TILE;
	uint32_t thread = device_thread(), x = thread % 16, y = thread / 16;
	uint32_t column = device_block() % across * (MATRIX_TILE / 4) + x;
	uint32_t top = device_block() / across * MATRIX_TILE, fetched = top + thread / 4;
	uint64_t a_row = pmubench_gpu_chunk(args.a, fetched / CHUNK_ROWS) +
			 (fetched % CHUNK_ROWS * MATRIX_PITCH + thread % 4) * sizeof(struct quad);
	struct quad sums[4] = {};

	for (uint32_t k = 0; k < MATRIX_SIDE; k += MATRIX_STEP) {
		a[thread / 4][thread % 4] = device_read(a_row + k * sizeof(float));
		b[y][x] = get(args.b, (k + y) / CHUNK_ROWS, y % CHUNK_ROWS * MATRIX_PITCH + column);
		device_barrier();
		UNROLLED
		for (int i = 0; i < MATRIX_STEP / 4; i++) {
			UNROLLED
			for (int row = 0; row < 4; row++) {
				struct quad left = a[4 * y + row][i];

				sums[row] = plus_scaled(sums[row], left.x, b[4 * i][x]);
				sums[row] = plus_scaled(sums[row], left.y, b[4 * i + 1][x]);
				sums[row] = plus_scaled(sums[row], left.z, b[4 * i + 2][x]);
				sums[row] = plus_scaled(sums[row], left.w, b[4 * i + 3][x]);
			}
		}
		device_barrier();
	}
	UNROLLED
	for (int row = 0; row < 4; row++)
		put(args.out, (top + 4 * y) / CHUNK_ROWS,
		    (4 * y % CHUNK_ROWS + row) * MATRIX_PITCH + column, sums[row]);
}

enum pairing {
	SUM_AND_DIFFERENCE,
	RISING,
	FALLING,
};

union tile {
	struct quad quads[TILE_QUADS];
	float floats[TILE_FLOATS];
};

/*
 * Runs rise and fall in turn, but for the last, which is a whole sequence. No run: Walsh.
 * @index may have wrapped, since only its low bits count.
 */
DEVICE enum pairing pairing_at(uint32_t index, uint32_t run, uint32_t length)
{
	if (!run)
		return SUM_AND_DIFFERENCE;
	return index & run & (length - 1) ? FALLING : RISING;
}

DEVICE void combine(float *low, float *high, enum pairing pairing)
{
	float a = *low, b = *high;
	bool swap = (a > b) == (pairing == RISING);

	*low = pairing == SUM_AND_DIFFERENCE ? a + b : swap ? b : a;
	*high = pairing == SUM_AND_DIFFERENCE ? a - b : swap ? a : b;
}

/* The lower member of the @pair-th pair, for a stride that is a power of two. */
DEVICE uint32_t lower(uint32_t pair, uint32_t stride)
{
	return 2 * pair - (pair & (stride - 1));
}

DEVICE void combine_within(union tile *tile, uint32_t stride, uint32_t run, uint32_t length)
{
	uint32_t first = device_block() * TILE_FLOATS;

	for (; stride; stride /= 2) {
		for (uint32_t pair = device_thread(); pair < TILE_FLOATS / 2;
		     pair += WORK_THREADS) {
			uint32_t low = lower(pair, stride);

			combine(&tile->floats[low], &tile->floats[low + stride],
				pairing_at(first + low, run, length));
		}
		device_barrier();
	}
}

/* The steps within a tile. The sort's first launch also makes all the shorter runs. */
KERNEL(network_tile, struct network_args)
{
	SHARED union tile tile;
	const int depth = TILE_QUADS / WORK_THREADS;

	for (int i = 0; i < depth; i++)
		tile.quads[i * WORK_THREADS + device_thread()] =
			get(args.from, device_block() * depth + i, device_thread());
	device_barrier();
	for (uint32_t run = 2; args.run == TILE_FLOATS && run < TILE_FLOATS; run *= 2)
		combine_within(&tile, run / 2, run, args.length);
	combine_within(&tile, TILE_FLOATS / 2, args.run, args.length);
	for (int i = 0; i < depth; i++)
		put(args.to, device_block() * depth + i, device_thread(),
		    tile.quads[i * WORK_THREADS + device_thread()]);
}

/* One step between tiles, in place. */
KERNEL(network_step, struct network_args)
{
	uint32_t apart = args.stride / CHUNK_FLOATS, thread = device_thread();
	uint32_t low = lower(device_block(), apart), high = low + apart;
	enum pairing pairing = pairing_at(low * CHUNK_FLOATS, args.run, args.length);
	struct quad a = get(args.to, low, thread), b = get(args.to, high, thread);

	combine(&a.x, &b.x, pairing);
	combine(&a.y, &b.y, pairing);
	combine(&a.z, &b.z, pairing);
	combine(&a.w, &b.w, pairing);
	put(args.to, low, thread, a);
	put(args.to, high, thread, b);
}

/* Adds what flows in from @other, which lies in the direction (@nx, @ny), by Euler's equations. */
DEVICE struct quad add_inflow(struct quad sum, struct quad other, float nx, float ny)
{
	float volume = 1 / other.x, speed = (other.y * nx + other.z * ny) * volume;
	float kinetic = (other.y * other.y + other.z * other.z) * volume / 2;
	float pressure = (FLUX_GAMMA - 1) * (other.w - kinetic);
	struct quad flux = { other.x * speed, other.y * speed + pressure * nx,
			     other.z * speed + pressure * ny, (other.w + pressure) * speed };

	return plus_scaled(plus_scaled(sum, -FLUX_STEP, flux), FLUX_VISCOSITY, other);
}

/* A row is a chunk, and each block has one. */
KERNEL(flux_stencil, struct pmubench_gpu_job)
{
	uint32_t last = (uint32_t)(args.count / CHUNK_FLOATS) - 1, row = device_block(),
		 x = device_thread();
	struct quad here = get(args.a, row, x);
	struct quad east = get(args.a, row, (x + 1) % FLUX_WIDTH);
	struct quad west = get(args.a, row, (x - 1) % FLUX_WIDTH);
	struct quad north = get(args.a, row == last ? 0 : row + 1, x);
	struct quad south = get(args.a, row ? row - 1 : last, x);
	struct quad sum = plus_scaled(here, -4 * FLUX_VISCOSITY, here);

	sum = add_inflow(add_inflow(sum, east, 1, 0), west, -1, 0);
	put(args.out, row, x, add_inflow(add_inflow(sum, north, 0, 1), south, 0, -1));
}
