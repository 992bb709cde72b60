/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A fake libcuda.so.1 and libnvidia-ml.so.1. It holds its caller to the rules that cuda.h states,
 * fails on request, and runs the source in kernels/ against a model of SMs, TLBs and L2.
 * config.c lists the settings, and what is reported at exit.
 */
#ifndef FAKE_H
#define FAKE_H

#include <cuda.h>
#include <stdbool.h>
#include <stdint.h>

#include "gpu/cuda_api.h"

#define MAX_LEVELS 4
#define MAX_SMS 256
#define IDLE_MHZ 345
#define BUS_ID "0000:3b:00.0"
/* An SM's time for 16 bytes, and what is added while another stream has work there. */
#define QUAD_NS 6000
#define SHARED_SM_SLOWDOWN 1.0
#define SHARED_SIDE_SLOWDOWN 0.5

/* A bit for each pair of SMs. */
typedef unsigned __int128 tpc_set;
#define TPC(n) ((tpc_set)1 << (n))

struct CUctx_st {
	tpc_set tpcs;
	int users; /* its streams and events */
};

struct CUstream_st {
	CUcontext context; /* NULL: free */
	int pending;	   /* queries until the queued work counts as done */
	uint64_t until;
	unsigned int sides; /* a bit for each that its last kernel touched */
};

struct CUkern_st {
	CUlibrary library;
	void (*run)(const void *args);
	char name[64];
};

struct level {
	uint64_t entries, entry_bytes, ways, miss_cycles;
	uint64_t copies; /* pairs of SMs are dealt out among these; 0: each SM has its own */
	bool low_bits;	 /* choose the set, rather than a hash of all bits */
	bool random;	 /* replacement, rather than LRU */
};

extern struct config {
	struct level levels[MAX_LEVELS];
	size_t level_count;
	uint64_t seed, noise, sms, sm_step, memory, addresses, cache, mhz, throttle;
	uint64_t devices, init, vmm, hmm, nvml, hang, starve, fail_at;
	uint64_t driver, group_sms, extra_tpcs, sides, far_cycles, crooked, crooked_from;
	uint64_t l2, others, serial, corrupt, paths, launch_ns;
	const char *fail, *report;
} config;

extern struct state {
	bool initialised;
	CUcontext current;
	int contexts, greens, libraries, streams, events, nvml;
	CUresult fault; /* sticky, as a kernel's is */
	uint64_t busy_ns, launches, loads, stores, flushes, touches;
	uint64_t accesses[2];	 /* of 16 bytes, to the near and the far side */
	const char *memory_kind; /* of the last load outside plain device memory */
	int bound_node;
} state;

/* config.c */
/* Records a breach of the API's rules, which the real driver might have let pass. */
CUresult violation(const char *function, const char *rule);
/* Counts a call, and tells whether it is the one to fail. */
bool injected(const char *function);

#define REQUIRE(condition)                                      \
	do {                                                    \
		if (!(condition))                               \
			return violation(__func__, #condition); \
	} while (0)

#define ENTER()                                    \
	do {                                       \
		if (injected(__func__))            \
			return CUDA_ERROR_UNKNOWN; \
		REQUIRE(state.initialised);        \
	} while (0)

#define ENTER_CONTEXT()                     \
	do {                                \
		ENTER();                    \
		REQUIRE(state.current);     \
		if (state.fault)            \
			return state.fault; \
	} while (0)

/* A release takes effect even when it is told to fail, so that any leak is the caller's. */
#define RELEASED() (injected(__func__) ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS)

/* driver.c */
bool device_exists(CUdevice device);

/* library.c */
bool kernel_is_valid(CUkernel kernel);

/* launch.c */
unsigned int launch_threads(void);

/* stream.c */
CUresult stream_create(CUcontext context, CUstream *created);
bool stream_is_valid(CUstream stream);
bool streams_pending(void);
/* When work that is queued now would start. */
uint64_t stream_start(CUstream stream);
CUresult stream_queue(CUstream stream, uint64_t ns);
double stream_slowdown(CUstream stream);

/* sides.c */
unsigned int side_of_address(uint64_t physical);
unsigned int side_of_sm(unsigned int sm);
uint64_t side_cycles(unsigned int sm, uint64_t physical);

/* nvml.c */
extern const bool has_real_nvml;

/* memory.c */
size_t memory_leaks(void);
/* Where a kernel's load lands. False if it would fault. */
bool memory_translate(uint64_t address, uint64_t *physical, bool *on_host);
void memory_end_launch(void);

/* model.c */
void model_begin_launch(void);
uint64_t model_load(unsigned int sm, uint64_t address, uint64_t physical, bool on_host);
uint64_t model_mhz(void);
int64_t model_jitter(void);

#endif
