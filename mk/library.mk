# SPDX-License-Identifier: GPL-2.0-only OR MIT
# libpmubench and libpmubench-gpu. Each is what its exported functions reach, and no more.
#
#   make library            build/libpmubench*.{a,so}; PKG_CONFIG_PATH=build finds them in place
#   make install-library    those, the headers and the .pc files, under $(DESTDIR)$(PREFIX)

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
OBJCOPY ?= objcopy

TEST_PACKAGES += g++ clang
BENCH_PACKAGES += libpapi-dev

LIBRARY_OBJECTS := $(call objects,$(wildcard $(patsubst %,user/%/*.c,base events counters regions)))
GPU_LIBRARY_OBJECTS := $(call objects,$(wildcard $(patsubst %,user/%/*.c,base stats gpu)) \
		       user/output/fgpu.c)

LIBRARY_NAMES := pmubench pmubench-gpu
pmubench_LDLIBS := -pthread -ldl -lm
pmubench_ABOUT := Exact per-thread performance counts for regions of code
pmubench-gpu_LDLIBS := -ldl -lm -lnuma
pmubench-gpu_ABOUT := Time GPU kernels on a share of the SMs and the memory

build/obj/libpmubench.o: $(LIBRARY_OBJECTS) user/regions/libpmubench.map
build/obj/libpmubench-gpu.o: $(GPU_LIBRARY_OBJECTS) user/gpu/libpmubench-gpu.map
build/libpmubench.so: user/regions/libpmubench.map
build/libpmubench-gpu.so: user/gpu/libpmubench-gpu.map

.PHONY: library install-library $(LIBRARY_NAMES:%=install-lib%)

EXPORTED_OBJECTS := $(sort $(LIBRARY_OBJECTS) $(GPU_LIBRARY_OBJECTS))
$(EXPORTED_OBJECTS): mk/library.mk
$(EXPORTED_OBJECTS): private ALL_CFLAGS += -fPIC -fno-semantic-interposition -ffunction-sections \
	-fdata-sections -ftls-model=initial-exec -fno-lto
# Binding a symbol lazily takes 3 KiB of a stack that may have only 16.
$(LIBRARY_OBJECTS): private ALL_CFLAGS += -fno-plt
# The costs that these measure must be those of optimised code, whatever CFLAGS says.
$(call objects,user/regions/set.c user/regions/recorder.c): private ALL_CFLAGS += -O2
# pmubench.h calls these from assembly that leaves the program's values in the vector registers.
$(call objects,user/counters/meter_read.c user/regions/edge.c user/regions/marks.c): \
	private ALL_CFLAGS += -O2 -mgeneral-regs-only -ffreestanding -fno-sanitize=all

library_symbols = $(shell sed -n 's/^\s*\(pmubench_.*\);/\1/p' $(filter %.map,$^))

# One object, so that the static library can hide its inner names too.
$(LIBRARY_NAMES:%=build/obj/lib%.o):
	$(call say,LD,$@)
	$(Q)rm -f $@.a && $(AR) rcs $@.a $(filter %.o,$^)
	$(Q)$(LD) -r --gc-sections $(addprefix -u ,$(library_symbols)) -o $@ $@.a
	$(Q)$(OBJCOPY) $(addprefix -G ,$(library_symbols)) $@

$(LIBRARY_NAMES:%=build/lib%.a): build/%.a: build/obj/%.o
	$(call say,AR,$@)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

$(LIBRARY_NAMES:%=build/lib%.so): build/lib%.so: build/obj/lib%.o
	$(call say,LD,$@)
	$(Q)$(CC) $(ALL_CFLAGS) $(LDFLAGS) -shared -o $@.1 $< -Wl,-soname,$(@F).1 \
		-Wl,--version-script=$(filter %.map,$^),-z,defs,-z,nodelete,--as-needed $($*_LDLIBS)
	$(Q)ln -sf $(@F).1 $@

# The library's name, the header's folder, the library's, and further flags for linking.
pkg_config_file = printf '%s\n' 'includedir=$(2)' 'libdir=$(3)' '' 'Name: $(1)' \
	'Description: $($(1)_ABOUT)' 'Version: $(VERSION)' 'Cflags: -I$${includedir}' \
	'Libs: -L$${libdir} $(4)-l$(1)' 'Libs.private: $($(1)_LDLIBS)'
pmubench_RPATH := -Wl,-rpath,$${libdir} #
# nvcc refuses -Wl.
pmubench-gpu_RPATH := -Xlinker -rpath=$${libdir} #

$(LIBRARY_NAMES:%=build/%.pc): build/%.pc: mk/library.mk dkms.conf
	@mkdir -p $(@D)
	$(Q)$(call pkg_config_file,$*,$${pcfiledir}/../include,$${pcfiledir},$($*_RPATH)) >$@

library: $(foreach name,$(LIBRARY_NAMES),build/lib$(name).a build/lib$(name).so build/$(name).pc)
tool: library

install-library: $(LIBRARY_NAMES:%=install-lib%)
	install -Dm644 -t $(DESTDIR)$(INCLUDEDIR) include/pmubench.h $(wildcard include/pmubench_gpu*.h)

$(LIBRARY_NAMES:%=install-lib%): install-lib%: build/lib%.a build/lib%.so
	install -Dm644 -t $(DESTDIR)$(LIBDIR) build/lib$*.a build/lib$*.so.1
	ln -sf lib$*.so.1 $(DESTDIR)$(LIBDIR)/lib$*.so
	install -d $(DESTDIR)$(LIBDIR)/pkgconfig
	$(call pkg_config_file,$*,$(INCLUDEDIR),$(LIBDIR)) >$(DESTDIR)$(LIBDIR)/pkgconfig/$*.pc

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
