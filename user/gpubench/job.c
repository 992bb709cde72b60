// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/units.h"
#include "gpubench/job.h"
#include "stats/random.h"

int task_init(struct task *task, const char *name)
{
	int err;

	*task = (struct task){ .name = name };
	err = workload_find(name, &task->workload);
	if (err)
		return err;
	if (task->workload == &user_workload)
		return program_read(&task->program, name);
	task->name = task->workload->name;
	return 0;
}

void task_size(struct task *task, uint64_t bytes)
{
	task->shape = task->workload->shape((bytes + sizeof(float) - 1) / sizeof(float));
}

static uint64_t array_bytes(const struct task *task, int array)
{
	return task->shape.floats[array] * sizeof(float);
}

uint64_t task_bytes(const struct task *task)
{
	uint64_t bytes = 0;

	for (int i = 0; i < ARRAYS; i++)
		bytes += array_bytes(task, i);
	return bytes;
}

uint64_t task_room(const struct task *task)
{
	uint64_t bytes = 0;

	for (int i = 0; i < ARRAYS; i++)
		bytes += gpu_colour_room(array_bytes(task, i));
	return bytes;
}

static int task_load(struct task *task, const struct gpu *gpu)
{
	uint64_t seed = 1, limit, needed = task_bytes(task) + array_bytes(task, ARRAY_OUT);
	int err = gpu_memory_limit(GPU_MEMORY_PINNED, &limit);

	if (!err && needed > limit)
		return error_input("%s needs %s on the host, which can spare %s: lower --size",
				   task->name, units_bytes(needed).text, units_bytes(limit).text);
	if (!err && task->program.image)
		err = program_load(&task->program, gpu);
	for (int i = 0; i < ARRAYS && !err; i++)
		if (task->shape.floats[i])
			err = gpu_alloc_pinned(array_bytes(task, i), &task->host[i]);
	if (err)
		return err;
	for (int i = 0; i < ARRAY_OUT; i++) {
		float *values = task->host[i].pinned;

		for (uint64_t j = 0; j < task->shape.floats[i]; j++)
			values[j] = (float)(2 * random_real(&seed) - 1);
	}
	if (task->workload->prepare)
		task->workload->prepare(&task->shape, task->host[ARRAY_A].pinned);
	return 0;
}

int task_free(struct task *task, const struct gpu *gpu, int err)
{
	for (int i = 0; i < ARRAYS && gpu; i++)
		err = gpu_free(gpu, &task->host[i], err);
	free(task->expected);
	return program_free(&task->program, gpu, err);
}

static int send_array(const struct job *job, struct pmubench_gpu_array to, int array)
{
	if (!to.bytes)
		return 0;
	return gpu_colour_copy(job->colour, to, gpu_plain_array(&job->task->host[array]), to.bytes);
}

int job_send(const struct job *job)
{
	int err = send_array(job, job->args.a, ARRAY_A);

	return err ? err : send_array(job, job->args.b, ARRAY_B);
}

int job_fetch(const struct job *job)
{
	return gpu_colour_copy(job->colour, gpu_plain_array(&job->task->host[ARRAY_OUT]),
			       job->args.out, job->args.out.bytes);
}

static int run_once(struct job *job)
{
	int err = pmubench_gpu_start(job->colour);

	if (!err)
		err = job->task->workload->enqueue(job);
	return err ? err : pmubench_gpu_stop(job->colour, &job->first_ns);
}

int job_place(struct job *job, struct task *task, struct pmubench_gpu_colour *colour)
{
	struct pmubench_gpu_array *arrays[] = { &job->args.a, &job->args.b, &job->args.out };
	int err = 0;

	*job = (struct job){ task, colour, .args.count = task->shape.floats[ARRAY_A] };
	for (int i = 0; i < ARRAYS && !err; i++)
		err = pmubench_gpu_alloc(colour, array_bytes(task, i), arrays[i]);
	if (!err && !task->host[ARRAY_A].pinned)
		err = task_load(task, &colour->card->gpu);
	if (!err)
		err = job_send(job);
	/* The first run includes loading the kernels into the colour's context. */
	for (int run = 0; run < 2 && !err; run++)
		err = run_once(job);
	return err;
}

int job_spoil(const struct job *job)
{
	int err;

	memset(job->task->host[ARRAY_OUT].pinned, 0xff, job->args.out.bytes);
	err = send_array(job, job->args.out, ARRAY_OUT);
	return err ? err : gpu_colour_wait(job->colour);
}

static int task_solve(struct task *task)
{
	uint64_t count = task->shape.floats[ARRAY_OUT];
	double squares = 0;

	task->expected = calloc(count, sizeof(*task->expected));
	if (!task->expected)
		return error_nomem();
	task->workload->reference(&task->shape, task->host[ARRAY_A].pinned,
				  task->host[ARRAY_B].pinned, task->expected);
	for (uint64_t i = 0; i < count; i++)
		squares += (double)task->expected[i] * task->expected[i];
	task->tolerance = task->workload->tolerance * sqrt(squares / (double)count);
	return 0;
}

int job_check(const struct job *job)
{
	struct task *task = job->task;
	const float *got = task->host[ARRAY_OUT].pinned;
	int err;

	if (!task->workload->reference)
		return 0;
	err = job_fetch(job);
	if (!err)
		err = gpu_colour_wait(job->colour);
	if (!err && !task->expected)
		err = task_solve(task);
	for (uint64_t i = 0; i < task->shape.floats[ARRAY_OUT] && !err; i++)
		if (!(fabsf(got[i] - task->expected[i]) <= task->tolerance))
			err = error_set(EIO,
					"%s gave a wrong answer: element %ju is %.9g, not %.9g",
					task->name, (uintmax_t)i, got[i], task->expected[i]);
	return err;
}
