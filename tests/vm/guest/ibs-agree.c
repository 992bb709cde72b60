// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * ibs-agree FILE: decodes the registers in a recording of perf's, and prints how many samples
 * there are and for how many Linux's driver decoded something else.
 */
#include <err.h>

#include "analysis/access.h"
#include "base/error.h"

static struct recording recording;
static struct access_decoder decoder;
static unsigned long samples, differences;

static int compare(void *context UNUSED, const struct record *record)
{
	struct sample theirs;
	struct access ours;

	if (record->header.type != PERF_RECORD_SAMPLE || !sample_parse(record, &theirs) ||
	    !theirs.raw.left || !access_decode(&decoder, record, &ours))
		return 0;
	samples++;
	/* Of uncached memory, the driver uses a latency and a store's source, which do not hold. */
	if (ours.sample.data_source & (PERF_MEM_S(LVL, UNC) | PERF_MEM_S(LVL, IO)))
		return 0;
	differences += ours.sample.data_source != theirs.data_source ||
		       ours.sample.address != theirs.address ||
		       ours.sample.latency != theirs.latency;
	return 0;
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: ibs-agree FILE");
	if (recording_open(&recording, argv[1]))
		errx(1, "%s", error_message());
	access_decoder_begin(&decoder, &recording.preamble);
	if (recording_replay(&recording, compare, NULL))
		errx(1, "%s", error_message());
	printf("%lu %lu\n", samples, differences);
	return 0;
}
