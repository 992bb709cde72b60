/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What stat and compare report. docs/formats.md describes the JSON. */
#ifndef RUNNER_RESULTS_H
#define RUNNER_RESULTS_H

#include "base/plot.h"
#include "base/units.h"
#include "runner/experiment.h"

struct results {
	const struct experiment *experiment;
	struct result result;
	bool complete;	 /* no run failed or was interrupted */
	bool for_people; /* which leaves every run's values out of the data */
	bool show_details, show_values;
	double *scratch; /* has room for any series */
};

/* ---- results.c ---- */

/* Adds the facts and notes that both commands have. */
int results_begin(struct results *results);
void results_free(struct results *results);
/* The host, CPU, kernel and governor, and the source. */
json_t *results_machine(const struct experiment *experiment);
/* The trial's number, its command, and its parameters if it has any. */
json_t *results_heading(const struct results *results, const struct trial *trial);
/* A value of @measure with its unit, for a table that mixes them. */
struct units_text results_amount(const struct measure *measure, double value);

/* ---- statistics.c ---- */

json_t *results_of_trial(const struct results *results, const struct trial *trial);
/* For CSV, each parameter is a column. */
void results_add_parameter_columns(struct table *table, json_t *parameters);
void results_add_parameters(json_t *row, json_t *parameters);
/* The data of stat. */
void results_add_statistics(struct results *results);

/* ---- overview.c ---- */

/* The standard deviation, relative to the mean. */
json_t *results_spread(const struct stats_summary *summary);
/* The table of stat. */
void results_add_summary(struct results *results, const struct trial *trial, const char *title);
/* The passes, and the tables that were asked for. */
void results_add_extras(struct results *results, const struct trial *trial);

/* ---- comparison.c ---- */

void results_add_comparison(struct results *results);

/* ---- charts.c ---- */

/* One for each row that was measured; @plots has room for MEASURES_MAX. Returns their number. */
int results_plot(const struct results *results, struct plot *plots);

#endif
