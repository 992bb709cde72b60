// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Streams and events. Work is done as it is queued, but ends only at a later time on the card's
 * clock, which moves when the host asks for something that is not ready.
 */
#include <sys/param.h>

#include "base/util.h"
#include "fake.h"

static struct CUstream_st streams[16];

static struct CUevent_st {
	CUcontext context; /* NULL: free */
	bool recorded;
	uint64_t at;
} events[4096], *events_end = events;

#define EACH_STREAM                            \
	CUstream other = streams;              \
	other < streams + ARRAY_SIZE(streams); \
	other++

bool stream_is_valid(CUstream stream)
{
	return stream >= streams && stream < streams + ARRAY_SIZE(streams) && stream->context;
}

bool streams_pending(void)
{
	for (EACH_STREAM)
		if (other->pending)
			return true;
	return false;
}

uint64_t stream_start(CUstream stream)
{
	uint64_t start = MAX(state.busy_ns, stream->until);

	for (EACH_STREAM)
		start = config.serial ? MAX(start, other->until) : start;
	return start;
}

CUresult stream_queue(CUstream stream, uint64_t ns)
{
	stream->until = stream_start(stream) + ns;
	stream->pending = 2;
	return CUDA_SUCCESS;
}

double stream_slowdown(CUstream stream)
{
	bool sms = false, sides = false;

	for (EACH_STREAM) {
		if (other == stream || other->until <= state.busy_ns)
			continue;
		sms |= (other->context->tpcs & stream->context->tpcs) != 0;
		sides |= (other->sides & stream->sides) != 0;
	}
	return 1 + sms * SHARED_SM_SLOWDOWN + sides * SHARED_SIDE_SLOWDOWN;
}

CUresult stream_create(CUcontext context, CUstream *created)
{
	CUstream stream = streams;

	REQUIRE((size_t)state.streams < ARRAY_SIZE(streams));
	while (stream->context)
		stream++;
	*stream = (struct CUstream_st){ .context = context };
	context->users++;
	state.streams++;
	*created = stream;
	return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *phStream, unsigned int Flags)
{
	ENTER_CONTEXT();
	REQUIRE(Flags <= CU_STREAM_NON_BLOCKING);
	return stream_create(state.current, phStream);
}

static bool hangs(void)
{
	return config.hang && state.launches >= config.hang;
}

CUresult cuStreamQuery(CUstream hStream)
{
	int pending;

	REQUIRE(stream_is_valid(hStream));
	/* Work that has failed is over. */
	pending = hStream->pending;
	hStream->pending = 0;
	ENTER_CONTEXT();
	hStream->pending = pending - (pending && !hangs());
	if (hStream->pending)
		return CUDA_ERROR_NOT_READY;
	state.busy_ns = MAX(state.busy_ns, hStream->until);
	return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream)
{
	REQUIRE(state.current && stream_is_valid(hStream) && !hStream->pending);
	hStream->context->users--;
	*hStream = (struct CUstream_st){};
	state.streams--;
	return RELEASED();
}

static bool event_is_valid(CUevent event)
{
	return event >= events && event < events_end && event->context;
}

CUresult cuEventCreate(CUevent *phEvent, unsigned int Flags)
{
	CUevent event = events;

	ENTER_CONTEXT();
	REQUIRE(Flags == CU_EVENT_DEFAULT && (size_t)state.events < ARRAY_SIZE(events));
	while (event->context)
		event++;
	events_end = MAX(events_end, event + 1);
	*event = (struct CUevent_st){ .context = state.current };
	state.current->users++;
	state.events++;
	*phEvent = event;
	return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
	ENTER_CONTEXT();
	REQUIRE(event_is_valid(hEvent) && stream_is_valid(hStream));
	REQUIRE(hEvent->context == hStream->context);
	hEvent->recorded = true;
	hEvent->at = stream_start(hStream);
	return stream_queue(hStream, 0);
}

CUresult cuEventQuery(CUevent hEvent)
{
	uint64_t next;

	ENTER_CONTEXT();
	REQUIRE(event_is_valid(hEvent) && hEvent->recorded);
	if (hEvent->at <= state.busy_ns)
		return CUDA_SUCCESS;
	next = hEvent->at;
	for (CUevent event = events; event < events_end; event++)
		if (event->at > state.busy_ns)
			next = MIN(next, event->at);
	if (!hangs())
		state.busy_ns = next;
	return CUDA_ERROR_NOT_READY;
}

/* By its first name, which every driver has. */
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd);
CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd)
{
	ENTER_CONTEXT();
	REQUIRE(event_is_valid(hStart) && event_is_valid(hEnd) && hStart->context == hEnd->context);
	REQUIRE(hStart->recorded && hEnd->recorded);
	REQUIRE(hStart->at <= hEnd->at && hEnd->at <= state.busy_ns);
	*pMilliseconds = (float)((double)(hEnd->at - hStart->at) / NSEC_PER_MSEC);
	return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent hEvent)
{
	REQUIRE(state.current && event_is_valid(hEvent));
	hEvent->context->users--;
	*hEvent = (struct CUevent_st){};
	state.events--;
	return RELEASED();
}
