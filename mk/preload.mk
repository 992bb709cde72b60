# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The allocation tracker that `record --allocs` preloads. The tool looks for it beside itself, and
# in ../lib/pmubench.

TEST_PACKAGES += libjemalloc2 openmpi-bin python3
BENCH_PACKAGES += heaptrack

TRACKER := build/libpmubench-allocs.so
TRACKER_OBJECTS := $(call objects,$(wildcard user/preload/*.c))

.PHONY: install-tracker

# It runs inside other programs' malloc, whatever CFLAGS says. Exceptions pass through its frames.
TRACKER_CFLAGS := -O2 -fPIC -fvisibility=hidden -ftls-model=initial-exec -fno-builtin-malloc \
		  -fno-builtin-free -fasynchronous-unwind-tables -fno-sanitize=all -fno-plt -flto
$(TRACKER) $(TRACKER_OBJECTS): private ALL_CFLAGS += $(TRACKER_CFLAGS)

$(TRACKER): $(TRACKER_OBJECTS)
	$(call say,LD,$@)
	$(Q)$(CC) $(ALL_CFLAGS) $(LDFLAGS) -shared -static-libgcc -o $@ $^ \
		-Wl,-z,defs,-z,now,--exclude-libs,ALL,--as-needed -ldl

build/obj/lint/tests/allocs/stencil.o: private ALL_CFLAGS += -fopenmp

tool guest-programs: $(TRACKER)

install-tracker: $(TRACKER)
	install -Dm644 -t $(DESTDIR)$(PREFIX)/lib/pmubench $<
