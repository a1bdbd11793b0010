# The tests of installing, and of other compilers and processors. Included by the top Makefile.

.PHONY: packaging packaging-deps packaging-install packaging-image examples
.PHONY: packaging-full test-from-git test-clang test-arm64

packaging: packaging-deps packaging-install packaging-image examples ## Test make install, the tarball, the wheel and the image's entry point
conformance conformance-full: packaging

packaging-deps:
	tests/packaging/deps.sh

packaging-install: $(KLAMM) $(PORTABLE) $(SHARED_SOURCES)
	+tests/packaging/install.sh

packaging-image: $(KLAMM)
	KLAMM=$(abspath $(KLAMM)) tests/packaging/entrypoint.sh

$(TOOLS)/python-examples/.complete: tests/packaging/requirements.txt
	$(install_python_packages)

examples: wheel $(TOOLS)/python-examples/.complete $(TOOLS)/kafka-junit/.complete $(NODE_CLIENTS) ## Run the examples of docs/testing.md
	TOOLS=$(abspath $(TOOLS)) WHEELS=$(abspath $(DIST)) tests/packaging/examples.sh

packaging-full: packaging test-from-git test-clang test-arm64 ## Also install from git, and build with clang and for ARM64

test-from-git:
	tests/packaging/from-git.sh

test-clang:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/clang CC=clang HOST_CC=clang WERROR=-Werror \
		all test-records test-protocol

# `scripts/install-packages portability` installs the compiler and the emulator.
ARM64_SYSROOT := $(abspath $(TOOLS))/sysroot-arm64
ARM64_LIBRARIES = $(ARM64_SYSROOT)/usr/lib/aarch64-linux-gnu
ARM64_RUN = qemu-aarch64 -cpu max -L $(ARM64_SYSROOT)
ARM64_MAKE = PKG_CONFIG_SYSROOT_DIR=$(ARM64_SYSROOT) PKG_CONFIG_LIBDIR=$(ARM64_LIBRARIES)/pkgconfig \
	$(MAKE) --no-print-directory BUILD=$(BUILD)/arm64 CC=aarch64-linux-gnu-gcc WERROR=-Werror \
	CPPFLAGS='-Itests/arm64 -idirafter $(ARM64_SYSROOT)/usr/include -idirafter $(ARM64_SYSROOT)/usr/include/aarch64-linux-gnu' \
	LDFLAGS='--sysroot=$(ARM64_SYSROOT) -L$(ARM64_LIBRARIES) -Wl,-rpath-link,$(ARM64_LIBRARIES):$(ARM64_SYSROOT)/lib/aarch64-linux-gnu'

$(ARM64_SYSROOT)/.complete:
	scripts/fetch-sysroot arm64 $(@D) libuv1-dev zlib1g-dev liblz4-dev libzstd-dev libsnappy-dev \
		libpcre2-dev libjansson-dev libssl-dev $(filter libllhttp-dev,$(PACKAGES:%=%-dev))
	touch $@

$(BUILD)/tests/emulated: $(call objects_of,tests/arm64/runner.c $(SAMPLES).c \
		$(wildcard tests/unit/records/*.c) protocol/generator/description.c protocol/generator/scanner.c \
		$(addprefix tests/unit/protocol/,fixture.c decode_test.c encode_test.c header_test.c round_trip_test.c)) \
		$(ARCHIVE)
	@mkdir -p $(@D)
	$(call quiet,LINK)$(LINK) -o $@ $^ $(LIBRARIES)

test-arm64: $(ARM64_SYSROOT)/.complete $(KLAMM)
	+$(ARM64_MAKE) $(BUILD)/arm64/klamm $(BUILD)/arm64/tests/emulated
	$(ARM64_RUN) $(BUILD)/arm64/tests/emulated
	$(ARM64_RUN) $(BUILD)/arm64/klamm run -- sh -c \
		'echo hello | $(KLAMM) produce t --compression zstd && $(KLAMM) consume t -e' | grep -x hello
