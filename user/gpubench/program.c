// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "gpubench/program.h"
#include "pmubench_gpu_device.h"

#define DEFAULT_KERNEL "workload"
#define MOST_BYTES BIT(28)
#define FATBIN_MAGIC "\x50\xed\x55\xba"
#define BOM "\xef\xbb\xbf"

struct fatbin_header {
	uint32_t magic;
	uint16_t version, header_size;
	uint64_t size;
};

static bool fits(uint64_t offset, uint64_t bytes, size_t size)
{
	return offset <= size && bytes <= size - offset;
}

/* The driver is told no size, and would read past the end of a file that was cut short. */
static int check_binary(const struct program *program, size_t size, bool is_elf)
{
	const struct fatbin_header *fatbin = (const void *)program->image;
	const Elf64_Ehdr *elf = (const void *)program->image;
	bool whole = size >= sizeof(*elf);

	if (whole && is_elf && elf->e_machine != EM_CUDA)
		return error_input("%s is for the host: make a cubin with nvcc --cubin",
				   program->path);
	if (whole && is_elf)
		whole = fits(elf->e_shoff, elf->e_shnum * elf->e_shentsize, size) &&
			fits(elf->e_phoff, elf->e_phnum * elf->e_phentsize, size);
	else if (whole)
		whole = fits(fatbin->header_size, fatbin->size, size);
	return whole ? 0 : error_input("%s is cut short", program->path);
}

static int check_image(struct program *program, size_t size)
{
	char *image = program->image;
	bool is_elf = !strncmp(image, ELFMAG, SELFMAG);

	if (is_elf || !strncmp(image, FATBIN_MAGIC, strlen(FATBIN_MAGIC)))
		return check_binary(program, size, is_elf);
	if (!strncmp(image, BOM, strlen(BOM)))
		memset(image, ' ', strlen(BOM));
	if (strlen(image) != size || !strstr(image, ".version") || !strstr(image, ".target"))
		return error_input(
			"%s is not a cubin, a fatbin or PTX in UTF-8: make one with nvcc --ptx",
			program->path);
	return 0;
}

static int read_image(struct program *program, FILE *file)
{
	struct stat status;
	size_t size;

	if (fstat(fileno(file), &status) || !S_ISREG(status.st_mode) ||
	    (uint64_t)status.st_size > MOST_BYTES)
		return error_input("%s is not a regular file of at most 256 MiB", program->path);
	size = status.st_size;
	program->image = calloc(size + 1, 1);
	if (!program->image)
		return error_nomem();
	if (fread(program->image, 1, size, file) != size)
		return error_sys("cannot read %s", program->path);
	return check_image(program, size);
}

int program_read(struct program *program, const char *name)
{
	const char *colon = access(name, F_OK) ? strrchr(name, ':') : NULL;
	FILE *file;
	int err;

	program->kernel_name = colon ? colon + 1 : DEFAULT_KERNEL;
	program->path = strndup(name, colon ? (size_t)(colon - name) : strlen(name));
	if (!program->path)
		return error_nomem();
	file = fopen(program->path, "re");
	if (!file)
		return error_input("cannot read %s: %s", program->path, strerror(errno));
	err = read_image(program, file);
	fclose(file);
	return err;
}

/* A launch copies as many parameters as the kernel declares, whatever it was given. */
static int check_parameters(const struct program *program)
{
	size_t offset, size, sizes[2] = {};

	if (!cuda.cuKernelGetParamInfo)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		CUresult result = cuda.cuKernelGetParamInfo(program->kernel, i, &offset, &size);

		if (result == CUDA_ERROR_INVALID_VALUE)
			break;
		if (result != CUDA_SUCCESS)
			return gpu_check(result, "cuKernelGetParamInfo");
		sizes[i] = size;
	}
	if (sizes[0] != sizeof(struct pmubench_gpu_job) || sizes[1])
		return error_input(
			"kernel '%s' must take one struct pmubench_gpu_job: define it with "
			"PMUBENCH_GPU_KERNEL()",
			program->kernel_name);
	return 0;
}

int program_load(struct program *program, const struct gpu *gpu)
{
	int err = gpu_load(gpu, program->image, &program->library);
	CUresult result;

	if (err)
		return error_set(-err, "cannot load %s: %s", program->path, error_message());
	result = cuda.cuLibraryGetKernel(&program->kernel, program->library, program->kernel_name);
	if (result == CUDA_ERROR_NOT_FOUND)
		return error_input(
			"%s has no kernel '%s': name one that is extern \"C\", as FILE:KERNEL",
			program->path, program->kernel_name);
	err = gpu_check(result, "cuLibraryGetKernel");
	return err ? err : check_parameters(program);
}

int program_free(struct program *program, const struct gpu *gpu, int err)
{
	if (program->library && !gpu->stuck)
		gpu_call_also(&err, cuLibraryUnload, program->library);
	free(program->image);
	free(program->path);
	*program = (struct program){};
	return err;
}
