# SPDX-License-Identifier: MIT
# Installation and packages. Documentation/install.md describes the targets.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
UDEVDIR ?= /etc/udev/rules.d

# The key pair that DKMS makes and signs with, so that one enrolment serves both ways of building.
KEY ?= /var/lib/dkms/mok.key
CERT ?= /var/lib/dkms/mok.pub

INSTALL_TARGETS := $(foreach verb,install uninstall,$(verb) $(verb)-module $(verb)-dkms $(verb)-udev)
.PHONY: $(INSTALL_TARGETS) sign-module deb check-install

LINK_PAPI = $(call link_papi,7.0)

quote = '$(subst ','\'',$(1))'

$(INSTALL_TARGETS):
	$(Q)$(foreach name,DESTDIR PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR UDEVDIR KDIR B VERSION \
		SOVERSION MODULE MODULE_SRCS PAPI_SHARED PAPI_ALIASES PAPI_FORTRAN_HEADERS \
		LINK_PAPI,$(name)=$(call quote,$($(name)))) \
		tools/packaging/install $@

install: programs
install-module: $(MODULE)

sign-module: $(MODULE)
	@for file in '$(KEY)' '$(CERT)'; do test -r "$$file" || { echo "Cannot read $$file." \
		'Name a key and its certificate with KEY= and CERT=; see Documentation/install.md.' \
		>&2; exit 1; }; done
	$(Q)'$(KDIR)/scripts/sign-file' sha256 '$(KEY)' '$(CERT)' $(MODULE_TREE)/pmcshim.ko $(MODULE)

deb:
	@tools/setup build deb
	@VERSION=$(VERSION) JOBS=$(JOBS) tools/packaging/deb $(B)/deb

check-install: deb
	@tools/setup check kernel
	@selftests/run --timeout 3600 install/
