/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A task is a workload with its data on the host. A job is a task placed in a colour. */
#ifndef GPUBENCH_JOB_H
#define GPUBENCH_JOB_H

#include "gpu/harness.h"
#include "gpubench/program.h"
#include "gpubench/workload.h"

struct task {
	const char *name;
	const struct workload *workload;
	struct program program;
	struct shape shape;
	struct gpu_buffer host[ARRAYS]; /* pinned */
	float *expected;
	double tolerance;
};

struct job {
	struct task *task;
	struct pmubench_gpu_colour *colour;
	struct pmubench_gpu_job args;
	double first_ns; /* a rough time for its kernels */
};

/* Needs no card, so that a wrong name is refused at once. Free it after a failure too. */
int task_init(struct task *task, const char *name);
/* Sizes it so that a pass touches @bytes. */
void task_size(struct task *task, uint64_t bytes);
uint64_t task_bytes(const struct task *task);
/* What a job of it takes of its colour's memory. */
uint64_t task_room(const struct task *task);
int task_free(struct task *task, const struct gpu *gpu, int err);

/* Allocates and fills its arrays, and runs it, so that nothing is left to load. */
int job_place(struct job *job, struct task *task, struct pmubench_gpu_colour *colour);
/* These two queue the copies from and to the host. */
int job_send(const struct job *job);
int job_fetch(const struct job *job);
/* Fills OUT with NaNs, so that an earlier answer cannot pass for the next. */
int job_spoil(const struct job *job);
/* Compares OUT with the CPU's answer, if there is one. */
int job_check(const struct job *job);

#endif
