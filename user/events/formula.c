// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Formulas over counts, compiled to postfix by the shunting-yard algorithm. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "events/metric.h"
#include "events/spelling.h"

#define METRIC_PUSH_NUMBER 'n'
#define METRIC_PUSH_EVENT 'e'
#define METRIC_PUSH_SECONDS 's'
#define NEGATE '~'

struct compiler {
	const struct event_cpu *cpu;
	struct event_list *events;
	struct metric *metric;
	const char *next;
	char waiting[METRIC_STEPS_MAX];
	size_t waiting_count;
};

static int too_long(void)
{
	return error_input("it has more than %d terms and operators", METRIC_STEPS_MAX);
}

static int emit(struct compiler *compiler, struct metric_step step)
{
	struct metric *metric = compiler->metric;

	if (metric->step_count == METRIC_STEPS_MAX)
		return too_long();
	metric->steps[metric->step_count++] = step;
	if (step.operation == METRIC_PUSH_EVENT)
		metric->events |= BIT(step.event);
	return 0;
}

static int hold(struct compiler *compiler, char operation)
{
	if (compiler->waiting_count == METRIC_STEPS_MAX)
		return too_long();
	compiler->waiting[compiler->waiting_count++] = operation;
	return 0;
}

static int precedence(char operation)
{
	if (operation == '(')
		return 0;
	return operation == NEGATE ? 3 : 1 + (operation == '*' || operation == '/');
}

/* Emits the waiting operators that bind at least as tightly as @operation. */
static int release(struct compiler *compiler, char operation)
{
	int err = 0;

	while (!err && compiler->waiting_count &&
	       precedence(compiler->waiting[compiler->waiting_count - 1]) >= precedence(operation))
		err = emit(compiler,
			   (struct metric_step){
				   .operation = compiler->waiting[--compiler->waiting_count] });
	return err;
}

static int push_name(struct compiler *compiler, const char *text, size_t length)
{
	char name[sizeof(compiler->metric->formula)];
	int index;

	snprintf(name, sizeof(name), "%.*s", (int)length, text);
	if (!strcasecmp(name, "duration_time"))
		return emit(compiler, (struct metric_step){ .operation = METRIC_PUSH_SECONDS });
	index = events_find_or_add(compiler->cpu, name, compiler->events);
	if (index < 0)
		return index;
	return emit(compiler,
		    (struct metric_step){ .operation = METRIC_PUSH_EVENT, .event = index });
}

/* A hyphen is a minus only where the text with it is no event: "branches-branch-misses". */
static int push_longest_name(struct compiler *compiler)
{
	const char *text = compiler->next;
	size_t whole = strcspn(text, "+*/(){}" BLANKS), length = whole;

	while (length && push_name(compiler, text, length)) {
		const char *hyphen = memrchr(text, '-', length);

		length = hyphen ? hyphen - text : 0;
	}
	compiler->next += length;
	return length ? 0 : push_name(compiler, text, whole);
}

static int take_operand(struct compiler *compiler)
{
	const char *text = compiler->next, *brace = strchr(text, '}');
	struct metric_step step = { .operation = METRIC_PUSH_NUMBER };
	char *end;

	if (*text == '{' && brace) {
		compiler->next = brace + 1;
		return push_name(compiler, text + 1, brace - text - 1);
	}
	if (isalpha(*text) || *text == '_')
		return push_longest_name(compiler);
	step.number = strtod(text, &end);
	if (end == text || !isfinite(step.number))
		return *text ? error_input("expected an event or a number at '%s'", text) :
			       error_input("an event or a number is missing at its end");
	compiler->next = end;
	return emit(compiler, step);
}

static int close_parenthesis(struct compiler *compiler)
{
	int err = release(compiler, '+');

	if (!err && !compiler->waiting_count--)
		err = error_input("a ')' has no '('");
	return err;
}

static int compile(struct compiler *compiler)
{
	bool want_operand = true;
	int err = 0;

	while (!err) {
		char symbol = *(compiler->next += strspn(compiler->next, BLANKS));

		if (want_operand && symbol != '(' && symbol != '-') {
			err = take_operand(compiler);
			want_operand = false;
			continue;
		}
		if (!symbol)
			break;
		if (want_operand) {
			err = hold(compiler, symbol == '-' ? NEGATE : '(');
		} else if (symbol == ')') {
			err = close_parenthesis(compiler);
		} else if (strchr("+-*/", symbol)) {
			err = release(compiler, symbol) ?: hold(compiler, symbol);
			want_operand = true;
		} else {
			err = error_input("expected + - * or / at '%s'", compiler->next);
		}
		compiler->next++;
	}
	err = err ?: release(compiler, '+');
	return !err && compiler->waiting_count ? error_input("a '(' has no ')'") : err;
}

static int split(const char *text, struct metric *metric)
{
	const char *equals = strchr(text, '=');
	char name[sizeof(metric->name)], formula[sizeof(metric->formula)], *trimmed;
	size_t length;

	if (!equals || equals == text + strspn(text, BLANKS))
		return error_input("expected NAME=EXPR, as in ipc=instructions/cycles");
	length = equals - text;
	if (length >= sizeof(name) || strlen(equals + 1) >= sizeof(formula))
		return error_input("a name can have %zu characters, and a formula %zu",
				   sizeof(name) - 1, sizeof(formula) - 1);
	snprintf(name, length + 1, "%s", text);
	snprintf(formula, sizeof(formula), "%s", equals + 1);

	trimmed = trim(name);
	length = strlen(trimmed);
	if (length > 1 && trimmed[length - 1] == '%') {
		metric->unit = METRIC_PERCENT;
		trimmed[length - 1] = '\0';
	}
	snprintf(metric->name, sizeof(metric->name), "%s", trim(trimmed));
	snprintf(metric->formula, sizeof(metric->formula), "%s", trim(formula));
	return 0;
}

void metric_renumber(struct metric *metric, const unsigned int *indices)
{
	metric->events = 0;
	for (struct metric_step *step = metric->steps; step < metric->steps + metric->step_count;
	     step++) {
		if (step->operation != METRIC_PUSH_EVENT)
			continue;
		step->event = indices[step->event];
		metric->events |= BIT(step->event);
	}
}

int metrics_append(struct metric_list *list, const struct metric *metric)
{
	for (size_t i = 0; i < list->count; i++) {
		const struct metric *other = &list->metrics[i];

		if (strcmp(other->name, metric->name))
			continue;
		if (other->events == metric->events && !strcmp(other->formula, metric->formula))
			return 0;
		return error_input("another metric has this name");
	}
	if (list->count == METRIC_LIST_MAX)
		return error_input("there are more than %d metrics", METRIC_LIST_MAX);
	list->metrics[list->count++] = *metric;
	return 0;
}

int metrics_parse(const struct event_cpu *cpu, const char *text, struct event_list *events,
		  struct metric_list *metrics)
{
	struct metric metric = {};
	struct compiler compiler = {
		.cpu = cpu, .events = events, .metric = &metric, .next = metric.formula
	};
	int err = split(text, &metric) ?: compile(&compiler) ?: metrics_append(metrics, &metric);

	return err ? error_input("metric '%.60s': %s", *metric.name ? metric.name : text,
				 error_message()) :
		     0;
}

static double apply(char operation, double left, double right)
{
	switch (operation) {
	case '+':
		return left + right;
	case '-':
		return left - right;
	case '*':
		return left * right;
	default:
		return right ? left / right : NAN;
	}
}

double metric_value(const struct metric *metric, const double *counts, double seconds)
{
	double stack[METRIC_STEPS_MAX + 1] = {}, *top = stack;

	for (size_t i = 0; i < metric->step_count; i++) {
		const struct metric_step *step = &metric->steps[i];

		if (step->operation == METRIC_PUSH_NUMBER) {
			*++top = step->number;
		} else if (step->operation == METRIC_PUSH_EVENT) {
			*++top = counts[step->event];
		} else if (step->operation == METRIC_PUSH_SECONDS) {
			*++top = seconds;
		} else if (step->operation == NEGATE) {
			*top = 0 - *top;
		} else if (top > stack) {
			top--;
			*top = apply(step->operation, top[0], top[1]);
		}
	}
	return isfinite(*top) ? *top : NAN;
}
