// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <string.h>

#include "base/error.h"
#include "base/units.h"
#include "gpubench/experiment.h"

#define TIMES_L2 4

static int find_tasks(struct session *session, const struct names *names, struct task **tasks)
{
	for (unsigned int i = 0; i < names->count; i++) {
		struct task *added = &session->tasks[session->task_count++];
		int err = task_init(added, names->items[i]);

		if (err)
			return err;
		for (tasks[i] = session->tasks; strcmp(tasks[i]->name, added->name) != 0;)
			tasks[i]++;
		if (tasks[i] != added) {
			task_free(added, NULL, 0);
			session->task_count--;
		}
	}
	return 0;
}

int session_open(struct session *session, const struct experiment *experiment)
{
	int err;

	*session = (struct session){ .experiment = experiment };
	err = find_tasks(session, &experiment->workloads, session->workloads);
	if (!err)
		err = find_tasks(session, &experiment->beside, session->beside);
	if (err)
		return err;
	experiment->progress("surveying the card", 0);
	err = pmubench_gpu_open(&experiment->options, &session->card);
	if (err)
		return err;
	session->size = experiment->size ? experiment->size : TIMES_L2 * session->card->l2_bytes;
	for (unsigned int i = 0; i < session->task_count; i++)
		task_size(&session->tasks[i], session->size);
	return 0;
}

int session_close(struct session *session, int err)
{
	struct pmubench_gpu *card = session->card;

	/* The colours first: their work may still be using the tasks' memory. */
	if (card)
		err = gpu_card_clear(card, err);
	while (session->task_count)
		err = task_free(&session->tasks[--session->task_count], card ? &card->gpu : NULL,
				err);
	return gpu_card_close(card, err);
}

int session_place(struct session *session, unsigned int index,
		  enum pmubench_gpu_colouring colouring, struct task *const *tasks,
		  unsigned int count, struct job *jobs)
{
	uint64_t needed = 0, given = session->experiment->options.memory_bytes;
	struct pmubench_gpu_colour *colour;
	int err;

	for (unsigned int i = 0; i < count; i++)
		needed += task_room(tasks[i]);
	if (given && given < needed)
		return error_input("colour %u needs %s, and has %s: raise -m or "
				   "FGPU_COLOR_MEM_SIZE_ENV, or lower --size",
				   index, units_bytes(needed).text, units_bytes(given).text);
	err = gpu_colour_create(session->card, index, colouring, given ? given : needed, &colour);
	for (unsigned int i = 0; i < count && !err; i++)
		err = job_place(&jobs[i], tasks[i], colour);
	return err;
}

json_t *summary_fields(json_t *row, const struct stats_summary *summary)
{
	json_t *fields =
		json_pack("{so so so so so so so so}", "mean", value_real(summary->mean), "median",
			  value_real(summary->median), "stddev", value_real(summary->stddev), "min",
			  value_real(summary->min), "max", value_real(summary->max), "p5",
			  value_real(summary->p5), "p95", value_real(summary->p95), "count",
			  value_count(summary->count));

	if (!json_object_update_new(row, fields))
		return row;
	json_decref(row);
	return NULL;
}

void outcome_free(struct outcome *outcome)
{
	result_free(&outcome->result);
	pmubench_gpu_stats_free(&outcome->overall);
	pmubench_gpu_stats_free(&outcome->kernel);
}
