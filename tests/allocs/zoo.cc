// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Allocates in every way, and prints what the log must then hold, as alloc-dump prints it. The
 * stacks are glibc's backtrace(). Each lacks its first frame, where the two calls differ.
 */
#include <alloca.h>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <execinfo.h>
#include <malloc.h>
#include <new>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#include "pmubench.h"

#define NOINLINE __attribute__((noinline))
#define REQUIRE(condition) ((condition) ? (void)0 : (fputs(#condition "\n", stderr), abort()))

static volatile size_t huge = size_t(1) << 60;

static NOINLINE void expect(const char *kind, uintptr_t address, size_t size, const char *last)
{
	void *frames[33];
	int depth = last ? backtrace(frames, 33) : 0;

	printf("%d %ld %s %lx %zu", getpid(), syscall(SYS_gettid), kind, address, size);
	for (int i = 2; i < depth; i++)
		printf(" %lx", uintptr_t(frames[i]));
	printf("%s\n", last ? last : "");
	fflush(stdout);
}

#define BEGIN(kind, size, call, last)                          \
	({                                                     \
		void *start_ = call;                           \
		expect(kind, uintptr_t(start_), size, last);   \
		__asm__ volatile("" : "+r"(start_));           \
		static_cast<char *>(start_);                   \
	})
#define PAIR(size, begin, end)                           \
	do {                                             \
		void *p = BEGIN("block", size, begin, ""); \
		expect("free", uintptr_t(p), 0, nullptr);  \
		end;                                     \
	} while (0)

static NOINLINE void heap()
{
	void *aligned;

	PAIR(101, malloc(101), free(p));
	PAIR(102, calloc(2, 51), free(p));
	PAIR(103, memalign(256, 103), free(p));
	PAIR(128, aligned_alloc(64, 128), free(p));
	PAIR(105, valloc(105), free(p));
	PAIR(106, posix_memalign(&aligned, 64, 106) ? nullptr : aligned, free(p));
	PAIR(107, malloc(107), aligned = p);
	PAIR(500000, realloc(aligned, 500000), aligned = p);
	PAIR(108, reallocarray(aligned, 2, 54), aligned = p);
	errno = 0;
	REQUIRE(!realloc(aligned, huge) && errno == ENOMEM && !calloc(huge, huge));
	errno = EDOM;
	free(aligned);
	REQUIRE(errno == EDOM);
}

static NOINLINE void operators()
{
	const std::align_val_t wide{ 256 };

	PAIR(201, operator new(201), operator delete(p));
	PAIR(202, operator new[](202), operator delete[](p, 202));
	PAIR(203, operator new(203, std::nothrow), operator delete(p, 203));
	PAIR(204, operator new[](204, std::nothrow), operator delete[](p, std::nothrow));
	PAIR(256, operator new(256, wide), operator delete(p, 256, wide));
	PAIR(512, operator new[](512, wide, std::nothrow), operator delete[](p, wide));
	REQUIRE(!operator new(huge, std::nothrow));
	try {
		REQUIRE(!operator new[](huge));
	} catch (const std::bad_alloc &) {
		PAIR(207, operator new(207), operator delete(p));
	}
}

static NOINLINE void mappings()
{
	char *old = BEGIN("map", 8192, mmap(nullptr, 5000, PROT_READ, MAP_PRIVATE | MAP_ANON, -1, 0), "");
	char was[32], *grown;

	BEGIN("name", 64, (pmubench_name_range(old + 8, 64, "my rows"), old + 8), " my rows");
	snprintf(was, sizeof(was), " %lx", uintptr_t(old));
	expect("unmap", uintptr_t(old), 8192, nullptr);
	grown = BEGIN("remap", 1 << 20, mremap(old, 8192, 1 << 20, MREMAP_MAYMOVE), was);
	REQUIRE(munmap(grown + 1, 4096) && errno == EINVAL);
	expect("unmap", uintptr_t(grown + 4096), 4096, nullptr);
	munmap(grown + 4096, 4096);
}

/* Frames of a size that only the frame pointer tells, more of them than are kept. */
static NOINLINE void descend(int levels)
{
	void *room = alloca(levels * 24 + 1);

	if (levels % 10 == 0)
		PAIR(301, malloc(301), free(p));
	if (levels)
		descend(levels - 1);
	__asm__ volatile("" : : "r"(room));
}

static NOINLINE void realigned(int size)
{
	alignas(128) char fixed[128];
	void *room = alloca(size);

	descend(1);
	__asm__ volatile("" : : "r"(room), "r"(fixed));
}

static int compare(const void *, const void *)
{
	descend(1);
	return 0;
}

extern "C" int zoo(int argc, char **argv)
{
	void *warm[1];
	char pair[2] = "";

	REQUIRE(!dlopen("no-such-library", RTLD_NOW));
	free(valloc(1));
	operator delete[](operator new[](1));
	REQUIRE(dlerror());
	/* Its first call loads a library. */
	backtrace(warm, 1);
	heap();
	operators();
	mappings();
	descend(40);
	realigned(argc * 100);
	qsort(pair, 2, 1, compare);
	std::thread(heap).join();
	if (argc > 1)
		return 0;
	/* A fork that libc does not know of. */
	if (!syscall(SYS_fork)) {
		operators();
		raise(SIGKILL);
	}
	wait(nullptr);
	if (!fork()) {
		heap();
		execl(argv[0], argv[0], "again", nullptr);
	}
	wait(nullptr);
	return 0;
}

int main(int argc, char **argv)
{
	return zoo(argc, argv);
}
