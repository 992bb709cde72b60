// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* vm-send FD: copies stdin to one of the emulator's file descriptors. */
#include <err.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "../model/guest_abi.h"

static int send_to_host(uint32_t fd, const char *bytes, uint32_t size)
{
	int result = VM_LEAF_SEND;

	asm volatile("cpuid" : "+a"(result), "+b"(bytes), "+c"(fd), "+d"(size) : : "memory");
	return result;
}

int main(int argc, char **argv)
{
	static char buffer[VM_SEND_MAX_BYTES];
	ssize_t size;

	if (argc != 2)
		errx(2, "usage: vm-send FD");
	while ((size = read(STDIN_FILENO, buffer, sizeof(buffer))) > 0) {
		errno = send_to_host(strtoul(argv[1], NULL, 10), buffer, size);
		if (errno)
			err(1, "descriptor %s", argv[1]);
	}
	if (size < 0)
		err(1, "stdin");
	return 0;
}
