# SPDX-License-Identifier: GPL-2.0-only OR MIT

LINT_PACKAGES := clang-format clang-tidy shellcheck sparse

sources = $(shell find $(1) -type f \( $(2) \) 2>/dev/null | sort)
FORMATTED := $(call sources,user examples tests kernels,-name '*.[ch]' -o -name '*.cu')
# The hardware model compiles only inside QEMU's tree, which checks it with its own warnings.
LINTED := $(filter-out tests/vm/model/% $(UNLINTED),$(filter %.c,$(FORMATTED)))
SCRIPTS := $(shell grep -rlE '^#(!/bin/(ba)?sh|!/usr/bin/env bash| shellcheck shell=)' \
	     .ci dkms.conf scripts tests 2>/dev/null)

.PHONY: lint lint-format lint-c lint-shell lint-module format

lint:
	$(call prepare,$(TEST_PACKAGES) $(LINT_PACKAGES),lint-format lint-shell lint-c lint-module)

format:
	clang-format -i $(FORMATTED)

lint-format:
	$(call say,FORMAT,'$(words $(FORMATTED)) files')
	$(Q)clang-format --dry-run --Werror $(FORMATTED)

lint-shell:
	$(call say,SHELL,'$(words $(SCRIPTS)) files')
	$(Q)shellcheck --external-sources $(SCRIPTS)

lint-c: $(patsubst %.c,build/obj/lint/%.o,$(LINTED))

build/obj/lint/%.o: %.c .clang-tidy
	$(call say,TIDY,$<)
	@mkdir -p $(@D)
	$(Q)$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -Werror -MMD -MP -c -o $@ $<
	$(Q)clang-tidy --quiet $< -- $(ALL_CPPFLAGS) $(ALL_CFLAGS) -fno-caret-diagnostics

# BIT() is not for a header that userspace includes.
lint-module:
	$(call say,CHECK,kmod)
	$(Q)$$(tests/vm/checkpatch) --no-tree --strict --quiet --terse --no-summary \
		--show-types --ignore BIT_MACRO --file kmod/*.[ch] include/pmubench_uapi.h
	$(Q)for kernel in 6.1 6.12; do \
		$(MAKE) module KERNELDIR=$$(tests/vm/kernel $$kernel) MODULE_DIR=build/lint/$$kernel \
			KBUILD_OPTIONS='W=1 C=1 CF=-Wsparse-error PMUBENCH_CFLAGS=-Werror' || exit; \
	done
