// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The result of compare. */
#include <math.h>
#include <stdio.h>

#include "runner/results.h"

static struct units_text percent(double value)
{
	struct units_text text = { "n/a" };

	if (fabs(value) >= 1e6)
		snprintf(text.text, sizeof(text.text), "%+.0e%%", value);
	else if (!isnan(value))
		snprintf(text.text, sizeof(text.text), "%+.*f%%", fabs(value) < 1 ? 2 : 1, value);
	return text;
}

static void add_screen_row(struct table *table, const struct measure *row,
			   const struct stats_summary *summary, struct stats_change change)
{
	bool significant = stats_is_significant(change);
	const char *verdict = change.low > 0 ? "more" : "less";

	table_row(table,
		  json_pack("{so ss so ss so ss}", "name", value_text(row->title), "mean",
			    results_amount(row, summary->mean).text, "spread",
			    results_spread(summary), "change", percent(change.percent).text,
			    "interval",
			    isnan(change.low) ? json_null() :
						json_sprintf("%s..%s", percent(change.low).text,
							     percent(change.high).text),
			    "verdict", significant ? verdict : ""));
	/* Of a metric, nobody has said which way is better. */
	if (significant && row->kind != MEASURE_METRIC)
		table_tone(table, "change", change.low > 0 ? TONE_BAD : TONE_GOOD);
}

static json_t *difference_of(const struct results *results, const struct trial *trial, size_t row,
			     double mean, struct stats_change change)
{
	const struct trial *reference = experiment_reference(results->experiment, trial);

	return json_pack("{so so so so so so so so sb}", "name",
			 value_text(results->experiment->measures.rows[row].name), "command",
			 value_text(trial->label), "reference", value_text(reference->label),
			 "reference_mean",
			 value_real(series_summary(&reference->series[row], results->scratch).mean),
			 "mean", value_real(mean), "change_percent", value_real(change.percent),
			 "ci_low", value_real(change.low), "ci_high", value_real(change.high),
			 "significant", stats_is_significant(change));
}

static void add_changes(struct results *results, struct table *differences,
			struct stats_family *family, const struct trial *trial, const char *title)
{
	static const struct column columns[] = {
		{ "name", "", UNIT_NONE },
		{ "mean", "mean", UNIT_COUNT },
		{ "spread", "stddev", UNIT_PERCENT },
		{ "change", "change", UNIT_PERCENT },
		{ "interval", "95% interval", UNIT_PERCENT },
		{ "verdict", "", UNIT_NONE },
	};
	const struct measures *measures = &results->experiment->measures;
	struct table *table = result_table(&results->result, NULL, title);

	table_columns(table, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < measures->count; i++) {
		struct stats_summary summary = series_summary(&trial->series[i], results->scratch);
		struct stats_change change =
			experiment_change(results->experiment, family, trial, i);
		json_t *difference;

		if (measures->rows[i].kind == MEASURE_UNAVAILABLE)
			continue;
		add_screen_row(table, &measures->rows[i], &summary, change);
		difference = difference_of(results, trial, i, summary.mean, change);
		results_add_parameters(difference, trial->parameters);
		table_row(differences, difference);
	}
}

static struct table *make_differences(struct results *results)
{
	static const char *const keys[] = { "name",	      "command", "reference",
					    "reference_mean", "mean",	 "change_percent",
					    "ci_low",	      "ci_high", "significant" };
	struct table *table = result_table(&results->result, "differences", NULL);

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		table_column(table, keys[i], NULL, UNIT_NONE);
	results_add_parameter_columns(table, results->experiment->parameters);
	return table;
}

void results_add_comparison(struct results *results)
{
	const struct experiment *experiment = results->experiment;
	struct stats_family family = experiment_family(experiment);
	struct table *differences = make_differences(results);
	json_t *commands = json_array();

	if (experiment->baseline) {
		json_t *title = json_sprintf("baseline: %s, %zu runs", experiment->baseline->label,
					     experiment->baseline->runs);

		results_add_summary(results, experiment->baseline, json_string_value(title));
		json_decref(title);
	}
	for (size_t i = 0; i < experiment->trial_count && experiment->trials[i].runs; i++) {
		const struct trial *trial = &experiment->trials[i];
		json_t *title = results_heading(results, trial);

		if (experiment_reference(experiment, trial))
			add_changes(results, differences, &family, trial, json_string_value(title));
		else
			results_add_summary(results, trial, json_string_value(title));
		json_decref(title);
		results_add_extras(results, trial);
		if (json_array_append_new(commands, results_of_trial(results, trial)))
			results->result.failed = true;
	}
	result_fact(&results->result, "runs", NULL, UNIT_NONE,
		    value_count(experiment->trials->runs));
	result_fact(&results->result, "commands", NULL, UNIT_NONE, commands);
}
