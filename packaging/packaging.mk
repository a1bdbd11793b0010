# Installing, the tarball and the wheel.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*KLAMM_VERSION "\(.*\)"/\1/p' base/version.h)
DIST := $(BUILD)/dist
ARCHITECTURE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))
DIST_NAME := klamm-$(VERSION)-linux-$(ARCHITECTURE)

# The binary with every library but libc inside it. Snappy is C++, and Debian gives libuv's archive
# a name of its own.
PORTABLE := $(BUILD)/portable/klamm
STATIC_LIBUV = $(shell $(PKG_CONFIG) --exists libuv-static && echo libuv-static || echo libuv)
STATIC_LIBRARIES = $(filter-out -lpthread -ldl -lrt -lm, \
	$(shell $(PKG_CONFIG) --libs $(STATIC_LIBUV) $(filter-out libuv,$(PACKAGES)))) -lstdc++

$(PORTABLE): $(call objects_of,cli/main.c) $(ARCHIVE)
	@mkdir -p $(@D)
	$(call quiet,LINK)$(LINK) -s -static-libgcc -o $@ $^ -Wl,--gc-sections \
		-Wl,-Bstatic $(STATIC_LIBRARIES) -Wl,-Bdynamic -lpthread -ldl -lrt -lm

# The notices of those libraries, as the packages that they came from give them.
LIBRARY_NOTICES ?= $(wildcard $(patsubst %,/usr/share/doc/%/copyright,libuv1-dev node-llhttp \
	libllhttp-dev libjansson-dev zlib1g-dev liblz4-dev libzstd-dev libsnappy-dev libpcre2-dev))

$(BUILD)/share/klamm.1: $(MANUAL)
	@mkdir -p $(@D)
	$(call quiet,GEN)$(MANUAL) man >$@

$(BUILD)/share/completion.%: $(KLAMM)
	@mkdir -p $(@D)
	$(call quiet,GEN)$(KLAMM) completion $* >$@

# Each is SOURCE:DESTINATION, with the destination below $(PREFIX).
SHARED_FILES := $(BUILD)/share/klamm.1:share/man/man1/klamm.1 \
	$(BUILD)/share/completion.bash:share/bash-completion/completions/klamm \
	$(BUILD)/share/completion.zsh:share/zsh/site-functions/_klamm \
	$(BUILD)/share/completion.fish:share/fish/vendor_completions.d/klamm.fish \
	LICENSE:share/doc/klamm/LICENSE NOTICE:share/doc/klamm/NOTICE
SHARED_SOURCES := $(foreach pair,$(SHARED_FILES),$(firstword $(subst :, ,$(pair))))

# So that `sudo make install` has nothing to build, and leaves no files of root's in the checkout.
# The programs that write these cannot run in a cross build.
ifeq ($(ARCHITECTURE),$(shell uname -m))
all: $(SHARED_SOURCES)
endif

# Takes the binary from the first prerequisite.
define install_files
install -D -m 755 $< '$(DESTDIR)$(PREFIX)/bin/klamm'
@for pair in $(SHARED_FILES); do \
    install -D -m 644 "$${pair%:*}" '$(DESTDIR)$(PREFIX)'/"$${pair#*:}" || exit; done
endef

##@ Installing
.PHONY: install install-portable uninstall dist wheel

install: $(KLAMM) $(SHARED_SOURCES) ## Install under PREFIX (/usr/local); DESTDIR stages it
	$(install_files)

install-portable: $(PORTABLE) $(SHARED_SOURCES)
	$(if $(LIBRARY_NOTICES),,$(error name the licence files of the libraries in LIBRARY_NOTICES))
	$(install_files)
	@for notice in $(LIBRARY_NOTICES); do install -D -m 644 $$notice \
	    '$(DESTDIR)$(PREFIX)'/share/doc/klamm/libraries/$$(basename $$(dirname $$notice)) || exit; done

uninstall: ## Remove what install put there
	rm -f '$(DESTDIR)$(PREFIX)/bin/klamm'
	@for pair in $(SHARED_FILES); do rm -f '$(DESTDIR)$(PREFIX)'/"$${pair#*:}"; done
	rm -rf '$(DESTDIR)$(PREFIX)/share/doc/klamm'

dist: $(PORTABLE) $(SHARED_SOURCES) ## Make a tarball in build/dist, whose binary needs only libc
	rm -rf $(DIST)/$(DIST_NAME)
	@$(MAKE) --no-print-directory install-portable DESTDIR=$(DIST)/$(DIST_NAME) PREFIX=
	tar -C $(DIST) --owner=0 --group=0 --sort=name -czf $(DIST)/$(DIST_NAME).tar.gz $(DIST_NAME)

WHEEL_TOOLS := $(TOOLS)/python-wheel

$(WHEEL_TOOLS)/.complete: packaging/python/requirements.txt
	$(install_python_packages)

wheel: $(PORTABLE) $(SHARED_SOURCES) $(WHEEL_TOOLS)/.complete ## Make a wheel in build/dist, with the pytest plugin
	rm -f $(DIST)/*.whl
	+$(WHEEL_TOOLS)/bin/pip wheel -q --no-deps --no-build-isolation -w $(DIST) packaging/python
