# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The module, built for each kernel in a folder of its own.

KERNELDIR ?= /lib/modules/$(shell uname -r)/build
KERNEL_RELEASE := $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' \
		    $(KERNELDIR)/include/generated/utsrelease.h 2>/dev/null)
MODULE_DIR := build/kmod/$(KERNEL_RELEASE)

.PHONY: module

ifneq ($(KERNEL_RELEASE),)
all: module
endif

# Kbuild before 6.13 writes beside the sources, so it is given links to them.
module:
	$(if $(KERNEL_RELEASE),,$(error No kernel headers in $(KERNELDIR): install them, or set KERNELDIR))
	@mkdir -p $(MODULE_DIR)
	@ln -sf $(abspath $(wildcard kmod/*)) $(MODULE_DIR)
	$(Q)$(MAKE) -C $(KERNELDIR) M=$(abspath $(MODULE_DIR)) PMUBENCH_ROOT=$(CURDIR) \
		$(KBUILD_OPTIONS) modules
