// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <unistd.h>

#include "base/util.h"
#include "preload/clock.h"
#include "preload/log.h"

#define KNOWN_STACKS 8192
#define RECLAIM_AHEAD 16

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

/* On a page that the kernel clears in a child, so that even a bare clone() is noticed. */
static struct {
	_Alignas(PAGE_SIZE) _Atomic uint32_t pid;
	_Atomic uint64_t salt; /* of its stacks' hashes */
	_Atomic uint64_t populated[POOL_BLOCKS / 64];
} process;

/* The linker's: where this library's tables lie. */
extern __attribute__((visibility("hidden"))) char __bss_start[], _end[];

static struct pool *_Atomic pool;
static int pool_id;
/* Hashes whose frames have been sent. One that falls out is merely sent again. */
static _Atomic uint64_t known_stacks[KNOWN_STACKS];

static _Thread_local struct {
	struct pool_block *block;
	uint32_t pid, tid, used;
	uint64_t time;
} self;

/* Elsewhere, our process ids would mean nothing to the recorder. */
static bool in_namespace(const struct pool *shared)
{
	struct stat status;

	return stat(POOL_PID_NAMESPACE, &status) || status.st_ino == shared->pid_namespace;
}

static struct pool *find_pool(void)
{
	char *text = getenv(POOL_VARIABLE);
	struct shmid_ds segment;
	struct pool *shared;

	if (!text)
		return NULL;
	pool_id = strtol(text, &text, 10);
	if (*text != ':' || shmctl(pool_id, IPC_STAT, &segment) ||
	    segment.shm_segsz != sizeof(*shared))
		return NULL;
	shared = shmat(pool_id, NULL, 0);
	if ((intptr_t)shared == -1)
		return NULL;
	if (shared->cookie == strtoull(text + 1, NULL, 10) && in_namespace(shared))
		return shared;
	shmdt(shared);
	return NULL;
}

void log_attach(void)
{
	static bool attached;
	int saved = errno;
	struct pool *shared = attached ? NULL : find_pool();

	if (shared) {
		attached = true;
		madvise(shared, sizeof(*shared), MADV_DONTDUMP);
		if (!madvise(&process, sizeof(process), MADV_WIPEONFORK))
			pool = shared;
	}
	errno = saved;
}

/* Page faults of ours would be sampled as the program's. Those that madvise() takes are not. */
static void populate(void *start, size_t size)
{
	size_t offset = (uintptr_t)start % PAGE_SIZE;

	madvise((char *)start - offset, size + offset, MADV_POPULATE_WRITE);
}

/* Run by a thread's first event, and by its first in a child. */
static __attribute__((noinline)) void join(struct pool *shared)
{
	int saved = errno;

	if (!process.pid) {
		populate(__bss_start, _end - __bss_start);
		if (!in_namespace(shared)) {
			shared->lost++;
			pool = NULL;
		}
		process.salt = monotonic_ns() ^ (uint64_t)getpid() << 42;
		process.pid = getpid();
	}
	self.pid = process.pid;
	self.tid = syscall(SYS_gettid);
	self.block = NULL;
	self.used = POOL_BLOCK_SLOTS;
	errno = saved;
}

static inline struct pool *enter(void)
{
	struct pool *shared = pool;

	if (!shared || (self.pid && self.pid == process.pid))
		return shared;
	join(shared);
	return pool;
}

/* The lowest, so that few blocks are ever touched. */
static struct pool_block *take_free_block(struct pool *shared)
{
	for (size_t word = 0; word < ARRAY_SIZE(shared->taken); word++) {
		for (uint64_t taken = shared->taken[word]; ~taken;) {
			unsigned int bit = __builtin_ctzll(~taken);
			struct pool_block *block = &shared->blocks[word * 64 + bit];

			taken = atomic_fetch_or(&shared->taken[word], BIT(bit));
			if (taken & BIT(bit))
				continue;
			if (!(atomic_fetch_or(&process.populated[word], BIT(bit)) & BIT(bit)))
				populate(block, sizeof(*block));
			return block;
		}
	}
	return NULL;
}

/* The recorder's CPU has read the slot's line, and a store would wait for it to come back. */
static inline void reclaim(const struct pool_block *block, unsigned int slot)
{
	if (slot < POOL_BLOCK_SLOTS)
		asm("prefetchw %0" : : "m"(block->slots[slot]));
}

/* Waits for the recorder, as long as there is one, rather than drop an event. */
static __attribute__((noinline)) bool take_block(struct pool *shared)
{
	const struct timespec pause = { .tv_nsec = NSEC_PER_MSEC };
	int saved = errno;

	if (self.block)
		self.block->sealed = true;
	self.block = NULL;
	self.used = POOL_BLOCK_SLOTS;
	while (!shared->closed && !(self.block = take_free_block(shared)) && !shared->exhausted) {
		if (pthread_mutex_trylock(&shared->recorder) != EBUSY)
			shared->closed = true;
		else /* not libc's, where a thread can be cancelled */
			syscall(SYS_nanosleep, &pause, NULL);
	}
	errno = saved;
	if (self.block) {
		for (unsigned int slot = 0; slot < RECLAIM_AHEAD; slot++)
			reclaim(self.block, slot);
		self.block->pid = self.pid;
		self.block->tid = self.tid;
		self.used = 0;
	} else if (shared->closed) {
		pool = NULL;
	} else {
		shared->lost++;
	}
	return self.block;
}

static inline __attribute__((always_inline)) bool append(struct pool *shared,
							 struct pool_slot event, const void *extra)
{
	unsigned int extra_slots = extra ? pool_extra_slots(event.kind) : 0;
	struct pool_slot *slot;

	if (self.used + 1 + extra_slots > POOL_BLOCK_SLOTS && !take_block(shared))
		return false;
	/* A coarse clock must not leave the order of a thread's events open. */
	event.time = self.time = event.time > self.time ? event.time : self.time + 1;
	event.cpu = sched_getcpu();
	slot = &self.block->slots[self.used];
	reclaim(self.block, self.used + RECLAIM_AHEAD);
	*slot = event;
	if (extra)
		memcpy(slot + 1, extra, extra_slots * sizeof(*slot));
	self.used += 1 + extra_slots;
	atomic_store_explicit(&self.block->used, self.used, memory_order_release);
	return true;
}

static inline uint64_t intern_stack(struct pool *shared, const struct frame *caller)
{
	uint64_t frames[ALLOC_MAX_FRAMES], hash = process.salt;
	size_t depth = unwind(caller, frames, ALLOC_MAX_FRAMES);
	_Atomic uint64_t *known;

	for (size_t i = 0; i < depth; i++) {
		hash = (hash ^ frames[i]) * UINT64_C(0x9e3779b97f4a7c15);
		hash ^= hash >> 32;
	}
	known = &known_stacks[hash % KNOWN_STACKS];
	if (*known == hash)
		return hash;
	memset(frames + depth, 0, sizeof(frames) - depth * sizeof(*frames));
	if (append(shared, (struct pool_slot){ .kind = POOL_STACK, .stack = hash, .size = depth },
		   frames))
		*known = hash;
	return hash;
}

uint64_t log_time(void)
{
	return pool ? clock_now() : 0;
}

void log_begin(enum alloc_kind kind, const void *address, size_t size, const struct frame *caller,
	       const void *extra)
{
	struct pool *shared = enter();
	uint64_t stack;

	if (!shared)
		return;
	stack = intern_stack(shared, caller);
	append(shared, (struct pool_slot){ clock_now(), (uintptr_t)address, stack, kind, 0, size },
	       extra);
}

void log_end(enum alloc_kind kind, uintptr_t address, size_t size, uint64_t time)
{
	struct pool *shared = enter();

	if (shared)
		append(shared, (struct pool_slot){ time, address, 0, kind, 0, size }, NULL);
}

void log_start(void)
{
	struct pool *shared = enter();
	char name[sizeof(struct pool_slot)] = "";

	if (shared && !prctl(PR_GET_NAME, name))
		append(shared, (struct pool_slot){ .kind = POOL_START }, name);
}

void log_renew(void)
{
	if (enter())
		process.salt += BIT(41);
}

void log_admit(uid_t uid)
{
	struct shmid_ds segment;
	int saved = errno;

	/* Its creator, the recorder, keeps its rights. */
	if (pool && uid && uid != (uid_t)-1 && !shmctl(pool_id, IPC_STAT, &segment)) {
		segment.shm_perm.uid = uid;
		shmctl(pool_id, IPC_SET, &segment);
	}
	errno = saved;
}
