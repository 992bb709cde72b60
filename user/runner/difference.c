// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Which trials are compared, and how. */
#include "runner/experiment.h"
#include "runner/launcher.h"

const struct trial *experiment_reference(const struct experiment *experiment,
					 const struct trial *trial)
{
	size_t place = (trial - experiment->trials) % experiment->group_size;

	return experiment->baseline ?: (place ? trial - place : NULL);
}

struct stats_family experiment_family(const struct experiment *experiment)
{
	size_t rows = 0, comparisons = 0;

	for (size_t i = 0; i < experiment->measures.count; i++)
		rows += experiment->measures.rows[i].kind != MEASURE_UNAVAILABLE;
	for (size_t i = 0; i < experiment->trial_count; i++)
		comparisons += experiment_reference(experiment, &experiment->trials[i]) != NULL;
	return (struct stats_family){ .size = rows * comparisons };
}

static struct stats_sample sample_of(const struct measure *measure, const struct series *series)
{
	double step =
		measure->unit == UNIT_BYTES ? LAUNCH_MEMORY_STEP : measure->kind != MEASURE_METRIC;

	return (struct stats_sample){ series->values, series->count, step };
}

struct stats_change experiment_change(const struct experiment *experiment,
				      struct stats_family *family, const struct trial *trial,
				      size_t row)
{
	const struct measure *measure = &experiment->measures.rows[row];
	struct stats_sample after = sample_of(measure, &trial->series[row]);
	struct stats_sample before =
		sample_of(measure, &experiment_reference(experiment, trial)->series[row]);

	return experiment->baseline ? stats_change_unpaired(family, before, after) :
				      stats_change_paired(family, before, after);
}
