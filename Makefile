# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
#   make         the tool and the examples; the module too, where kernel headers are installed
#   make demo    count and sample a real program, on this machine and in the emulated one
#   make test    every test, or those in TESTS=
#   make lint    format, static analysis, shellcheck, checkpatch and sparse
#   make bench   speed, beside the peers
#
# V=1 shows the commands. KERNELDIR= chooses the kernel to build the module for.

VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)

# Debian's names for what each goal needs. demo, test, lint and bench install them.
BUILD_PACKAGES := gcc libc6-dev pkg-config libjansson-dev libnl-3-dev libnl-genl-3-dev \
		  libnuma-dev libelf-dev libdw-dev libpfm4-dev libiberty-dev

LIBRARIES := jansson libnl-genl-3.0 numa libelf libdw

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
# Expanded late: the libraries may be installed only once make is running.
ALL_CPPFLAGS = -D_GNU_SOURCE -DPMUBENCH_VERSION='"$(VERSION)"' -Iinclude -Iuser \
	       $(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $(LIBRARIES))) \
	       $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 -pthread $(WARNINGS) $(CFLAGS)
ALL_LDLIBS = -Wl,--as-needed $(shell pkg-config --libs $(LIBRARIES)) -liberty -lm $(LDLIBS)

Q := $(if $(V),,@)
say = $(if $(V),,@printf '  %-7s %s\n' $(1) $(2))

objects = $(patsubst %.c,build/obj/%.o,$(1))
CLI_SOURCES := $(wildcard user/cli/*.c)
FEATURE_SOURCES := $(filter-out $(CLI_SOURCES) user/preload/%,$(wildcard user/*/*.c))
EXAMPLES := $(patsubst %.c,build/%,$(wildcard examples/*.c))

.PHONY: all tool clean libraries
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-print-directory

all: tool
tool: build/pmubench-ctl $(EXAMPLES)

libraries:
	@pkg-config --exists $(LIBRARIES) || { \
		echo "Libraries are missing. On Debian and Ubuntu: apt install $(BUILD_PACKAGES)" >&2; \
		exit 1; }

build/obj/%.o: %.c | libraries
	$(call say,CC,$<)
	@mkdir -p $(@D)
	$(Q)$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

# Binding symbols lazily would page every library's tables into a process that must stay small.
build/obj/user/runner/spawner.o: ALL_CFLAGS += -fno-plt

# Optimised together, so that a sample goes from ring to file without a call.
$(call objects,user/record/ibs_source.c user/record/ibs_record.c user/perfdata/ibs.c): \
	ALL_CFLAGS += -flto -ffat-lto-objects

build/obj/user/output/html.o: user/output/page.html

# Everything but the command line, so that tests link what the tool links.
build/features.a: $(call objects,$(FEATURE_SOURCES))
	$(call say,AR,$@)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

define link
	$(call say,LD,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS)
endef

build/pmubench-ctl: $(call objects,$(CLI_SOURCES)) build/features.a
	$(link)

build/examples/%: build/obj/examples/%.o
	$(link)

clean:
	rm -rf build

include $(sort $(wildcard mk/*.mk))
-include $(shell find build/obj -name '*.d' 2>/dev/null)
