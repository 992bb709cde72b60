// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* vm-msr CPU MSR [VALUE]: reads or writes an MSR through msr.ko. A fault gives status 1. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static uint64_t parse(const char *text)
{
	uint64_t number;
	char *end;

	errno = 0;
	number = strtoull(text, &end, 0);
	if (errno || end == text || *end)
		errx(2, "'%s' is not a number", text);
	return number;
}

int main(int argc, char **argv)
{
	uint64_t value;
	char path[64];
	off_t msr;
	int fd;

	if (argc != 3 && argc != 4)
		errx(2, "usage: vm-msr CPU MSR [VALUE]");
	snprintf(path, sizeof(path), "/dev/cpu/%" PRIu64 "/msr", parse(argv[1]));
	msr = parse(argv[2]);
	fd = open(path, O_RDWR);
	if (fd < 0)
		err(2, "%s (insmod /msr.ko first)", path);

	if (argc == 4) {
		value = parse(argv[3]);
		if (pwrite(fd, &value, sizeof(value), msr) < 0)
			err(1, "writing %s to %s", argv[3], argv[2]);
		return 0;
	}
	if (pread(fd, &value, sizeof(value), msr) < 0)
		err(1, "reading %s", argv[2]);
	printf("0x%" PRIx64 "\n", value);
	return 0;
}
