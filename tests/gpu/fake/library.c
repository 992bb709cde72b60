// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Loaded code. A kernel is a function of this library, but its name has to be in the image too. */
#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "fake.h"
#include "pmubench_gpu_device.h"

#define FATBIN_MAGIC 0xba55ed50

struct fatbin_header {
	uint32_t magic;
	uint16_t version, header_size;
	uint64_t size;
};

static struct CUlib_st {
	const char *image;
	size_t size;
	bool is_ptx;
} libraries[16];

static struct CUkern_st kernels[64];

static bool is_library(CUlibrary library)
{
	return library >= libraries && library < libraries + ARRAY_SIZE(libraries) &&
	       library->image;
}

static CUresult load(CUlibrary *loaded, const void *code)
{
	const struct fatbin_header *fatbin = code;
	const Elf64_Ehdr *elf = code;
	CUlibrary library = libraries;

	REQUIRE((uintptr_t)code % 8 == 0 && (size_t)state.libraries < ARRAY_SIZE(libraries));
	while (library->image)
		library++;
	if (fatbin->magic == FATBIN_MAGIC)
		*library = (struct CUlib_st){ code, fatbin->size, false };
	else if (!memcmp(code, ELFMAG, SELFMAG))
		*library = (struct CUlib_st){ code, elf->e_shoff, false };
	else if (*(const unsigned char *)code < 0x80)
		*library = (struct CUlib_st){ code, strlen(code), true };
	else
		return CUDA_ERROR_INVALID_IMAGE;
	state.libraries++;
	*loaded = library;
	return CUDA_SUCCESS;
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *code, CUjit_option *jitOptions,
			   void **jitOptionsValues, unsigned int numJitOptions,
			   CUlibraryOption *libraryOptions, void **libraryOptionValues,
			   unsigned int numLibraryOptions)
{
	REQUIRE(numJitOptions == 2 && jitOptions[0] == CU_JIT_ERROR_LOG_BUFFER &&
		jitOptions[1] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
	REQUIRE(!libraryOptions && !libraryOptionValues && !numLibraryOptions);
	snprintf(jitOptionsValues[0], (uintptr_t)jitOptionsValues[1], "fake log");
	ENTER();
	return load(library, code);
}

CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *fileName,
			       CUjit_option *jitOptions UNUSED, void **jitOptionsValues UNUSED,
			       unsigned int numJitOptions, CUlibraryOption *libraryOptions UNUSED,
			       void **libraryOptionValues UNUSED, unsigned int numLibraryOptions)
{
	static _Alignas(8) char code[65536];
	FILE *file;

	ENTER();
	REQUIRE(!numJitOptions && !numLibraryOptions);
	file = fopen(fileName, "re");
	if (!file)
		return CUDA_ERROR_FILE_NOT_FOUND;
	code[fread(code, 1, sizeof(code) - 1, file)] = '\0';
	fclose(file);
	return load(library, code);
}

CUresult cuLibraryGetModule(CUmodule *pMod, CUlibrary library)
{
	ENTER_CONTEXT();
	REQUIRE(is_library(library));
	*pMod = NULL;
	return CUDA_SUCCESS;
}

static bool has_kernel(CUlibrary library, const char *name)
{
	char entry[128];
	int length =
		snprintf(entry, sizeof(entry), library->is_ptx ? ".entry %s(" : ".text.%s", name);

	return memmem(library->image, library->size, entry, length + !library->is_ptx);
}

CUresult cuLibraryGetKernel(CUkernel *pKernel, CUlibrary library, const char *name)
{
	CUkernel kernel = kernels;
	void *self;

	ENTER();
	REQUIRE(is_library(library));
	while (kernel->library && (kernel->library != library || strcmp(kernel->name, name)))
		REQUIRE(++kernel < kernels + ARRAY_SIZE(kernels));
	*pKernel = kernel;
	if (kernel->library)
		return CUDA_SUCCESS;
	if (!has_kernel(library, name))
		return CUDA_ERROR_NOT_FOUND;
	self = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
	REQUIRE(self);
	*kernel = (struct CUkern_st){ library, dlsym(self, name), "" };
	dlclose(self);
	snprintf(kernel->name, sizeof(kernel->name), "%s", name);
	REQUIRE(kernel->run);
	return CUDA_SUCCESS;
}

bool kernel_is_valid(CUkernel kernel)
{
	return kernel >= kernels && kernel < kernels + ARRAY_SIZE(kernels) &&
	       is_library(kernel->library);
}

/* Read from PTX, where a struct is "NAME_param_0[SIZE]". A binary is taken on trust. */
CUresult cuKernelGetParamInfo(CUkernel kernel, size_t paramIndex, size_t *paramOffset,
			      size_t *paramSize)
{
	const char *found;
	char name[128];

	ENTER();
	REQUIRE(kernel_is_valid(kernel));
	*paramOffset = 0;
	*paramSize = sizeof(struct pmubench_gpu_job);
	if (!kernel->library->is_ptx)
		return paramIndex ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
	snprintf(name, sizeof(name), "%s_param_%zu", kernel->name, paramIndex);
	found = strstr(kernel->library->image, name);
	if (!found)
		return CUDA_ERROR_INVALID_VALUE;
	found += strlen(name);
	*paramSize = *found == '[' ? strtoul(found + 1, NULL, 10) : sizeof(uint64_t);
	return CUDA_SUCCESS;
}

CUresult cuLibraryUnload(CUlibrary library)
{
	REQUIRE(is_library(library) && !streams_pending());
	library->image = NULL;
	state.libraries--;
	return RELEASED();
}
