// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/error.h"
#include "record/name.h"

#define DEFAULT_PATH_OF_RANK "pmubench.%r.data"

/* Slurm comes last: under mpirun in a batch job, its number is that of the node's daemon. */
static const char *const rank_variables[] = {
	"OMPI_COMM_WORLD_RANK", "PMIX_RANK",	"PMI_RANK", "MV2_COMM_WORLD_RANK",
	"PALS_RANKID",		"SLURM_PROCID", NULL
};
static const char *const size_variables[] = { "OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
					      "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS", NULL };

/* -1 if none of @variables holds a number. */
static long number_in(const char *const *variables)
{
	for (; *variables; variables++) {
		const char *text = getenv(*variables);

		if (text && *text && !text[strspn(text, "0123456789")])
			return strtol(text, NULL, 10);
	}
	return -1;
}

static int put_field(FILE *name, const char *pattern, char field, pid_t pid)
{
	long rank = number_in(rank_variables);
	struct utsname system;

	if (field == 'h' && !uname(&system))
		fputs(system.nodename, name);
	else if (field == 'p')
		fprintf(name, "%d", pid);
	else if (field == 'r' && rank >= 0)
		fprintf(name, "%ld", rank);
	else if (field == 'r')
		return error_input(
			"-o %s: there is no rank for %%r; put mpirun or srun before pmubench-ctl",
			pattern);
	else if (field == '%')
		fputc('%', name);
	else
		return error_input("-o %s: after %% comes h (host), p (pid), r (rank) or %%",
				   pattern);
	return 0;
}

int name_expand(const struct record_options *options, pid_t pid, char path[PATH_MAX])
{
	bool parallel = number_in(size_variables) > 1;
	const char *pattern = options->path    ?:
				      parallel ? DEFAULT_PATH_OF_RANK :
						 RECORDING_DEFAULT_PATH;
	FILE *name;
	int err = 0;

	if (parallel && options->force && !strchr(pattern, '%'))
		return error_input("the ranks would replace each other's %s: put %%r in its name",
				   pattern);
	memset(path, 0, PATH_MAX);
	name = fmemopen(path, PATH_MAX, "w");
	if (!name)
		return error_nomem();
	for (const char *at = pattern; !err && *at; at++) {
		if (*at == '%')
			err = put_field(name, pattern, *++at, pid);
		else
			fputc(*at, name);
	}
	if (ferror(name) | fclose(name))
		return error_input("the name after -o is too long");
	return err;
}
