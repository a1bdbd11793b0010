# Builds build/klamm. `make help` lists the targets.

BUILD ?= build
TOOLS ?= build/tools
KLAMM := $(BUILD)/klamm

# The rest of this file asks which libraries there are, so they are installed before it is read.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
ifneq ($(shell scripts/install-packages build >&2 && echo done),done)
$(error the packages could not be installed)
endif
endif

# Every core is used, unless -j says otherwise.
ifeq ($(MAKELEVEL)$(filter clean,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(shell getconf _NPROCESSORS_ONLN)
endif

PKG_CONFIG ?= pkg-config
PACKAGES := libuv zlib liblz4 libzstd snappy libpcre2-8 jansson
LAYERS := base protocol config storage broker schema web cli

# Stops at once if a library is missing, unless the goals need none.
NEEDS_LIBRARIES := $(filter-out clean help uninstall,$(or $(MAKECMDGOALS),all))
missing = $(if $(NEEDS_LIBRARIES),$(error $(1) is missing: `make deps` installs what the build needs))
$(if $(shell command -v $(PKG_CONFIG)),,$(call missing,$(PKG_CONFIG)))
$(foreach name,$(PACKAGES) libssl, \
	$(if $(shell $(PKG_CONFIG) --exists $(name) 2>/dev/null || echo no),$(call missing,$(name))))

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla \
	-Wundef -Wwrite-strings -Wno-missing-field-initializers
# OpenSSL is not linked, but loaded when it is first needed: see protocol/security/openssl.h.
INCLUDES = -D_GNU_SOURCE -I. -I$(BUILD)/generated $(shell $(PKG_CONFIG) --cflags $(PACKAGES) libssl)
COMPILE = $(CC) -std=c11 $(INCLUDES) $(CPPFLAGS) $(WARNINGS) $(WERROR) $(SANITIZE) $(CFLAGS)
LINK = $(CC) $(SANITIZE) $(CFLAGS) $(LDFLAGS)
LIBRARIES = $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lpthread -ldl -lm

# `make V=1` prints whole commands.
quiet = $(if $(V),,@printf '  %-5s %s\n' '$(1)' '$@';)
sources_in = $(sort $(shell find $(1) -name '*.c' 2>/dev/null))
objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SUFFIXES:

# Sets GENERATED_HEADERS and GENERATED_SOURCES, and the rules that make them.
include protocol/generator/generator.mk

SOURCES := $(filter-out protocol/generator/% cli/main.c,$(call sources_in,$(LAYERS)))
ARCHIVE := $(BUILD)/libklamm.a

##@ Building
.PHONY: all run deps clean help
all: $(KLAMM) ## Build build/klamm, with its man page and completions

run: $(KLAMM) ## Build and start a broker; pass options in ARGS
	$(KLAMM) serve $(ARGS)

deps: ## Install the packages that building and testing need
	@:

clean: ## Remove everything that was built
	rm -rf $(BUILD)

help: ## List the targets
	@awk -F ':.*## ' '/^##@ / { print substr($$0, 5) } \
	    /^[a-z0-9-]+:.*## / { printf "  %-18s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

# snappy is C++, and loading libstdc++ for it would take a fifth of the start and a third of the idle
# memory. So both are linked in, where there are archives of them.
has_archive = $(filter /%,$(shell $(CC) -print-file-name=lib$(1).a))
SNAPPY_INSIDE = $(and $(call has_archive,snappy),$(call has_archive,stdc++),$(if $(SANITIZE),,yes))
STATIC_SNAPPY := -l:libsnappy.a -l:libstdc++.a -static-libgcc -Wl,--gc-sections,--as-needed

# From the whole archive, so that a name that is defined twice fails here.
$(KLAMM): $(call objects_of,cli/main.c) $(ARCHIVE)
	$(call quiet,LINK)$(LINK) -o $@ $< -Wl,--whole-archive $(ARCHIVE) -Wl,--no-whole-archive \
		$(if $(SNAPPY_INSIDE),$(STATIC_SNAPPY) $(filter-out -lsnappy,$(LIBRARIES)),$(LIBRARIES))

$(ARCHIVE): $(call objects_of,$(SOURCES) $(GENERATED_SOURCES))
	$(call quiet,AR)rm -f $@ && $(AR) qcsT $@ $^

$(BUILD)/obj/%.o: %.c | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	$(call quiet,CC)$(COMPILE) -MMD -MP -c -o $@ $<

# The order is that of `make help`, in which a line of "##@" starts a group.
include scripts/tools.mk
include web/web.mk
include web/console.mk
include packaging/manual/manual.mk
include packaging/packaging.mk
include tests/tests.mk
include scripts/lint.mk
include tests/conformance/conformance.mk
include tests/conformance/specs/specs.mk
include tests/conformance/clients/clients.mk
include tests/conformance/replicas/replicas.mk
include tests/conformance/resets/resets.mk
include tests/conformance/commands/commands.mk
include tests/conformance/registry/registry.mk
include tests/console/console.mk
include tests/packaging/packaging.mk
include tests/torture/torture.mk
include tests/fuzz/fuzz.mk
include bench/bench.mk
include tests/fixtures/fixtures.mk

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
