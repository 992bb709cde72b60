# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The GPU kernels, the fake driver that tests them, and the folder for a machine with a card.
#
#   make NVCC=          leave the kernels out, as when nvcc is not found
#   make portable       build/portable: the tool and its libraries, to copy to another machine
#   make gpu-check      run that folder's check of a real card
#   make cuda-tools     fetch cuobjdump and nvml.h for the tests, if micromamba is there

NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
# A cubin for each generation that this nvcc knows, and PTX for later ones.
NVCCFLAGS ?= -arch=all-major
CUDA_HOME ?= $(abspath $(dir $(realpath $(shell command -v '$(NVCC)')))..)
CUDA_TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/pmubench/cuda-tools

KERNEL_SOURCES := $(wildcard kernels/*.cu)
FATBIN := build/kernels/all.fatbin
FAKE_SOURCES := $(wildcard tests/gpu/fake/*.c)

.PHONY: portable gpu-check cuda-tools always

ALL_CPPFLAGS += -iquote .

# Changes when the compiler or its flags do, so that the tool gains or loses its kernels.
build/kernels/compiler: always
	@mkdir -p $(@D)
	@echo '$(NVCC) $(NVCCFLAGS)' | cmp -s - $@ || echo '$(NVCC) $(NVCCFLAGS)' >$@

build/obj/user/gpu/image.o: build/kernels/compiler

ifneq ($(NVCC),)
$(FATBIN): $(KERNEL_SOURCES) $(wildcard kernels/*.h) include/pmubench_gpu_device.h build/kernels/compiler
	$(call say,NVCC,$@)
	@printf '#include "%s"\n' $(KERNEL_SOURCES) >$(@D)/all.cu
	$(Q)$(NVCC) $(NVCCFLAGS) -I. -Iinclude --fatbin --no-compress -o $@ $(@D)/all.cu

build/obj/user/gpu/image.o: $(FATBIN)
build/obj/user/gpu/image.o: private ALL_CPPFLAGS += -DGPU_FATBIN='"$(FATBIN)"'

FAKE_CPPFLAGS = -idirafter $(CUDA_HOME)/include -idirafter $(CUDA_TOOLS)/targets/x86_64-linux/include
build/obj/tests/gpu/%.o build/obj/lint/tests/gpu/%.o: private ALL_CPPFLAGS += $(FAKE_CPPFLAGS)

# One library under both names, so that the fake NVML sees the fake card's state.
build/fake-gpu/libcuda.so.1: $(FAKE_SOURCES) $(KERNEL_SOURCES) examples/gpu/saxpy.cu \
			     include/pmubench_gpu_device.h \
			     $(wildcard tests/gpu/fake/*.h kernels/*.h user/gpu/*_api.h $(CUDA_TOOLS)/bin/cuobjdump)
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $(ALL_CPPFLAGS) $(FAKE_CPPFLAGS) $(ALL_CFLAGS) -flto -shared -fPIC -Wl,-Bsymbolic \
		-fno-semantic-interposition -o $@ $(FAKE_SOURCES) -x c $(KERNEL_SOURCES) $(ALL_LDLIBS)
	@ln -sf $(@F) $(@D)/libnvidia-ml.so.1
	@printf "CUDA_HOME='%s'\nCUDA_TOOLS='%s'\n" '$(CUDA_HOME)' '$(CUDA_TOOLS)' >$(@D)/paths

test-programs: build/fake-gpu/libcuda.so.1 build/gpu/library

build/examples/gpu/saxpy.ptx build/examples/gpu/saxpy.cubin: examples/gpu/saxpy.cu include/pmubench_gpu_device.h
	$(call say,NVCC,$@)
	@mkdir -p $(@D)
	$(Q)$(NVCC) -Iinclude --$(subst .,,$(suffix $@)) -o $@ $<

build/obj/examples/gpu/%.o build/obj/lint/examples/gpu/%.o: private ALL_CPPFLAGS += $(FAKE_CPPFLAGS)
build/examples/gpu/colour: private LDLIBS += \
	$(patsubst %,-L$(CUDA_HOME)/%/stubs,lib64 lib lib/x86_64-linux-gnu) -lcuda
build/examples/gpu/colour: build/libpmubench-gpu.a

build/gpu/library: build/obj/tests/gpu/library.o build/libpmubench-gpu.a
	$(link)

GPU_EXAMPLES := build/examples/gpu/colour build/examples/gpu/saxpy.ptx
test-programs: $(GPU_EXAMPLES) build/examples/gpu/saxpy.cubin
else
# The fake driver needs the toolkit's cuda.h.
UNLINTED += $(FAKE_SOURCES) examples/gpu/colour.c

.PHONY: no-fake-gpu
test-programs: no-fake-gpu
no-fake-gpu:
	@rm -rf build/fake-gpu
endif

# The tool as it is without nvcc: this object takes the place of the archive's.
build/no-kernels/pmubench-ctl: user/gpu/image.c $(call objects,$(CLI_SOURCES)) build/features.a
	$(call say,LD,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS)

test-programs: build/no-kernels/pmubench-ctl

cuda-tools:
	@if [ -n '$(NVCC)' ] && [ ! -x '$(CUDA_TOOLS)/bin/cuobjdump' ] && command -v micromamba; then \
		micromamba create -q -y -p '$(CUDA_TOOLS)' -c conda-forge \
			cuda-cuobjdump cuda-nvdisasm cuda-nvml-dev; fi >/dev/null

portable: build/pmubench-ctl $(GPU_EXAMPLES)
	$(call say,PACK,build/portable)
	$(Q)scripts/portable $< build/portable $(GPU_EXAMPLES)

gpu-check: portable
	@build/portable/gpu-check build/gpu-check
