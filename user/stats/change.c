// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>

#include "base/util.h"
#include "stats/change.h"
#include "stats/summary.h"

/* Long doubles, since billions of instructions may vary by one. */
struct moments {
	size_t count;
	long double mean[2];
	long double variance[2], covariance; /* of the means */
};

static struct moments moments_of(struct stats_sample x, struct stats_sample y)
{
	struct moments m = {};

	for (size_t i = 0; i < x.count && i < y.count; i++) {
		long double dx = x.values[i] - m.mean[0], dy = y.values[i] - m.mean[1];

		if (isnan(dx + dy))
			continue;
		m.count++;
		m.mean[0] += dx / m.count;
		m.mean[1] += dy / m.count;
		m.variance[0] += dx * (x.values[i] - m.mean[0]);
		m.variance[1] += dy * (y.values[i] - m.mean[1]);
		m.covariance += dx * (y.values[i] - m.mean[1]);
	}
	if (m.count < 2)
		return m;
	m.variance[0] = (m.variance[0] / (m.count - 1) + x.step * x.step / 12) / m.count;
	m.variance[1] = (m.variance[1] / (m.count - 1) + y.step * y.step / 12) / m.count;
	m.covariance = m.covariance / (m.count - 1) / m.count;
	return m;
}

static double quantile(struct stats_family *family, double freedom)
{
	struct stats_quantile *known = &family->known[(size_t)freedom % ARRAY_SIZE(family->known)];

	if (known->freedom != freedom)
		*known = (struct stats_quantile){ freedom,
						  stats_t(freedom, 0.05 / (double)family->size) };
	return known->t;
}

/* The changes r for which (difference - r before)^2 <= t^2 var(difference - r before). */
static void bound(const struct moments *m, long double t, struct stats_change *change)
{
	long double size = fabsl(m->mean[0]), sign = m->mean[0] < 0 ? -1 : 1;
	long double difference = m->mean[1] - m->mean[0];
	long double a = size * size - t * t * m->variance[0];
	long double b = size * difference - t * t * sign * (m->covariance - m->variance[0]);
	long double c = difference * difference -
			t * t * (m->variance[0] + m->variance[1] - 2 * m->covariance);
	long double root = sqrtl(fmaxl(b * b - a * c, 0));

	if (a > 0) {
		change->low = fmin((double)(100 * (b - root) / a), change->percent);
		change->high = fmax((double)(100 * (b + root) / a), change->percent);
		return;
	}
	/* "Before" may be 0. What can still be told is the direction, and how far at least. */
	change->low = c > 0 && difference > 0 ? (double)(100 * c / (b + root)) : -INFINITY;
	change->high = c > 0 && difference < 0 ? (double)(100 * c / (b - root)) : INFINITY;
}

static struct stats_change change_of(struct stats_family *family, const struct moments *m,
				     double freedom)
{
	struct stats_change change = { NAN, NAN, NAN };
	bool nothing = !m->mean[0] && !m->mean[1];

	if (!m->count)
		return change;
	change.percent =
		nothing ? 0 : (double)(100 * (m->mean[1] - m->mean[0]) / fabsl(m->mean[0]));
	if (m->count < 2)
		return change;
	if (nothing)
		return (struct stats_change){};
	bound(m, quantile(family, freedom), &change);
	/* What is not negative cannot fall by more than all of it. */
	if (m->mean[0] >= 0 && m->mean[1] >= 0)
		change.low = fmax(change.low, -100);
	return change;
}

struct stats_change stats_change_paired(struct stats_family *family, struct stats_sample before,
					struct stats_sample after)
{
	struct moments m = moments_of(before, after);

	return change_of(family, &m, (double)m.count - 1);
}

struct stats_change stats_change_unpaired(struct stats_family *family, struct stats_sample before,
					  struct stats_sample after)
{
	struct moments x = moments_of(before, before), y = moments_of(after, after);
	struct moments m = {
		.count = x.count < y.count ? x.count : y.count,
		.mean = { x.mean[0], y.mean[0] },
		.variance = { x.variance[0], y.variance[0] },
	};
	long double u = m.variance[0] * powl(m.mean[1] / m.mean[0], 2), v = m.variance[1];
	long double freedom = (u + v) * (u + v) / (u * u / (x.count - 1) + v * v / (y.count - 1));

	return change_of(family, &m, fmax(floor((double)freedom), (double)m.count - 1));
}
