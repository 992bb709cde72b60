// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Copies into and out of a colour. */
#include <string.h>
#include <sys/param.h>

#include "base/error.h"
#include "gpu/harness.h"
#include "kernels/workloads.h"

struct pmubench_gpu_array gpu_plain_array(const struct gpu_buffer *buffer)
{
	return (struct pmubench_gpu_array){ .base = buffer->address, .bytes = buffer->size };
}

/* The copy engines cannot translate indices, so a kernel copies what is coloured. */
int gpu_colour_copy(const struct pmubench_gpu_colour *colour, struct pmubench_gpu_array to,
		    struct pmubench_gpu_array from, uint64_t bytes)
{
	struct copy_args args = { to, from };
	struct gpu_kernel kernel = { "colour_copy", howmany(bytes, PMUBENCH_GPU_CHUNK_BYTES),
				     WORK_THREADS, 0, &args };

	if (!to.mask && !from.mask)
		return gpu_call(cuMemcpyAsync, pmubench_gpu_chunk(to, 0),
				pmubench_gpu_chunk(from, 0), bytes, colour->stream);
	args.to.bytes = bytes;
	return gpu_launch(&colour->card->gpu, colour->stream, &kernel);
}

/* Through the staging buffer, from @source or else to @sink. */
static int transfer(struct pmubench_gpu_colour *colour, struct pmubench_gpu_array array,
		    const char *source, char *sink, uint64_t bytes)
{
	struct pmubench_gpu_array staging = gpu_plain_array(&colour->staging);

	if (bytes > array.bytes)
		return error_input("%ju bytes do not fit an array of %ju", (uintmax_t)bytes,
				   (uintmax_t)array.bytes);
	for (uint64_t done = 0; done < bytes; done += staging.bytes) {
		uint64_t size = MIN(bytes - done, staging.bytes);
		int err;

		if (source)
			memcpy(colour->staging.pinned, source + done, size);
		err = source ? gpu_colour_copy(colour, array, staging, size) :
			       gpu_colour_copy(colour, staging, array, size);
		if (!err)
			err = gpu_colour_wait(colour);
		if (err)
			return err;
		if (sink)
			memcpy(sink + done, colour->staging.pinned, size);
		array.first += size / PMUBENCH_GPU_CHUNK_BYTES;
	}
	return 0;
}

int pmubench_gpu_upload(struct pmubench_gpu_colour *colour, const struct pmubench_gpu_array *to,
			const void *from, uint64_t bytes)
{
	return transfer(colour, *to, from, NULL, bytes);
}

int pmubench_gpu_download(struct pmubench_gpu_colour *colour, void *to,
			  const struct pmubench_gpu_array *from, uint64_t bytes)
{
	return transfer(colour, *from, NULL, to, bytes);
}
