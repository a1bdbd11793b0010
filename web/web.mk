# llhttp, the HTTP parser. Debian 12 has no library of it, and installs its sources instead.

LLHTTP_SOURCE_DIR ?= /usr/share/llhttp
LLHTTP_HEADER_DIR ?= /usr/share/include/llhttp

ifeq ($(shell $(PKG_CONFIG) --exists libllhttp && echo found),found)
PACKAGES += libllhttp
else
$(if $(wildcard $(LLHTTP_SOURCE_DIR)/llhttp.c),,$(call missing,llhttp))
$(BUILD)/obj/web/http/parser.o $(BUILD)/lint/web/http/parser.tidy: \
	INCLUDES += -isystem $(LLHTTP_HEADER_DIR)
$(ARCHIVE): $(patsubst %,$(BUILD)/obj/llhttp/%.o,api http llhttp)

# Its generated code calls its callbacks through other types than they have, which UBSan reports.
$(BUILD)/obj/llhttp/%.o: $(LLHTTP_SOURCE_DIR)/%.c
	@mkdir -p $(@D)
	$(call quiet,CC)$(CC) -isystem $(LLHTTP_HEADER_DIR) $(SANITIZE) \
		$(if $(SANITIZE),-fno-sanitize=undefined) $(CFLAGS) -c -o $@ $<
endif

# The tests of the server and of the controls drive the real binary, the latter with clients too.
test-web test-registry test-rest test-control: $(KLAMM)
$(BUILD)/tests/control: $(call objects_of,tests/integration/wire.c tests/integration/rdkafka.c)
