/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The part of the CUDA driver API that we call, declared here so that the tool builds without the
 * toolkit. The fake driver includes this after the real cuda.h, where any difference in a value,
 * a layout or a prototype stops the compiler.
 */
#ifndef GPU_CUDA_API_H
#define GPU_CUDA_API_H

#include <stddef.h>

/* clang-format off */
#define CUDA_CONSTANTS(X) \
	X(CUDA_SUCCESS, 0) \
	X(CUDA_ERROR_INVALID_VALUE, 1) \
	X(CUDA_ERROR_OUT_OF_MEMORY, 2) \
	X(CUDA_ERROR_STUB_LIBRARY, 34) \
	X(CUDA_ERROR_NO_DEVICE, 100) \
	X(CUDA_ERROR_NOT_FOUND, 500) \
	X(CUDA_ERROR_NOT_READY, 600) \
	X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
	X(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38) \
	X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
	X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
	X(CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 83) \
	X(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, 88) \
	X(CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 102) \
	X(CU_JIT_ERROR_LOG_BUFFER, 5) \
	X(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6) \
	X(CU_STREAM_NON_BLOCKING, 1) \
	X(CU_MEM_ATTACH_GLOBAL, 1) \
	X(CU_MEMHOSTALLOC_DEVICEMAP, 2) \
	X(CU_MEMHOSTREGISTER_DEVICEMAP, 2) \
	X(CU_MEM_ALLOCATION_TYPE_PINNED, 1) \
	X(CU_MEM_LOCATION_TYPE_DEVICE, 1) \
	X(CU_MEM_ACCESS_FLAGS_PROT_READWRITE, 3) \
	X(CU_MEM_ALLOC_GRANULARITY_MINIMUM, 0) \
	X(CU_EVENT_DEFAULT, 0) \
	X(CU_DEV_RESOURCE_TYPE_SM, 1) \
	X(CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING, 1) \
	X(CU_GREEN_CTX_DEFAULT_STREAM, 1)

/* By their exported names: without its _v2, a name is the 32-bit interface of CUDA 3.1. */
#define CUDA_FUNCTIONS(X) \
	X(cuInit, (unsigned int)) \
	X(cuGetErrorName, (CUresult, const char **)) \
	X(cuGetErrorString, (CUresult, const char **)) \
	X(cuDriverGetVersion, (int *)) \
	X(cuDeviceGetCount, (int *)) \
	X(cuDeviceGet, (CUdevice *, int)) \
	X(cuDeviceGetName, (char *, int, CUdevice)) \
	X(cuDeviceGetAttribute, (int *, CUdevice_attribute, CUdevice)) \
	X(cuDeviceGetPCIBusId, (char *, int, CUdevice)) \
	X(cuDevicePrimaryCtxRetain, (CUcontext *, CUdevice)) \
	X(cuDevicePrimaryCtxRelease_v2, (CUdevice)) \
	X(cuCtxSetCurrent, (CUcontext)) \
	X(cuLibraryLoadData, (CUlibrary *, const void *, CUjit_option *, void **, unsigned int, \
			      CUlibraryOption *, void **, unsigned int)) \
	X(cuLibraryGetModule, (CUmodule *, CUlibrary)) \
	X(cuLibraryGetKernel, (CUkernel *, CUlibrary, const char *)) \
	X(cuLibraryUnload, (CUlibrary)) \
	X(cuEventCreate, (CUevent *, unsigned int)) \
	X(cuEventRecord, (CUevent, CUstream)) \
	X(cuEventQuery, (CUevent)) \
	X(cuEventElapsedTime, (float *, CUevent, CUevent)) \
	X(cuEventDestroy_v2, (CUevent)) \
	X(cuMemcpyAsync, (CUdeviceptr, CUdeviceptr, size_t, CUstream)) \
	X(cuStreamCreate, (CUstream *, unsigned int)) \
	X(cuStreamQuery, (CUstream)) \
	X(cuStreamDestroy_v2, (CUstream)) \
	X(cuLaunchKernel, (CUfunction, unsigned int, unsigned int, unsigned int, unsigned int, \
			   unsigned int, unsigned int, unsigned int, CUstream, void **, void **)) \
	X(cuMemGetInfo_v2, (size_t *, size_t *)) \
	X(cuMemAlloc_v2, (CUdeviceptr *, size_t)) \
	X(cuMemAllocManaged, (CUdeviceptr *, size_t, unsigned int)) \
	X(cuMemFree_v2, (CUdeviceptr)) \
	X(cuMemHostAlloc, (void **, size_t, unsigned int)) \
	X(cuMemFreeHost, (void *)) \
	X(cuMemHostRegister_v2, (void *, size_t, unsigned int)) \
	X(cuMemHostUnregister, (void *)) \
	X(cuMemHostGetDevicePointer_v2, (CUdeviceptr *, void *, unsigned int)) \
	X(cuMemcpyHtoDAsync_v2, (CUdeviceptr, const void *, size_t, CUstream)) \
	X(cuMemcpyDtoHAsync_v2, (void *, CUdeviceptr, size_t, CUstream)) \
	X(cuMemsetD8Async, (CUdeviceptr, unsigned char, size_t, CUstream)) \
	X(cuMemGetAllocationGranularity, (size_t *, const CUmemAllocationProp *, \
					  CUmemAllocationGranularity_flags)) \
	X(cuMemCreate, (CUmemGenericAllocationHandle *, size_t, const CUmemAllocationProp *, \
			unsigned long long)) \
	X(cuMemRelease, (CUmemGenericAllocationHandle)) \
	X(cuMemAddressReserve, (CUdeviceptr *, size_t, size_t, CUdeviceptr, unsigned long long)) \
	X(cuMemAddressFree, (CUdeviceptr, size_t)) \
	X(cuMemMap, (CUdeviceptr, size_t, size_t, CUmemGenericAllocationHandle, unsigned long long)) \
	X(cuMemUnmap, (CUdeviceptr, size_t)) \
	X(cuMemSetAccess, (CUdeviceptr, size_t, const CUmemAccessDesc *, size_t))

/* From CUDA 12.4, and cuGreenCtxStreamCreate from 12.5. NULL in an older driver. */
#define CUDA_LATER_FUNCTIONS(X) \
	X(cuKernelGetParamInfo, (CUkernel, size_t, size_t *, size_t *)) \
	X(cuDeviceGetDevResource, (CUdevice, CUdevResource *, CUdevResourceType)) \
	X(cuDevSmResourceSplitByCount, (CUdevResource *, unsigned int *, const CUdevResource *, \
					CUdevResource *, unsigned int, unsigned int)) \
	X(cuDevResourceGenerateDesc, (CUdevResourceDesc *, CUdevResource *, unsigned int)) \
	X(cuGreenCtxCreate, (CUgreenCtx *, CUdevResourceDesc, CUdevice, unsigned int)) \
	X(cuGreenCtxDestroy, (CUgreenCtx)) \
	X(cuCtxFromGreenCtx, (CUcontext *, CUgreenCtx)) \
	X(cuGreenCtxStreamCreate, (CUstream *, CUgreenCtx, unsigned int, int))
/* clang-format on */

#ifndef CUDA_VERSION
#define CUDA_DEFINE(name, value) name = (value),
enum {
	CUDA_CONSTANTS(CUDA_DEFINE)
};

typedef unsigned int CUresult, CUdevice_attribute, CUjit_option, CUmemAllocationGranularity_flags;
typedef unsigned int CUlibraryOption, CUdevResourceType;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr, CUmemGenericAllocationHandle;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct CUlib_st *CUlibrary;
typedef struct CUkern_st *CUkernel;
typedef struct CUevent_st *CUevent;
typedef struct CUgreenCtx_st *CUgreenCtx;
typedef struct CUdevResourceDesc_st *CUdevResourceDesc;

typedef struct {
	_Alignas(8) CUdevResourceType type;
	unsigned char internal[92];
	struct {
		unsigned int smCount;
		unsigned char rest[44];
	} sm;
} CUdevResource;

typedef struct {
	unsigned int type;
	int id;
} CUmemLocation;

typedef struct {
	unsigned int type, requestedHandleTypes;
	CUmemLocation location;
	void *win32HandleMetaData;
	unsigned char allocFlags[8];
} CUmemAllocationProp;

typedef struct {
	CUmemLocation location;
	unsigned int flags;
} CUmemAccessDesc;
#else
#define CUDA_CHECK_VALUE(name, value) _Static_assert((name) == (value), #name);
#define CUDA_CHECK_TYPE(name, parameters) \
	_Static_assert(__builtin_types_compatible_p(__typeof__(name), CUresult parameters), #name);
CUDA_CONSTANTS(CUDA_CHECK_VALUE)
CUDA_FUNCTIONS(CUDA_CHECK_TYPE)
CUDA_LATER_FUNCTIONS(CUDA_CHECK_TYPE)
#endif

_Static_assert(sizeof(CUmemAllocationProp) == 32 && offsetof(CUmemAllocationProp, location) == 8 &&
		       sizeof(CUmemAccessDesc) == 12 && offsetof(CUmemAccessDesc, flags) == 8 &&
		       offsetof(CUmemLocation, id) == 4 && sizeof(CUresult) == 4 &&
		       sizeof(CUdevResource) == 144 && offsetof(CUdevResource, sm.smCount) == 96,
	       "the driver's layout");

#endif
