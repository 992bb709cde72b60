# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Tests are programs that print TAP: Check suites in tests/unit, and every tests/*/*.t.

TEST_PACKAGES += check perl jq linux-perf chromium

UNIT_TESTS := $(patsubst tests/%.c,build/%,$(wildcard tests/unit/*_test.c))
WORKLOADS := $(patsubst tests/%.c,build/%,$(wildcard tests/workloads/*.c))
GUEST_HELPERS := $(patsubst tests/%.c,build/%,$(wildcard tests/vm/guest/*.c))
TESTS ?= $(UNIT_TESTS) $(sort $(wildcard tests/*/*.t))

.PHONY: test test-programs guest guest-programs demo bench

build/unit/%: ALL_LDLIBS += $(shell pkg-config --libs check)
build/unit/%: build/obj/tests/unit/%.o build/obj/tests/unit/main.o build/features.a
	$(link)

$(WORKLOADS) $(GUEST_HELPERS): build/%: build/obj/tests/%.o build/features.a
	$(link)

test-programs: tool $(UNIT_TESTS) $(WORKLOADS)

# What tests/vm/run puts into the emulated machine.
guest: guest-programs $(if $(wildcard kmod/Kbuild),module)

guest-programs: build/pmubench-ctl $(EXAMPLES) $(WORKLOADS) $(GUEST_HELPERS)
	@mkdir -p build/guest
	@for program in $(abspath $^); do \
		[ -L build/guest/$${program##*/} ] || ln -sf $$program build/guest; done

# Installs the packages in $(1), then builds the goals in $(2).
define prepare
	@scripts/apt-need $(BUILD_PACKAGES) $(1) || echo "Going on with what is installed." >&2
	+@$(MAKE) $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) $(2)
endef

test:
	$(call prepare,$(TEST_PACKAGES),test-programs)
	@prove --jobs $$(nproc) --exec '' --timer --directives $(PROVE_OPTIONS) $(TESTS)

demo:
	$(call prepare,,tool $(WORKLOADS))
	@scripts/demo

# Each script in tests/bench prints its own figures; BENCHES= picks some.
BENCHES ?= $(sort $(wildcard tests/bench/*.sh))
bench:
	$(call prepare,$(TEST_PACKAGES) $(BENCH_PACKAGES) hyperfine time,test-programs)
	@for bench in $(BENCHES); do $$bench || exit; done
