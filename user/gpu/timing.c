// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The device's timestamps, and observations made of them. */
#include "base/array.h"
#include "gpu/harness.h"

/* An event belongs to the context that is current, and that must be its stream's. */
int gpu_events_create(const struct pmubench_gpu_colour *colour, CUevent *events, size_t count)
{
	int err = gpu_call(cuCtxSetCurrent, colour->context);

	for (size_t i = 0; i < count && !err; i++) {
		CUevent event;

		err = gpu_call(cuEventCreate, &event, CU_EVENT_DEFAULT);
		if (!err)
			events[i] = event;
	}
	gpu_call_also(&err, cuCtxSetCurrent, colour->card->gpu.context);
	return err;
}

int gpu_events_destroy(const struct pmubench_gpu_colour *colour, CUevent *events, size_t count,
		       int err)
{
	for (size_t i = 0; i < count && events[i] && !colour->card->gpu.stuck; i++) {
		gpu_call_also(&err, cuEventDestroy_v2, events[i]);
		events[i] = NULL;
	}
	return err;
}

int gpu_events_ns(CUevent start, CUevent end, double *ns)
{
	float ms = 0;
	int err = gpu_call(cuEventElapsedTime, &ms, start, end);

	*ns = (double)ms * NSEC_PER_MSEC;
	return err;
}

int pmubench_gpu_start(struct pmubench_gpu_colour *colour)
{
	int err = gpu_call(cuEventRecord, colour->timer[0], colour->stream);

	colour->timing = !err;
	return err;
}

int pmubench_gpu_stop(struct pmubench_gpu_colour *colour, double *ns)
{
	int err;

	if (!colour->timing)
		return error_input("pmubench_gpu_stop() came without pmubench_gpu_start()");
	colour->timing = false;
	err = gpu_call(cuEventRecord, colour->timer[1], colour->stream);
	if (!err)
		err = gpu_colour_wait(colour);
	return err ? err : gpu_events_ns(colour->timer[0], colour->timer[1], ns);
}

int pmubench_gpu_stats_add(struct pmubench_gpu_stats *stats, double ns)
{
	return array_append(stats->ns, stats->count, ns);
}

void pmubench_gpu_stats_free(struct pmubench_gpu_stats *stats)
{
	free(stats->ns);
	*stats = (struct pmubench_gpu_stats){};
}
