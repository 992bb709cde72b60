/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * libpmubench-gpu: run your kernels on a share of an NVIDIA card's SMs and memory, and time them.
 * For C and C++. Link with `pkg-config --libs pmubench-gpu`; the driver is loaded at run time.
 *
 * A function that returns int gives 0 or a negative errno, and pmubench_gpu_error() then says why.
 * Nothing here exits, handles signals or changes the card's settings. Use a card and its colours
 * from the thread that opened it.
 */
#ifndef PMUBENCH_GPU_H
#define PMUBENCH_GPU_H

#include <stdbool.h>
#include <stdio.h>

#include "pmubench_gpu_device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The calling thread's last failure, as a sentence. */
const char *pmubench_gpu_error(void);

/* ---- Options ---- */

#define PMUBENCH_GPU_MAX_COLOURS 8

enum pmubench_gpu_colouring {
	PMUBENCH_GPU_AUTO,    /* by @colours: 0 is NONE, 2 is MEMORY, more is COMPUTE */
	PMUBENCH_GPU_NONE,    /* every colour has the whole card */
	PMUBENCH_GPU_COMPUTE, /* each has its own SMs */
	PMUBENCH_GPU_MEMORY,  /* each of two has the SMs and the memory of one side of L2 */
	PMUBENCH_GPU_CONTROL, /* the same SMs and index arithmetic, but chunks on random sides */
};

struct pmubench_gpu_options {
	uint64_t memory_bytes; /* -m, for each colour; 0 is 1 GiB */
	uint64_t iterations;   /* -i */
	bool kernels_only;     /* -k */
	unsigned int colour;   /* -c */
	unsigned int colours;  /* 2 to 8; 0 if unstated, and -c then makes it 2 */
	enum pmubench_gpu_colouring colouring;
	unsigned int device;
	uint32_t reserved[8]; /* zero */
};

/* The defaults, then $FGPU_COLOR_ENV and $FGPU_COLOR_MEM_SIZE_ENV. */
int pmubench_gpu_defaults(struct pmubench_gpu_options *options);
/* For a parser of your own. @flag is 'c', 'm', 'i', or 'k', which ignores @value. */
int pmubench_gpu_option(struct pmubench_gpu_options *options, int flag, const char *value);
/* The defaults, then the four flags, which it takes out of @argv. It stops at "--". */
int pmubench_gpu_parse(struct pmubench_gpu_options *options, int *argc, char **argv);

/* ---- The card ---- */

struct pmubench_gpu;

/* Divides the card, proves the colours' SMs disjoint, and makes the primary context current. */
int pmubench_gpu_open(const struct pmubench_gpu_options *options, struct pmubench_gpu **card);
/* Waits for its colours' work, and frees them too. Takes NULL. */
int pmubench_gpu_close(struct pmubench_gpu *card);
/* What is in effect: MEMORY and CONTROL become COMPUTE on a card whose L2 shows no sides. */
enum pmubench_gpu_colouring pmubench_gpu_get_colouring(const struct pmubench_gpu *card);
/* Why that happened, or NULL. */
const char *pmubench_gpu_fallback(const struct pmubench_gpu *card);

/* ---- Colours ---- */

struct pmubench_gpu_colour;

/*
 * Coloured memory is found by timing, so create every colour before starting work on any.
 * Gives -ENOTSUP if the hash does not hold for the memory that this colour got.
 */
int pmubench_gpu_colour_create(struct pmubench_gpu *card, unsigned int index,
			       struct pmubench_gpu_colour **colour);
/* Waits for its work, and frees its arrays. Takes NULL. */
int pmubench_gpu_colour_destroy(struct pmubench_gpu_colour *colour);
/* A CUstream or cudaStream_t. What is launched on it runs on the colour's SMs. */
struct CUstream_st *pmubench_gpu_stream(const struct pmubench_gpu_colour *colour);
unsigned int pmubench_gpu_sm_count(const struct pmubench_gpu_colour *colour);

/* Its contents are undefined, and it lasts as long as the colour. */
int pmubench_gpu_alloc(struct pmubench_gpu_colour *colour, uint64_t bytes,
		       struct pmubench_gpu_array *array);
/* These copy the array's first @bytes after the stream's earlier work, and wait. */
int pmubench_gpu_upload(struct pmubench_gpu_colour *colour, const struct pmubench_gpu_array *to,
			const void *from, uint64_t bytes);
int pmubench_gpu_download(struct pmubench_gpu_colour *colour, void *to,
			  const struct pmubench_gpu_array *from, uint64_t bytes);

/* The device's time for what is put on the stream between the two. Every wait ends after 65 s. */
int pmubench_gpu_start(struct pmubench_gpu_colour *colour);
int pmubench_gpu_stop(struct pmubench_gpu_colour *colour, double *ns);

/* ---- Statistics ---- */

/* Zero-initialise one to begin. */
struct pmubench_gpu_stats {
	double *ns;
	size_t count;
};

int pmubench_gpu_stats_add(struct pmubench_gpu_stats *stats, double ns);
/* @title, then FGPU's STATS: line, in microseconds. Sorts the observations. */
int pmubench_gpu_stats_print(struct pmubench_gpu_stats *stats, const char *title, FILE *file);
/* Leaves @stats empty, ready for reuse. */
void pmubench_gpu_stats_free(struct pmubench_gpu_stats *stats);

#ifdef __cplusplus
}
#endif

#endif
