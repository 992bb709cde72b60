// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "tlb/detect.h"

/* Heights are told apart by factors of two, so they match within the root of that. */
#define SAME_HEIGHT M_SQRT2
#define SAME_PLACE 1.1
/* A narrower stride's share of a step is this many standard errors high. */
#define LEAST_SIGMAS 3
/* And it may fall this far short, where its ramp is longer. */
#define LEAST_SHARE 0.4
#define CPU_LEVELS 2

struct curves {
	struct tlb_curve *all; /* by stride */
	size_t count;
	uint64_t page_bytes;
};

/* In the order that they are collected, so that a step is listed under its best verdict. */
enum rank {
	RANK_LEVEL,
	RANK_DOUBT,
	RANK_PARTIAL,
};

static enum rank rank_of(enum tlb_verdict verdict)
{
	if (verdict == TLB_LEVEL || verdict == TLB_LEVEL_AT_LEAST)
		return RANK_LEVEL;
	return verdict == TLB_PARTIAL ? RANK_PARTIAL : RANK_DOUBT;
}

static double ratio(uint64_t a, uint64_t b)
{
	return (double)a / (double)b;
}

static bool same_height(double a, double b)
{
	return a < b * SAME_HEIGHT && b < a * SAME_HEIGHT;
}

/* The rise of @curve where @step would be, with its counts multiplied by @scale. */
static bool rise_at(const struct tlb_curve *curve, const struct tlb_step *step, double scale,
		    struct tlb_rise *rise)
{
	return tlb_curve_rise(curve, step->start * scale, step->end * scale, rise);
}

static bool rises_by(const struct tlb_curve *curve, const struct tlb_step *step, double scale,
		     double cycles)
{
	struct tlb_rise rise;

	return rise_at(curve, step, scale, &rise) && same_height(rise.cycles, cycles) &&
	       rise.cycles > LEAST_SIGMAS * rise.error;
}

/* The nearest curve in @direction that covers the step's range, and its rise there. */
static const struct tlb_curve *neighbour(const struct curves *curves, const struct tlb_curve *curve,
					 const struct tlb_step *step, int direction,
					 struct tlb_rise *rise)
{
	for (size_t i = curve - curves->all + direction; i < curves->count; i += direction) {
		const struct tlb_curve *other = &curves->all[i];
		double scale = ratio(curve->stride, other->stride);

		if (fabs(log2(scale)) >= 1 && rise_at(other, step, scale, rise))
			return other;
	}
	return NULL;
}

/* Strides can straddle the entry size: the wider curve then has the full step at fewer counts. */
static bool find_between(const struct tlb_curve *wider, struct tlb_finding *finding)
{
	struct tlb_step *step = &finding->step;

	for (uint64_t entry = 2 * finding->stride; entry < wider->stride; entry *= 2) {
		double scale = ratio(finding->stride, entry);

		if (!rises_by(wider, step, scale, step->rise.cycles / scale))
			continue;
		rise_at(wider, step, scale, &step->rise);
		step->start *= scale;
		step->end *= scale;
		step->knee = round(step->knee * scale);
		step->knee_low = floor(step->knee_low * scale);
		step->knee_high = ceil(step->knee_high * scale);
		finding->stride = entry;
		return true;
	}
	return false;
}

/* Whether an entry covers no more than the stride, going by a wider one. */
static enum tlb_verdict judge_wider(const struct curves *curves, const struct tlb_curve *curve,
				    const struct tlb_step *step, const struct tlb_curve **wider)
{
	double cycles = step->rise.cycles;
	struct tlb_rise by_range, by_count;
	bool doubled;

	*wider = neighbour(curves, curve, step, 1, &by_range);
	if (curve->stride == curves->page_bytes)
		return TLB_LEVEL;
	if (!*wider)
		return TLB_LEVEL_AT_LEAST;
	/* First, since a smaller level's step may lie at the same range. */
	if (step->end < 2 * step->start && rises_by(*wider, step, 1, cycles))
		return TLB_LEVEL;
	if (by_range.cycles > cycles * SAME_HEIGHT)
		return TLB_PARTIAL;
	/* Where low address bits choose the set, a wide stride leaves sets unused. */
	if (same_height(by_range.cycles, cycles))
		return TLB_LEVEL;
	doubled = (*wider)->stride == 2 * curve->stride;
	if (!rise_at(*wider, step, 1, &by_count))
		return doubled ? TLB_LEVEL : TLB_LEVEL_AT_LEAST;
	return doubled && by_count.cycles > cycles / 2 ? TLB_LEVEL : TLB_NOT_REPEATED;
}

/* Whether @part is about @share cycles: clearly more than nothing, and clearly less than @full. */
static bool is_share(const struct tlb_rise *part, const struct tlb_rise *full, double share)
{
	return part->cycles > share * LEAST_SHARE && part->cycles < share * SAME_HEIGHT &&
	       part->cycles > LEAST_SIGMAS * part->error &&
	       full->cycles - part->cycles > LEAST_SIGMAS * hypot(part->error, full->error) &&
	       part->from + part->cycles < full->from + full->cycles;
}

/* Whether an entry covers at least the stride, going by a narrower one. */
static enum tlb_verdict judge_narrower(const struct curves *curves, const struct tlb_curve *curve,
				       const struct tlb_step *step)
{
	struct tlb_rise rise, later;
	const struct tlb_curve *narrower = neighbour(curves, curve, step, -1, &rise);
	double scale, share;

	if (!narrower)
		return TLB_UNTESTED;
	/* A cache overflows at the same count, and the tail of that could pass for half a step. */
	if (rises_by(narrower, step, 1, step->rise.cycles))
		return TLB_NOT_HALVED;
	scale = ratio(curve->stride, narrower->stride);
	share = step->rise.cycles / scale;
	if (is_share(&rise, &step->rise, share))
		return TLB_LEVEL;
	/* Some TLBs favour entries that are used twice, which draws the ramp out. */
	if (tlb_curve_rise(narrower, step->start * scale, 2 * step->end * scale, &later) &&
	    is_share(&later, &step->rise, share))
		return TLB_LEVEL;
	return share > LEAST_SIGMAS * rise.error ? TLB_NOT_HALVED : TLB_UNTESTED;
}

static struct tlb_finding judge(const struct curves *curves, const struct tlb_curve *curve,
				const struct tlb_step *step)
{
	struct tlb_finding finding = { curve->stride, *step,
				       step->open ? TLB_NO_PLATEAU : TLB_NOISY };
	const struct tlb_curve *wider;
	enum tlb_verdict narrower;

	if (step->open || step->noisy)
		return finding;
	finding.verdict = judge_wider(curves, curve, step, &wider);
	if (finding.verdict == TLB_PARTIAL)
		return finding;
	if (finding.verdict != TLB_LEVEL && wider && find_between(wider, &finding)) {
		finding.verdict = TLB_LEVEL;
		return finding;
	}

	narrower = judge_narrower(curves, curve, step);
	if (narrower != TLB_LEVEL)
		finding.verdict = narrower;
	return finding;
}

/* Random replacement gives a step a long tail, in which another level may begin. */
static double steep_end(const struct tlb_step *step)
{
	return fmin(step->end, 2 * step->start);
}

/* Whether @step lies anywhere from @low times @known's counts to @high times them. */
static bool overlaps(const struct tlb_step *step, const struct tlb_step *known, double low,
		     double high)
{
	return step->start < steep_end(known) * high * SAME_PLACE &&
	       known->start * low < steep_end(step) * SAME_PLACE;
}

/* Whether @finding is @known again, seen at another stride. */
static bool repeats(const struct tlb_finding *finding, const struct tlb_finding *known)
{
	const struct tlb_step *step = &finding->step;
	double scale = ratio(known->stride, finding->stride);

	if (overlaps(step, &known->step, scale, scale))
		return true;
	if (scale > 1 && rank_of(known->verdict) == RANK_LEVEL)
		return false;
	return overlaps(step, &known->step, 1, 1) ||
	       (overlaps(step, &known->step, scale, 1) &&
		step->rise.cycles < known->step.rise.cycles * SAME_HEIGHT);
}

static bool repeats_any(const struct tlb_finding *finding, const struct tlb_finding *known,
			size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (repeats(finding, &known[i]))
			return true;
	return false;
}

/* Narrow strides come first, so that a level is taken at the least stride with its full step. */
static void collect(const struct curves *curves, struct tlb_findings *findings, enum rank rank)
{
	bool levels = rank == RANK_LEVEL;
	struct tlb_finding *list = levels ? findings->levels : findings->doubts;
	size_t *count = levels ? &findings->level_count : &findings->doubt_count;
	size_t room = levels ? TLB_MAX_LEVELS : TLB_MAX_DOUBTS;

	for (size_t i = 0; i < curves->count; i++) {
		const struct tlb_curve *curve = &curves->all[i];

		/* Past the page size, what grows with the stride is the cost of the table walk. */
		if (curves->page_bytes && curve->stride > curves->page_bytes)
			break;
		for (size_t j = 0; j < curve->step_count && *count < room; j++) {
			struct tlb_finding finding = judge(curves, curve, &curve->steps[j]);

			if (rank_of(finding.verdict) == rank &&
			    !repeats_any(&finding, findings->levels, findings->level_count) &&
			    !repeats_any(&finding, findings->doubts, findings->doubt_count))
				list[(*count)++] = finding;
		}
	}
}

static int by_reach(const void *left, const void *right)
{
	double a = tlb_reach(left), b = tlb_reach(right);

	return (a > b) - (a < b);
}

/* Page tables that outgrow a cache give a step just like a level's. No x86 has a third level. */
static void demote_table_walks(struct tlb_findings *findings)
{
	while (findings->level_count > CPU_LEVELS) {
		struct tlb_finding *last = &findings->levels[--findings->level_count];

		last->verdict = TLB_TABLE_WALK;
		if (findings->doubt_count < TLB_MAX_DOUBTS)
			findings->doubts[findings->doubt_count++] = *last;
	}
}

static int build_curves(const struct tlb_series *series, struct curves *curves)
{
	int err = 0;

	for (size_t first = 0, run; first < series->count && !err; first += run) {
		if (curves->count == TLB_MAX_STRIDES)
			return error_input("a sweep has at most %d strides", TLB_MAX_STRIDES);
		run = tlb_series_run(series, first);
		err = tlb_curve_init(&curves->all[curves->count++], &series->points[first], run);
	}
	return err;
}

int tlb_detect(const struct tlb_series *series, struct tlb_findings *findings)
{
	struct curves curves = { .all = calloc(TLB_MAX_STRIDES, sizeof(*curves.all)),
				 .page_bytes = series->page_bytes };
	int err = curves.all ? build_curves(series, &curves) : error_nomem();

	*findings = (struct tlb_findings){};
	if (!err) {
		for (enum rank rank = RANK_LEVEL; rank <= RANK_PARTIAL; rank++)
			collect(&curves, findings, rank);
		qsort(findings->levels, findings->level_count, sizeof(*findings->levels), by_reach);
		if (series->page_bytes)
			demote_table_walks(findings);
	}
	for (size_t i = 0; i < curves.count; i++)
		tlb_curve_free(&curves.all[i]);
	free(curves.all);
	return err;
}
