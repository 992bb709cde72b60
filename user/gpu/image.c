// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "gpu/driver.h"

#ifdef GPU_FATBIN
__asm__(".pushsection .rodata\n"
	".balign 64\n"
	"gpu_fatbin: .incbin \"" GPU_FATBIN "\"\n"
	".popsection");
extern const char gpu_fatbin[] __attribute__((visibility("hidden")));
#else
static const char *const gpu_fatbin = NULL;
#endif

const void *gpu_image(void)
{
	return gpu_fatbin;
}
