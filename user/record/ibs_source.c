// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* IBS through the module's rings. */
#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/array.h"
#include "base/result.h"
#include "base/sysfile.h"
#include "module/sampling.h"
#include "record/ibs_event.h"
#include "record/ibs_record.h"
#include "record/proc_tracker.h"

/* 80 ms at the module's highest rate, and most of a second at the default. */
#define RING_RECORDS 8192

struct ibs {
	int fd;
	struct pmubench_attach attach;
	struct ibs_decoder decoder;
	struct cpu_ring {
		struct pmubench_ring *ring;
		unsigned int cpu;
		uint64_t void_samples; /* kept by the module, but our own, or none by an erratum */
	} * cpus;
	size_t cpu_count;
};

static int open_device(struct ibs *ibs)
{
	__u32 abi;

	ibs->fd = open(PMUBENCH_DEVICE, O_RDWR | O_CLOEXEC);
	if (ibs->fd < 0 && errno == EACCES)
		return error_set(EACCES, "no permission to open " PMUBENCH_DEVICE ": run as root");
	if (ibs->fd < 0)
		return error_set(ENODEV, "the pmubench module is not loaded");
	if (ioctl(ibs->fd, PMUBENCH_IOC_ABI, &abi) || abi != PMUBENCH_ABI)
		return error_set(EPROTO,
				 "the module is of another version: see 'pmubench-ctl doctor'");
	return 0;
}

static int refused(const struct pmubench_attach *attach, const struct pmubench_sampling *sampling,
		   int err)
{
	char path[32], name[TASK_NAME_SIZE + 1] = "unnamed";

	if (err != -EBUSY || !attach->holder)
		return sampling_refused(sampling, err,
					*attach->reason ? attach->reason : strerror(-err));
	snprintf(path, sizeof(path), "/proc/%d/comm", attach->holder);
	sysfile_read(path, name, sizeof(name));
	return error_set(
		EBUSY,
		"IBS is busy: %s (pid %d) samples with other settings; use the same ones, or wait",
		name, attach->holder);
}

static int attach(struct ibs *ibs, const struct capture *capture)
{
	struct pmubench_attach request = ibs_request(capture->options);

	request.pid = capture->pid;
	request.ring_records = RING_RECORDS;
	for (;; request.ring_records /= 2) {
		request.watermark = request.ring_records / 4;
		ibs->attach = request;
		if (!ioctl(ibs->fd, PMUBENCH_IOC_ATTACH, &ibs->attach))
			return 0;
		if (errno != ENOMEM || request.ring_records == PMUBENCH_MIN_RING_RECORDS)
			return refused(&ibs->attach, &request.sampling, error_errno());
	}
}

static int map_rings(struct ibs *ibs, int epoll)
{
	size_t bytes = PMUBENCH_RING_BYTES(ibs->attach.ring_records);

	for (unsigned int cpu = 0; cpu < ibs->attach.cpu_limit; cpu++) {
		void *ring = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, ibs->fd,
				  PMUBENCH_RING_OFFSET(cpu));

		if (ring == MAP_FAILED && errno == ENODEV)
			continue;
		if (ring == MAP_FAILED)
			return error_sys("cannot map the module's ring of CPU %u", cpu);
		if (array_append(ibs->cpus, ibs->cpu_count, (struct cpu_ring){ ring, cpu, 0 })) {
			munmap(ring, bytes);
			return -ENOMEM;
		}
	}
	if (epoll_ctl(epoll, EPOLL_CTL_ADD, ibs->fd, &(struct epoll_event){ .events = EPOLLIN }))
		return error_sys("cannot poll " PMUBENCH_DEVICE);
	return 0;
}

static int ibs_open(struct capture *capture)
{
	struct ibs *ibs = calloc(1, sizeof(*ibs));
	int err;

	if (!ibs)
		return error_nomem();
	capture->state = ibs;
	err = open_device(ibs) ?: attach(ibs, capture) ?: map_rings(ibs, capture->epoll);
	ibs->decoder = ibs_decoder(&capture->preamble.machine.model, ibs->attach.ibs_caps);
	return err ?: ibs_describe(&ibs->attach, &capture->preamble);
}

/* In a pass of its own, since a command's samples need it only at first. */
static void void_our_samples(const struct capture *capture, struct cpu_ring *cpu, uint64_t head,
			     uint64_t mask)
{
	char name[TASK_NAME_SIZE] = "";

	prctl(PR_GET_NAME, name);
	for (uint64_t tail = cpu->ring->tail; tail != head; tail++) {
		struct pmubench_record *record = &cpu->ring->records[tail & mask];
		const struct pmubench_task *task = &record->op.task;

		if (record->type != PMUBENCH_RECORD_LOST &&
		    !scope_has(&capture->scope, task->pid, task->tid, record->time_ns) &&
		    /* Without a side band, only its new name tells of the exec. */
		    (!capture->proc_tracker || !strcmp(task->name, name))) {
			record->type = 0;
			cpu->void_samples++;
		}
	}
}

static void take_record(struct capture *capture, const struct ibs *ibs, struct cpu_ring *cpu,
			const struct pmubench_record *record)
{
	if (record->type == PMUBENCH_RECORD_OP || record->type == PMUBENCH_RECORD_FETCH) {
		if (capture->proc_tracker)
			proc_tracker_see(capture->proc_tracker, &capture->writer, record);
		if (ibs_record_write(&capture->writer, &ibs->decoder, record))
			capture->samples++;
		else
			cpu->void_samples++;
	} else if (record->type == PMUBENCH_RECORD_LOST) {
		struct record_origin origin = { .cpu = record->cpu, .time = record->time_ns };

		writer_lost(&capture->writer, &origin, record->lost.samples);
		capture->lost += record->lost.samples;
	}
}

/* Flattened, with the decoder: this loop runs for every sample. */
__attribute__((flatten)) static void ibs_drain(struct capture *capture)
{
	const struct ibs *ibs = capture->state;
	uint64_t mask = ibs->attach.ring_records - 1;

	for (struct cpu_ring *cpu = ibs->cpus; cpu < ibs->cpus + ibs->cpu_count; cpu++) {
		struct pmubench_ring *ring = cpu->ring;
		uint64_t head = __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE);

		if (!capture->pid ||
		    (head != ring->tail &&
		     scope_is_launching(&capture->scope, ring->records[ring->tail & mask].time_ns)))
			void_our_samples(capture, cpu, head, mask);
		for (uint64_t tail = ring->tail; tail != head; tail++)
			take_record(capture, ibs, cpu, &ring->records[tail & mask]);
		__atomic_store_n(&ring->tail, head, __ATOMIC_RELEASE);
	}
}

/* Adds what became of the samples of one CPU, or of all, to @to. */
static int add_statistics(const struct ibs *ibs, int cpu, uint64_t void_samples, json_t *to)
{
	struct pmubench_stats stats = { .cpu = cpu };
	json_t *counts;

	if (ioctl(ibs->fd, PMUBENCH_IOC_STATS, &stats))
		return error_sys("cannot read the module's statistics");
	counts = json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "taken", value_count(stats.taken),
			   "kept", value_count(stats.kept - void_samples), "filtered",
			   value_count(stats.filtered + void_samples), "lost",
			   value_count(stats.lost), "restarts", value_count(stats.restarts),
			   "throttles", value_count(stats.throttles), "last_sample_ns",
			   stats.last_sample_ns ? value_count(stats.last_sample_ns) : json_null());
	return json_object_update_new(to, counts) ? error_nomem() : 0;
}

static int ibs_stop(struct capture *capture, json_t *statistics)
{
	const struct ibs *ibs = capture->state;
	uint64_t void_samples = 0;
	json_t *cpus = json_array();
	int err = json_object_set_new(statistics, "cpus", cpus) ? error_nomem() : 0;

	if (!err && ioctl(ibs->fd, PMUBENCH_IOC_STOP))
		err = error_sys("cannot stop sampling");
	ibs_drain(capture);
	for (size_t i = 0; i < ibs->cpu_count && !err; i++) {
		const struct cpu_ring *cpu = &ibs->cpus[i];
		json_t *row = json_pack("{s:i}", "cpu", cpu->cpu);

		void_samples += cpu->void_samples;
		err = json_array_append_new(cpus, row) ?
			      error_nomem() :
			      add_statistics(ibs, cpu->cpu, cpu->void_samples, row);
	}
	return err ?: add_statistics(ibs, PMUBENCH_ALL_CPUS, void_samples, statistics);
}

static void ibs_close(struct capture *capture)
{
	struct ibs *ibs = capture->state;

	if (!ibs)
		return;
	for (size_t i = 0; i < ibs->cpu_count; i++)
		munmap(ibs->cpus[i].ring, PMUBENCH_RING_BYTES(ibs->attach.ring_records));
	if (ibs->fd >= 0)
		close(ibs->fd);
	free(ibs->cpus);
	free(ibs);
}

const struct source ibs_source = {
	.name = "ibs",
	.is_ibs = true,
	.open = ibs_open,
	.drain = ibs_drain,
	.stop = ibs_stop,
	.close = ibs_close,
};
