# SPDX-License-Identifier: GPL-2.0-only OR MIT
# make event-table rewrites the vendors' event names from Debian's source package, which it
# downloads, or from LINUX_SOURCE=, a Linux tree or such a package.

LINUX_SOURCE ?= build/linux-source-6.12.deb

.PHONY: event-table

event-table: $(LINUX_SOURCE)
	@scripts/apt-need jq xz-utils
	@mkdir -p build
	scripts/event-table $< >build/vendor_events.inc
	mv build/vendor_events.inc user/events/vendor_events.inc

build/linux-source-%.deb:
	@mkdir -p $(@D)
	cd $(@D) && apt-get download linux-source-$* && mv linux-source-$*_*.deb $(@F)
