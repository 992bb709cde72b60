// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>

#include "base/units.h"
#include "gpubench/isolate.h"

_Static_assert(MOST_NAMES <= BAR_CHART_GROUPS && GPU_COLOURINGS - 1 <= BAR_CHART_SERIES,
	       "the chart");

static const struct column row_columns[] = {
	{ "workload", "workload", UNIT_NONE },
	{ "colouring", "colouring", UNIT_NONE },
	{ "alone_ns", "alone", UNIT_NS },
	{ "worst_ns", "worst", UNIT_NS },
	{ "variation_percent", "variation", UNIT_PERCENT },
	{ "cost_percent", NULL, UNIT_PERCENT },
	{ "normalised_runtime", NULL, UNIT_NONE },
	{ "overlap_percent", NULL, UNIT_PERCENT },
	{ "time_sliced", NULL, UNIT_NONE },
	{ "worst_beside", "worst beside", UNIT_NONE },
};

static const struct column mean_columns[] = {
	{ "colouring", "colouring", UNIT_NONE },
	{ "alone_ns", "alone, in all", UNIT_NS },
	{ "mean_variation_percent", "mean variation", UNIT_PERCENT },
	{ "worst_variation_percent", "worst", UNIT_PERCENT },
	{ "worst_cost_percent", "cost", UNIT_PERCENT },
	{ "overlap_percent", "overlap", UNIT_PERCENT },
};

/* Of one workload and colouring. What was not measured is NaN. */
struct verdict {
	double alone_ns, worst_ns, variation, cost, normalised, overlap;
	const char *worst_beside;
};

static double alone_ns(const struct trials *trials)
{
	return trials->complete ? trials->runs[0].kernel.mean : NAN;
}

static struct verdict judge(const struct isolation *isolation, unsigned int workload,
			    enum pmubench_gpu_colouring colouring)
{
	const struct session *session = &isolation->session;
	const struct trials *all = isolation->trials[workload], *trials = &all[colouring];
	struct verdict verdict = { alone_ns(trials), NAN, NAN, NAN, NAN, NAN, NULL };

	for (unsigned int i = 0; i < session->experiment->beside.count && trials->complete; i++) {
		const struct trial *trial = &trials->runs[1 + i];

		verdict.overlap = fmin(verdict.overlap, trial->overlap_percent);
		if (!i || trial->kernel.mean > verdict.worst_ns) {
			verdict.worst_ns = trial->kernel.mean;
			verdict.worst_beside = session->beside[i]->name;
		}
	}
	if (verdict.overlap >= LEAST_OVERLAP_PERCENT)
		verdict.variation = 100 * (verdict.worst_ns / verdict.alone_ns - 1);
	if (gpu_colouring_has_sides(colouring))
		verdict.cost = 100 * (verdict.alone_ns / alone_ns(&all[PMUBENCH_GPU_COMPUTE]) - 1);
	verdict.normalised = verdict.worst_ns / (2 * alone_ns(&all[PMUBENCH_GPU_NONE]));
	return verdict;
}

static void add_row(struct table *table, const char *workload, const char *colouring,
		    const struct verdict *verdict, json_t *sliced)
{
	table_row(table,
		  json_pack("{so ss so so so so so so so so}", "workload", value_text(workload),
			    "colouring", colouring, "alone_ns", value_real(verdict->alone_ns),
			    "worst_ns", value_real(verdict->worst_ns), "variation_percent",
			    value_real(verdict->variation), "cost_percent",
			    value_real(verdict->cost), "normalised_runtime",
			    value_real(verdict->normalised), "overlap_percent",
			    value_real(verdict->overlap), "time_sliced", sliced, "worst_beside",
			    value_text(verdict->worst_beside)));
}

static void set_bar(struct bar *bar, const struct verdict *verdict)
{
	bar->value = verdict->variation;
	if (isnan(verdict->variation))
		snprintf(bar->label, sizeof(bar->label), "n/a");
	else
		snprintf(bar->label, sizeof(bar->label), "%.1f%% of %s", verdict->variation,
			 units_ns(llround(verdict->alone_ns)).text);
}

static void report_rows(const struct isolation *isolation, struct outcome *outcome)
{
	const struct session *session = &isolation->session;
	struct table *table = result_table(&outcome->result, "rows", NULL);
	struct bar_chart *chart = &outcome->chart;
	unsigned int apart = 0;

	table_columns(table, row_columns, ARRAY_SIZE(row_columns));
	for (unsigned int i = 0; i < session->experiment->workloads.count; i++) {
		const char *name = session->workloads[i]->name;

		chart->groups[chart->group_count++] = name;
		for (int colouring = PMUBENCH_GPU_NONE; colouring < GPU_COLOURINGS; colouring++) {
			struct verdict verdict = judge(isolation, i, colouring);

			add_row(table, name, gpu_colouring_names[colouring], &verdict,
				conditions_sliced(&session->conditions));
			set_bar(&chart->bars[i][colouring - PMUBENCH_GPU_NONE], &verdict);
			apart += verdict.overlap < LEAST_OVERLAP_PERCENT;
		}
	}
	if (apart)
		result_note(
			&outcome->result,
			"variation is n/a in %u rows, where an interferer ran for under %d%% of "
			"the time: raise --size, or run on an idle host",
			apart, LEAST_OVERLAP_PERCENT);
}

/* Unlike fmax(), it gives NaN if either is. */
static double greater(double a, double b)
{
	return a > b || isnan(a) ? a : b;
}

static void add_means(const struct isolation *isolation, enum pmubench_gpu_colouring colouring,
		      struct table *table)
{
	unsigned int count = isolation->session.experiment->workloads.count;
	double alone = 0, sum = 0, worst = -INFINITY, cost = -INFINITY, overlap = NAN;

	for (unsigned int i = 0; i < count; i++) {
		struct verdict verdict = judge(isolation, i, colouring);

		alone += verdict.alone_ns;
		sum += verdict.variation;
		worst = greater(worst, verdict.variation);
		cost = greater(cost, verdict.cost);
		overlap = fmin(overlap, verdict.overlap);
	}
	table_row(table,
		  json_pack("{ss so so so so* so}", "colouring", gpu_colouring_names[colouring],
			    "alone_ns", value_real(alone), "mean_variation_percent",
			    value_real(sum / count), "worst_variation_percent", value_real(worst),
			    "worst_cost_percent",
			    gpu_colouring_has_sides(colouring) ? value_real(cost) : NULL,
			    "overlap_percent", value_real(overlap)));
}

static void add_runs(const struct isolation *isolation, unsigned int workload,
		     enum pmubench_gpu_colouring colouring, struct table *table)
{
	const struct session *session = &isolation->session;
	const struct trials *trials = &isolation->trials[workload][colouring];

	for (unsigned int i = 0; i <= session->experiment->beside.count && trials->complete; i++) {
		json_t *row = json_pack(
			"{so ss so so}", "workload", value_text(session->workloads[workload]->name),
			"colouring", gpu_colouring_names[colouring], "beside",
			value_text(i ? session->beside[i - 1]->name : NULL), "overlap_percent",
			value_real(trials->runs[i].overlap_percent));

		table_row(table, summary_fields(row, &trials->runs[i].kernel));
	}
}

void isolation_report(const struct isolation *isolation, struct outcome *outcome)
{
	const struct session *session = &isolation->session;
	struct result *result = &outcome->result;
	struct bar_chart *chart = &outcome->chart;
	struct table *means, *runs;

	conditions_report_card(session->card, result);
	result_fact(result, "sms", "SMs a colour", UNIT_NONE,
		    value_count(cpulist_count(&session->card->partition.parts[0].sms)));
	result_fact(result, "size_bytes", "size", UNIT_BYTES, value_count(session->size));
	result_fact(result, "iterations", "iterations", UNIT_COUNT,
		    value_count(session->experiment->options.iterations));
	conditions_report(&session->conditions, session->card, result);
	if (outcome->stopped)
		result_note(result, "interrupted: what was not measured is n/a");

	snprintf(chart->title, sizeof(chart->title), "%s: interference, and the time alone%s",
		 session->card->gpu.name, session->conditions.shared ? " (time-sliced)" : "");
	chart->y_title = "variation, %";
	report_rows(isolation, outcome);
	means = result_table(result, "colourings", NULL);
	table_columns(means, mean_columns, ARRAY_SIZE(mean_columns));
	runs = result_table(result, "runs", NULL);
	for (int colouring = PMUBENCH_GPU_NONE; colouring < GPU_COLOURINGS; colouring++) {
		chart->series[chart->series_count++] = gpu_colouring_names[colouring];
		add_means(isolation, colouring, means);
		for (unsigned int i = 0; i < session->experiment->workloads.count; i++)
			add_runs(isolation, i, colouring, runs);
	}
}
