// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <inttypes.h>
#include <libgen.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "base/result.h"
#include "perfdata/alloc_codec.h"
#include "preload/pool.h"
#include "record/alloc_log.h"

#define TRACKER "libpmubench-allocs.so"
/* The pool holds 80 ms of a thread that does nothing but allocate. */
#define IDLE_MS 10
#define BUSY_MS 1
#define BUSY_EVENTS 1000
/* How often the blocks of threads that have ended are taken back. */
#define SWEEP_NS (50 * NSEC_PER_MSEC)

struct alloc_log {
	struct pool *pool;
	struct scope *scope;
	struct idmap
		stacks; /* from a hash to its id, doubled, plus 1 once its frames are written */
	uint64_t last_hash, last_id;
	uint64_t events, swept;
	uint32_t read[POOL_BLOCKS]; /* slots of each block */
	struct alloc_encoder encoder;
};

static int find_tracker(char path[PATH_MAX])
{
	static const char *const places[] = { ".", "../lib/pmubench" };
	char tool[PATH_MAX], guess[2 * PATH_MAX];
	const char *folder;

	if (!realpath("/proc/self/exe", tool))
		return error_sys("cannot find " TRACKER);
	folder = dirname(tool);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		snprintf(guess, sizeof(guess), "%s/%s/" TRACKER, folder, places[i]);
		if (!realpath(guess, path))
			continue;
		if (strpbrk(path, " :$"))
			return error_set(
				EINVAL,
				"LD_PRELOAD cannot name %s: move pmubench to a path without space, : or $",
				path);
		return 0;
	}
	return error_set(ENOENT, "--allocs needs " TRACKER " in %s or %s/%s", folder, folder,
			 places[1]);
}

/* First, so that an allocator that the user preloads comes next. */
static int set_environment(int id, uint64_t cookie)
{
	const char *others = getenv("LD_PRELOAD");
	char tracker[PATH_MAX], pool[48], *preload;
	int err = find_tracker(tracker);

	if (err)
		return err;
	snprintf(pool, sizeof(pool), "%d:%" PRIu64, id, cookie);
	if (asprintf(&preload, "%s%s%s", tracker, others ? ":" : "", others ?: "") < 0)
		return error_nomem();
	err = setenv("LD_PRELOAD", preload, true) || setenv(POOL_VARIABLE, pool, true);
	free(preload);
	return err ? error_nomem() : 0;
}

static int make_pool(struct alloc_log *log)
{
	int id = shmget(IPC_PRIVATE, sizeof(*log->pool), SHM_NORESERVE | S_IRUSR | S_IWUSR);
	struct pool *pool = shmat(id, NULL, 0);
	struct stat namespace = {};
	pthread_mutexattr_t shared;
	int err = (intptr_t)pool == -1 ? error_sys("cannot get shared memory for --allocs") : 0;

	/* It goes with its last user; until then, Linux lets others attach. */
	shmctl(id, IPC_RMID, NULL);
	if (err)
		return err;
	log->pool = pool;
	stat(POOL_PID_NAMESPACE, &namespace);
	pool->pid_namespace = namespace.st_ino;
	pool->cookie = monotonic_ns();
	pthread_mutexattr_init(&shared);
	pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&shared, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(&pool->recorder, &shared);
	pthread_mutex_lock(&pool->recorder);
	return set_environment(id, pool->cookie);
}

int alloc_log_open(struct alloc_log **log, struct writer *writer, struct scope *scope)
{
	*log = calloc(1, sizeof(**log));
	if (!*log)
		return error_nomem();
	(*log)->encoder.writer = writer;
	(*log)->scope = scope;
	return make_pool(*log);
}

static uint64_t *stack_entry(struct alloc_log *log, uint64_t hash)
{
	uint64_t *entry = idmap_slot(&log->stacks, hash);

	if (entry && !*entry)
		*entry = log->stacks.count << 1;
	log->scope->failed |= !entry;
	return entry;
}

static uint32_t stack_id(struct alloc_log *log, uint64_t hash)
{
	if (hash && hash != log->last_hash) {
		const uint64_t *entry = stack_entry(log, hash);

		log->last_hash = hash;
		log->last_id = entry ? *entry >> 1 : 0;
	}
	return hash ? log->last_id : 0;
}

static void take_stack(struct alloc_log *log, const struct pool_slot *slot)
{
	uint64_t *entry = stack_entry(log, slot->stack), depth = slot->size;

	if (entry && !(*entry & 1)) {
		*entry |= 1;
		alloc_write_stack(log->encoder.writer, *entry >> 1, &slot[1].time,
				  MIN(depth, ALLOC_MAX_FRAMES));
	}
}

static void take_start(struct alloc_log *log, const struct pool_slot *slot)
{
	char name[TASK_NAME_SIZE] = "";

	memcpy(name, slot + 1, sizeof(name) - 1);
	scope_count_program(log->scope, name, -1);
}

static void take_event(struct alloc_log *log, const struct pool_slot *slot,
		       struct alloc_event *event)
{
	event->time = slot->time;
	event->address = slot->address;
	event->size = slot->size;
	event->cpu = slot->cpu;
	event->stack = stack_id(log, slot->stack);
	if (event->kind == ALLOC_REMAP)
		event->old_address = slot[1].time;
	if (event->kind == ALLOC_NAME)
		memcpy(event->name, slot + 1, sizeof(event->name));
	alloc_encode(&log->encoder, event);
	log->events++;
}

/* The program can scribble on the pool, so nothing in it may lead us outside. */
static void drain_block(struct alloc_log *log, const struct pool_block *block, uint32_t *read)
{
	uint32_t used = block->used;
	struct alloc_event event = { .pid = block->pid, .tid = block->tid };

	used = MIN(used, POOL_BLOCK_SLOTS);
	while (*read < used) {
		const struct pool_slot *slot = &block->slots[*read];
		unsigned int kind = slot->kind;

		*read += 1 + pool_extra_slots(kind);
		event.kind = kind;
		if (*read > used)
			break;
		if (kind == POOL_STACK)
			take_stack(log, slot);
		else if (kind == POOL_START)
			take_start(log, slot);
		else
			take_event(log, slot, &event);
	}
}

static bool is_abandoned(const struct pool_block *block)
{
	return block->tid && syscall(SYS_tgkill, block->pid, block->tid, 0) && errno == ESRCH;
}

/* Returns whether its thread still has it. */
static bool visit_block(struct alloc_log *log, size_t index, bool sweep)
{
	struct pool_block *block = &log->pool->blocks[index];
	bool done = block->sealed || (sweep && is_abandoned(block));

	drain_block(log, block, &log->read[index]);
	if (done) {
		log->read[index] = 0;
		memset(block, 0, offsetof(struct pool_block, slots));
		log->pool->taken[index / 64] &= ~BIT(index % 64);
	}
	return !done;
}

int alloc_log_drain(struct alloc_log *log)
{
	uint64_t now = monotonic_ns(), events = log->events;
	bool sweep = now - log->swept > SWEEP_NS;
	size_t held = 0;

	for (size_t word = 0; word < ARRAY_SIZE(log->pool->taken); word++)
		for (uint64_t taken = log->pool->taken[word]; taken; taken &= taken - 1)
			held += visit_block(log, word * 64 + __builtin_ctzll(taken), sweep);
	alloc_encoder_flush(&log->encoder);
	log->pool->exhausted = held == POOL_BLOCKS && (sweep || log->pool->exhausted);
	if (sweep)
		log->swept = now;
	return log->events - events > BUSY_EVENTS ? BUSY_MS : IDLE_MS;
}

int alloc_log_stop(struct alloc_log *log, json_t *statistics)
{
	json_t *untracked = json_array(), *count;
	const char *name;

	alloc_log_drain(log);
	json_object_foreach(log->scope->programs, name, count)
		if (json_integer_value(count) > 0)
			json_array_append_new(untracked, value_text(name));
	if (json_object_update_new(statistics,
				   json_pack("{s:o, s:o, s:o}", "alloc_events",
					     value_count(log->events), "lost_alloc_events",
					     value_count(log->pool->lost), "untracked", untracked)))
		return error_nomem();
	return 0;
}

void alloc_log_close(struct alloc_log *log)
{
	if (!log)
		return;
	if (log->pool) {
		/* The mutex stays locked: to unlock it is to follow pointers that others can write.
		 */
		log->pool->closed = true;
		shmdt(log->pool);
	}
	idmap_free(&log->stacks);
	free(log);
}
