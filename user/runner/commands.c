// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* From what the user typed to trials: parameters, and the words of a command. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wordexp.h>

#include "base/error.h"
#include "runner/experiment.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

static int too_many(void)
{
	return error_input("there are more than %d commands to run", EXPERIMENT_MAX_TRIALS);
}

static bool is_range(const char *text, size_t length, long *first, long *last)
{
	char *end;

	*first = strtol(text, &end, 10);
	if (end == text || strncmp(end, "..", 2) != 0 || !isdigit(end[2]))
		return false;
	*last = strtol(end + 2, &end, 10);
	return end == text + length;
}

static int add_values(json_t *values, const char *text, size_t length)
{
	long first, last;

	while (length && *text == ' ')
		text++, length--;
	while (length && text[length - 1] == ' ')
		length--;
	if (!is_range(text, length, &first, &last))
		return json_array_append_new(values, json_stringn(text, length)) ?
			       error_input("a value of --param is not UTF-8") :
			       0;
	if (first > last)
		return error_input("--param's range %ld..%ld is empty", first, last);
	if ((double)last - (double)first >= EXPERIMENT_MAX_TRIALS)
		return too_many();
	for (long i = 0; i <= last - first; i++)
		if (json_array_append_new(values, json_sprintf("%ld", first + i)))
			return error_nomem();
	return 0;
}

int experiment_add_parameter(struct experiment *experiment, const char *text)
{
	size_t length = strspn(text, NAME_CHARACTERS);
	json_t *values;
	int err = 0;

	if (!length || text[length] != '=' || !text[length + 1])
		return error_input("--param '%s' is not like size=1,2,4 or size=1..8", text);
	experiment->parameters = experiment->parameters ?: json_object();
	if (json_object_getn(experiment->parameters, text, length))
		return error_input("--param '%.*s' is given twice", (int)length, text);
	values = json_array();
	if (json_object_setn_new(experiment->parameters, text, length, values))
		return error_nomem();
	for (text += length; !err && *text; text += length) {
		length = strcspn(++text, ",");
		err = add_values(values, text, length);
	}
	return err;
}

/* The parameters of combination @index. The last parameter changes fastest. */
static json_t *combination(json_t *parameters, size_t index, size_t combinations)
{
	json_t *chosen = parameters ? json_object() : NULL, *values;
	const char *name;

	json_object_foreach(parameters, name, values) {
		combinations /= json_array_size(values);
		json_object_set(
			chosen, name,
			json_array_get(values, index / combinations % json_array_size(values)));
	}
	return chosen;
}

/* The parameter that @text starts with, if it does. */
static json_t *placeholder(const char *text, const json_t *parameters)
{
	size_t length = *text == '{' ? strspn(text + 1, NAME_CHARACTERS) : 0;

	return length && text[length + 1] == '}' ? json_object_getn(parameters, text + 1, length) :
						   NULL;
}

static char *substitute(const char *text, const json_t *parameters)
{
	char *result = NULL;
	size_t size;
	FILE *file = open_memstream(&result, &size);

	if (!file)
		return NULL;
	for (; *text; text++) {
		const json_t *value = placeholder(text, parameters);

		if (value) {
			fputs(json_string_value(value), file);
			text += strcspn(text, "}");
		} else {
			fputc(*text, file);
		}
	}
	fclose(file);
	return result;
}

static bool mentions(const char *text, const json_t *parameters, const json_t *wanted)
{
	for (; text && *text; text++) {
		const json_t *found = placeholder(text, parameters);

		if (found && (!wanted || found == wanted))
			return true;
	}
	return false;
}

/* An unused parameter would label equal runs as different ones. */
static int check_parameters(const struct experiment *experiment, char *const *words, size_t count)
{
	const char *name;
	json_t *values;

	json_object_foreach(experiment->parameters, name, values) {
		bool used = false;

		for (size_t i = 0; i < count; i++)
			used |= mentions(words[i], experiment->parameters, values);
		for (size_t i = 0; i < TRIAL_TEXTS; i++)
			used |= mentions(experiment->texts[i], experiment->parameters, values);
		if (!used)
			return error_input("--param '%s' is not used: write {%s} in the command",
					   name, name);
	}
	return 0;
}

static int fill_texts(const struct experiment *experiment, struct trial *trial)
{
	for (size_t i = 0; i < TRIAL_TEXTS; i++) {
		if (!experiment->texts[i])
			continue;
		trial->texts[i] = substitute(experiment->texts[i], trial->parameters);
		if (!trial->texts[i])
			return error_nomem();
		if (i < TRIAL_HOOKS)
			memcpy(trial->hooks[i],
			       (char *[]){ "/bin/sh", "-c", trial->texts[i], NULL },
			       sizeof(trial->hooks[i]));
	}
	return 0;
}

/* Makes @commands trials for each combination, with all but their own commands. */
static int make_trials(struct experiment *experiment, size_t commands)
{
	size_t combinations = 1;
	const char *name;
	json_t *values;
	int err = 0;

	json_object_foreach(experiment->parameters, name, values)
		if (combinations <= EXPERIMENT_MAX_TRIALS)
			combinations *= json_array_size(values);
	if (combinations * commands > EXPERIMENT_MAX_TRIALS)
		return too_many();
	experiment->trials = calloc(combinations * commands, sizeof(*experiment->trials));
	if (!experiment->trials)
		return error_nomem();
	experiment->trial_count = combinations * commands;
	experiment->group_size = commands;
	for (size_t i = 0; !err && i < experiment->trial_count; i++) {
		experiment->trials[i].parameters =
			combination(experiment->parameters, i / commands, combinations);
		err = fill_texts(experiment, &experiment->trials[i]);
	}
	return err;
}

static int set_words(struct trial *trial, char *const *words, size_t count,
		     const json_t *parameters)
{
	trial->argv = calloc(count + 1, sizeof(*trial->argv));
	for (size_t i = 0; trial->argv && i < count; i++) {
		trial->argv[i] = substitute(words[i], parameters);
		if (!trial->argv[i])
			return error_nomem();
	}
	return trial->argv ? 0 : error_nomem();
}

static void put_quoted(FILE *file, const char *word)
{
	if (*word && !word[strspn(word, NAME_CHARACTERS "%+,./:=@")]) {
		fputs(word, file);
		return;
	}
	fputc('\'', file);
	for (; *word; word++)
		if (*word == '\'')
			fputs("'\\''", file);
		else
			fputc(*word, file);
	fputc('\'', file);
}

/* As it could be pasted into a shell. */
static int set_label(struct trial *trial)
{
	size_t size;
	FILE *file = open_memstream(&trial->label, &size);

	if (!file)
		return error_nomem();
	for (char **word = trial->argv; *word; word++) {
		fputs(word > trial->argv ? " " : "", file);
		put_quoted(file, *word);
	}
	return fclose(file) ? error_nomem() : 0;
}

int experiment_of_command(struct experiment *experiment, char *const *argv)
{
	size_t count = 0;
	int err;

	while (argv[count])
		count++;
	err = check_parameters(experiment, argv, count) ?: make_trials(experiment, 1);
	for (size_t i = 0; !err && i < experiment->trial_count; i++) {
		struct trial *trial = &experiment->trials[i];

		err = set_words(trial, argv, count, trial->parameters) ?: set_label(trial);
	}
	return err;
}

static int split(struct trial *trial)
{
	wordexp_t words;
	int err = wordexp(trial->label, &words, WRDE_NOCMD | WRDE_UNDEF);

	if (err == WRDE_BADCHAR || err == WRDE_CMDSUB)
		return error_input(
			"\"%s\" needs a shell, and none is used: quote its | & ; < > ( ) { } or write \"sh -c '...'\"",
			trial->label);
	if (err)
		return error_input("\"%s\" has %s", trial->label,
				   err == WRDE_BADVAL ? "a variable that is not set" :
							"a quote or bracket that is not closed");
	err = words.we_wordc ? set_words(trial, words.we_wordv, words.we_wordc, NULL) :
			       error_input("a command is empty");
	wordfree(&words);
	return err;
}

/* One command is compared with itself, at the other values of the parameters. */
static int group_values(struct experiment *experiment)
{
	experiment->group_size = experiment->trial_count;
	if (mentions(experiment->texts[TRIAL_SETUP], experiment->parameters, NULL) ||
	    mentions(experiment->texts[TRIAL_CLEANUP], experiment->parameters, NULL))
		return error_input(
			"the values of --param take turns, so they share --setup and --cleanup: use --prepare");
	return 0;
}

int experiment_of_lines(struct experiment *experiment, char *const *lines, size_t count)
{
	int err = check_parameters(experiment, lines, count) ?: make_trials(experiment, count);

	for (size_t i = 0; !err && i < experiment->trial_count; i++) {
		struct trial *trial = &experiment->trials[i];

		trial->label = substitute(lines[i % count], trial->parameters);
		err = trial->label ? split(trial) : error_nomem();
	}
	return err || count > 1 ? err : group_values(experiment);
}
