// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <sys/param.h>

#include "base/error.h"
#include "gpu/sides.h"
#include "kernels/survey.h"
#include "stats/random.h"
#include "stats/summary.h"

/* Those that number the chunks of a page. */
#define FIRST_BIT 12
#define MASK_BITS 9
#define SURVEY_PAGES 16

#define VOTES_PER_BIT 15
#define LEAST_PER_PAGE 5
#define LEAST_ADDRESSES 256
#define ADDRESSES_PER_SM 32
#define LEAST_CONFIRMED 0.98
/* Between the clusters, in sums of their deviations. One flat cluster, cut in two, gives 1.7. */
#define LEAST_SEPARATION 2.5

#define BLOCKS_PER_SM 8
#define ATTEMPTS 4
#define ADDRESS_NS 1000000

#define unsupported(fmt, ...) \
	error_set(ENOTSUP, "memory colouring is unsupported on this card: " fmt, ##__VA_ARGS__)

/* Words of one buffer, and what each took. */
struct probe {
	struct gpu *gpu;
	const struct gpu_buffer *memory;
	size_t count;
	uint64_t *offsets, *cycles;
	double *sorted;
	struct gpu_buffer scratch; /* the cycles, then struct sides_control */
	double near, far;
};

static int probe_open(struct probe *probe, struct gpu *gpu, const struct gpu_buffer *memory,
		      size_t count)
{
	*probe = (struct probe){ .gpu = gpu, .memory = memory, .count = count };
	probe->offsets = calloc(count, sizeof(*probe->offsets));
	probe->cycles = calloc(count, sizeof(*probe->cycles));
	probe->sorted = calloc(count, sizeof(*probe->sorted));
	if (!probe->offsets || !probe->cycles || !probe->sorted)
		return error_nomem();
	return gpu_alloc_device(gpu, count * sizeof(uint64_t) + sizeof(struct sides_control),
				&probe->scratch);
}

static int probe_close(struct probe *probe, int err)
{
	free(probe->offsets);
	free(probe->cycles);
	free(probe->sorted);
	return gpu_free(probe->gpu, &probe->scratch, err);
}

static int probe_time(struct probe *probe, unsigned int sm)
{
	struct gpu *gpu = probe->gpu;
	size_t bytes = probe->count * sizeof(uint64_t);
	struct sides_args args = { probe->scratch.address + bytes, probe->scratch.address,
				   probe->count, sm, 0 };
	struct gpu_kernel kernel = { "survey_sides", gpu->sm_count * BLOCKS_PER_SM, 1, 0, &args };
	struct sides_control control = {};
	int err = 0;

	for (size_t i = 0; i < probe->count; i++)
		probe->cycles[i] = probe->memory->address + probe->offsets[i];
	for (int attempt = 0; attempt < ATTEMPTS && !err && !control.done; attempt++) {
		err = gpu_write(gpu, args.addresses, probe->cycles, bytes);
		if (!err)
			err = gpu_zero(gpu, args.control, sizeof(control));
		if (!err)
			err = gpu_run(gpu, &kernel, probe->count * ADDRESS_NS);
		if (!err)
			err = gpu_read(gpu, &control, args.control, sizeof(control));
	}
	if (!err && !control.done)
		return error_set(EBUSY, "no block stayed on SM %u: is the GPU in use?", sm);
	return err ? err : gpu_read(gpu, probe->cycles, args.addresses, bytes);
}

/* Each batch finds its own threshold, since the clocks may have changed since the last. */
static int probe_cluster(struct probe *probe)
{
	size_t count = probe->count, split;
	double *sorted = probe->sorted, spread;

	for (size_t i = 0; i < count; i++)
		sorted[i] = (double)probe->cycles[i];
	stats_sort(sorted, count);
	/* Random addresses are about half near and half far, so the quartiles lie in the clusters.
	 */
	probe->near = stats_quantile(sorted, count, 0.25);
	probe->far = stats_quantile(sorted, count, 0.75);
	for (split = 0; split < count && sorted[split] <= (probe->near + probe->far) / 2;)
		split++;
	probe->near = stats_quantile(sorted, split, 0.5);
	probe->far = stats_quantile(sorted + split, count - split, 0.5);
	spread = stats_spread(sorted, split) + stats_spread(sorted + split, count - split);
	/* Times are whole cycles, so a spread of less than one is an accident of rounding. */
	if (!(probe->far - probe->near > LEAST_SEPARATION * fmax(spread, 2)))
		return unsupported("the latencies of its L2 do not separate into two sides");
	return 0;
}

static int probe_classify(struct probe *probe, const struct gpu_sides *sides)
{
	int err = probe_time(probe, sides->first_sm);

	return err ? err : probe_cluster(probe);
}

static bool is_far(const struct probe *probe, size_t i)
{
	return (double)probe->cycles[i] > (probe->near + probe->far) / 2;
}

static uint64_t random_word(uint64_t *seed, uint64_t bytes)
{
	return random_next(seed) % bytes / sizeof(uint32_t) * sizeof(uint32_t);
}

static bool parity(const struct gpu_sides *sides, uint64_t offset)
{
	return __builtin_parityll(offset & sides->mask);
}

/* A bit is in the mask if flipping it changes the side. */
static int find_mask(struct gpu *gpu, const struct gpu_buffer *memory, struct gpu_sides *sides)
{
	unsigned int votes[MASK_BITS] = {};
	struct probe probe;
	uint64_t seed = 1;
	int err = probe_open(&probe, gpu, memory, 2 * MASK_BITS * VOTES_PER_BIT);

	for (size_t i = 0; i < probe.count && !err; i += 2) {
		probe.offsets[i] = random_word(&seed, memory->size);
		probe.offsets[i + 1] = probe.offsets[i] ^ BIT(FIRST_BIT + i / 2 % MASK_BITS);
	}
	if (!err)
		err = probe_classify(&probe, sides);
	for (size_t i = 0; i < probe.count && !err; i += 2)
		votes[i / 2 % MASK_BITS] += is_far(&probe, i) != is_far(&probe, i + 1);
	for (int bit = 0; bit < MASK_BITS; bit++)
		sides->mask |= votes[bit] > VOTES_PER_BIT / 2 ? BIT(FIRST_BIT + bit) : 0;
	if (!err && !sides->mask)
		err = unsupported("no address bit within a page decides the side");
	sides->near_cycles = probe.near;
	sides->far_cycles = probe.far;
	return probe_close(&probe, err);
}

/* How many of these words, all in one page, say that it starts on side 1. */
static size_t page_votes(const struct probe *probe, const struct gpu_sides *sides, size_t first,
			 size_t count)
{
	size_t votes = 0;

	for (size_t i = first; i < first + count; i++)
		votes += is_far(probe, i) != parity(sides, probe->offsets[i]);
	return votes;
}

/* Of each page's words, @each decide its bit and @each more are held out to confirm the hash. */
static int judge_pages(const struct probe *probe, struct gpu_sides *sides, size_t each,
		       uint32_t *pages)
{
	size_t held_out = probe->count / 2, confirmed = 0;
	bool doubtful = false;

	for (size_t page = 0; page < held_out / each; page++) {
		uint32_t side = page_votes(probe, sides, 2 * page * each, each) > each / 2;
		size_t votes = page_votes(probe, sides, (2 * page + 1) * each, each);
		size_t agreeing = side ? votes : each - votes;

		pages[page / 32] |= side << page % 32;
		confirmed += agreeing;
		doubtful |= agreeing <= each / 2;
	}
	if (doubtful || (double)confirmed < LEAST_CONFIRMED * (double)held_out)
		return unsupported(
			"the hash %#x predicts the side of only %zu of %zu new addresses",
			sides->mask, confirmed, held_out);
	sides->held_out += held_out;
	sides->confirmed += confirmed;
	return 0;
}

int gpu_sides_of_pages(struct gpu *gpu, struct gpu_sides *sides, const struct gpu_buffer *memory,
		       uint32_t *pages)
{
	size_t count = memory->size / GPU_PAGE_BYTES;
	size_t each = MAX(LEAST_PER_PAGE, howmany(LEAST_ADDRESSES, count)) | 1;
	struct probe probe;
	uint64_t seed = 2;
	int err = probe_open(&probe, gpu, memory, 2 * each * count);

	for (size_t i = 0; i < probe.count && !err; i++)
		probe.offsets[i] =
			i / (2 * each) * GPU_PAGE_BYTES + random_word(&seed, GPU_PAGE_BYTES);
	if (!err)
		err = probe_classify(&probe, sides);
	if (!err)
		err = judge_pages(&probe, sides, each, pages);
	return probe_close(&probe, err);
}

/* The probe's first half is on side 0, and its second on side 1. */
static int place_sm(struct probe *probe, struct gpu_sides *sides, unsigned int sm)
{
	size_t half = probe->count / 2;
	int err = probe_time(probe, sm);
	double further;

	if (err)
		return err;
	for (size_t i = 0; i < probe->count; i++)
		probe->sorted[i] = (double)probe->cycles[i];
	further = stats_median(probe->sorted + half, half) - stats_median(probe->sorted, half);
	if (fabs(further) < (sides->far_cycles - sides->near_cycles) / 4)
		return unsupported("SM %u is as near to one side of L2 as to the other", sm);
	cpulist_add(&sides->sms[further < 0], sm);
	return 0;
}

static int place_sms(struct gpu *gpu, const struct gpu_buffer *memory, uint32_t pages,
		     const struct cpulist *sms, struct gpu_sides *sides)
{
	struct probe probe;
	uint64_t seed = 3;
	int err = probe_open(&probe, gpu, memory, ADDRESSES_PER_SM);

	for (size_t i = 0; i < probe.count && !err; i++) {
		uint64_t offset = random_word(&seed, memory->size);
		bool side = parity(sides, offset) ^ (pages >> offset / GPU_PAGE_BYTES & 1);

		probe.offsets[i] =
			offset ^ (side == (i >= probe.count / 2) ? 0 : sides->mask & -sides->mask);
	}
	cpulist_for_each(sm, sms)
		if (!err)
			err = place_sm(&probe, sides, sm);
	if (!err && (!cpulist_count(&sides->sms[0]) || !cpulist_count(&sides->sms[1])))
		err = unsupported("all its SMs are on one side of L2");
	return probe_close(&probe, err);
}

int gpu_sides_find(struct gpu *gpu, const struct cpulist *sms, struct gpu_sides *sides)
{
	const struct gpu_memory_kind kind = { .type = GPU_MEMORY_DEVICE };
	struct gpu_buffer memory;
	uint32_t pages = 0;
	int err = gpu_alloc(gpu, &kind, SURVEY_PAGES * GPU_PAGE_BYTES, &memory);

	*sides = (struct gpu_sides){ .first_sm = cpulist_next(sms, 0) };
	if (!err)
		err = find_mask(gpu, &memory, sides);
	if (!err)
		err = gpu_sides_of_pages(gpu, sides, &memory, &pages);
	if (!err)
		err = place_sms(gpu, &memory, pages, sms, sides);
	return gpu_free(gpu, &memory, err);
}
