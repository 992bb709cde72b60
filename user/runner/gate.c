// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "runner/gate.h"

int gate_parse(const char *text, struct gate *gate)
{
	const char *name = text + strspn(text, " "), *sign = name + strcspn(name, "<>");
	int length = sign - name;
	char *end = NULL;

	*gate = (struct gate){ .text = text, .above = *sign == '>' };
	while (length && name[length - 1] == ' ')
		length--;
	if (*sign)
		gate->limit = strtod(sign + 1, &end);
	if (!length || !end || end == sign + 1 || !isfinite(gate->limit) ||
	    strcmp(end + strspn(end, " "), "%") != 0)
		return error_input("--fail-if '%s' is not like 'instructions>2%%' or 'ipc<-5%%'",
				   text);
	if (gate->above ? gate->limit < 0 : gate->limit > 0)
		return error_input("--fail-if '%s' would trip on no change: a fall is '<-%g%%'",
				   text, fabs(gate->limit));
	snprintf(gate->name, sizeof(gate->name), "%.*s", length, name);
	return 0;
}

int gate_require(const struct gate *gate, struct measures *measures)
{
	const struct measure *row = measures_find(measures, gate->name);
	int err;

	if (row && row->kind == MEASURE_UNAVAILABLE)
		return error_set(ENODEV, "--fail-if '%s' cannot be judged: %s", gate->text,
				 row->lack ?: "this CPU has no such event");
	for (size_t i = 0; i < measures->metrics.count; i++)
		if (!strcasecmp(measures->metrics.metrics[i].name, gate->name))
			return 0;
	err = row ? 0 : measures_add_event(measures, gate->name, true);
	return error_prefix(err, "--fail-if");
}

int gate_bind(struct gate *gate, const struct experiment *experiment)
{
	const struct measure *row = measures_find(&experiment->measures, gate->name);

	if (!row)
		return error_input("--fail-if: there is no row '%s'", gate->name);
	gate->row = row - experiment->measures.rows;
	if (experiment->baseline && !experiment->baseline->series[gate->row].count)
		return error_input("--fail-if '%s' cannot be judged: the baseline has no %s",
				   gate->text, row->name);
	return 0;
}

/* Returns 1 if it trips. */
static int judge(const struct gate *gate, const struct trial *trial, struct stats_change change,
		 struct table *table)
{
	bool tripped = gate->above ? change.low > gate->limit : change.high < gate->limit;
	bool unknown = isnan(change.low);

	table_row(table, json_pack("{so so so}", "gate", value_text(gate->text), "command",
				   value_text(trial->label), "tripped",
				   unknown ? json_null() : json_boolean(tripped)));
	if (unknown)
		return error_set(ENODATA,
				 "--fail-if '%s' cannot be judged: %s has fewer than two values",
				 gate->text, gate->name);
	table_tone(table, "tripped", tripped ? TONE_BAD : TONE_GOOD);
	if (tripped)
		result_note(table->result, "'%s' tripped: %s has %+.2f%% (%+.2f%% to %+.2f%%)",
			    gate->text, trial->label, change.percent, change.low, change.high);
	return tripped;
}

int gates_judge(const struct gate *gates, size_t count, const struct experiment *experiment,
		struct result *result)
{
	static const struct column columns[] = {
		{ "gate", "gate", UNIT_NONE },
		{ "tripped", "tripped", UNIT_NONE },
		{ "command", "command", UNIT_NONE },
	};
	struct stats_family family = experiment_family(experiment);
	struct table *table = result_table(result, "gates", NULL);
	int tripped = 0, err = 0;

	if (!table)
		return error_nomem();
	table_columns(table, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < experiment->trial_count; i++) {
		const struct trial *trial = &experiment->trials[i];

		for (size_t j = 0; j < count && experiment_reference(experiment, trial); j++) {
			int verdict = judge(
				&gates[j], trial,
				experiment_change(experiment, &family, trial, gates[j].row), table);

			tripped += verdict > 0;
			err = verdict < 0 ? verdict : err;
		}
	}
	return tripped ?: err;
}
