# SPDX-License-Identifier: GPL-2.0-only OR MIT
# libpmubench. It is what its exported functions reach among these folders' objects, and no more.
#
#   make library            build/libpmubench.{a,so}; PKG_CONFIG_PATH=build finds them in place
#   make install-library    those, the header and pmubench.pc, under $(DESTDIR)$(PREFIX)

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
OBJCOPY ?= objcopy

TEST_PACKAGES += g++ clang
BENCH_PACKAGES += libpapi-dev

LIBRARY_MAP := user/regions/libpmubench.map
LIBRARY_SYMBOLS := $(shell sed -n 's/^\s*\(pmubench_.*\);/\1/p' $(LIBRARY_MAP))
LIBRARY_OBJECTS := $(call objects,$(wildcard $(patsubst %,user/%/*.c,base events counters regions)))
LIBRARY_LDLIBS := -pthread -ldl -lm
SONAME := libpmubench.so.1

.PHONY: library install-library

$(LIBRARY_OBJECTS): mk/library.mk
$(LIBRARY_OBJECTS): private ALL_CFLAGS += -fPIC -fno-semantic-interposition -ffunction-sections \
	-fdata-sections -ftls-model=initial-exec -fno-lto
# The costs that these measure must be those of optimised code, whatever CFLAGS says.
$(call objects,user/regions/set.c user/regions/recorder.c): private ALL_CFLAGS += -O2
# pmubench.h calls these from assembly that leaves the program's values in the vector registers.
$(call objects,user/counters/meter_read.c user/regions/edge.c user/regions/marks.c): \
	private ALL_CFLAGS += -O2 -mgeneral-regs-only -ffreestanding -fno-sanitize=all

# One object, so that the static library can hide its inner names too.
build/obj/libpmubench.o: $(LIBRARY_OBJECTS) $(LIBRARY_MAP)
	$(call say,LD,$@)
	$(Q)rm -f $@.a && $(AR) rcs $@.a $(LIBRARY_OBJECTS)
	$(Q)$(LD) -r --gc-sections $(addprefix -u ,$(LIBRARY_SYMBOLS)) -o $@ $@.a
	$(Q)$(OBJCOPY) $(addprefix -G ,$(LIBRARY_SYMBOLS)) $@

build/libpmubench.a: build/obj/libpmubench.o
	$(call say,AR,$@)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

build/libpmubench.so: build/obj/libpmubench.o
	$(call say,LD,$@)
	$(Q)$(CC) $(ALL_CFLAGS) $(LDFLAGS) -shared -o build/$(SONAME) $< -Wl,-soname,$(SONAME) \
		-Wl,--version-script=$(LIBRARY_MAP),-z,defs,-z,nodelete,--as-needed $(LIBRARY_LDLIBS)
	$(Q)ln -sf $(SONAME) $@

# The header's folder, the library's, and further flags for linking.
pkg_config_file = printf '%s\n' 'includedir=$(1)' 'libdir=$(2)' '' 'Name: pmubench' \
	'Description: Exact per-thread performance counts for regions of code' \
	'Version: $(VERSION)' 'Cflags: -I$${includedir}' 'Libs: -L$${libdir} $(3)-lpmubench' \
	'Libs.private: $(LIBRARY_LDLIBS)'
RPATH := -Wl,-rpath,$${libdir} #

build/pmubench.pc: mk/library.mk dkms.conf
	@mkdir -p $(@D)
	$(Q)$(call pkg_config_file,$${pcfiledir}/../include,$${pcfiledir},$(RPATH)) >$@

library: build/libpmubench.a build/libpmubench.so build/pmubench.pc
tool: library

install-library: library
	install -Dm644 -t $(DESTDIR)$(INCLUDEDIR) include/pmubench.h
	install -Dm644 -t $(DESTDIR)$(LIBDIR) build/libpmubench.a build/$(SONAME)
	ln -sf $(SONAME) $(DESTDIR)$(LIBDIR)/libpmubench.so
	install -d $(DESTDIR)$(LIBDIR)/pkgconfig
	$(call pkg_config_file,$(INCLUDEDIR),$(LIBDIR)) >$(DESTDIR)$(LIBDIR)/pkgconfig/pmubench.pc

build/examples/count build/examples/regions: build/libpmubench.a

# The tests use the library as it ships.
LIBRARY_TESTS := $(patsubst tests/%.c,build/%,$(wildcard tests/library/lib-*.c))
$(LIBRARY_TESTS): build/%: build/obj/tests/%.o build/libpmubench.a
	$(link)
build/library/lib-costs: build/features.a
test-programs guest-programs: $(LIBRARY_TESTS)

build/library/papi-costs: private ALL_CFLAGS += $(ALL_CPPFLAGS) -DWITH_PAPI
build/library/papi-costs: private ALL_LDLIBS += -lpapi
build/library/papi-costs: tests/library/lib-costs.c build/libpmubench.a build/features.a
	$(link)
