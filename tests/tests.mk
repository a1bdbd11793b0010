# The Criterion tests: one program for each folder of tests/unit, and one for tests/integration.
# `make test-storage FILTER='log/*'` runs a part of one.

SUPPORT := $(BUILD)/libsupport.a
TEST_LIBRARIES = $(LIBRARIES) $(shell $(PKG_CONFIG) --libs criterion rdkafka)
TEST_FOLDERS := $(patsubst %/,%,$(wildcard tests/unit/*/ tests/integration/ tests/torture/))
TEST_SUITES := $(notdir $(TEST_FOLDERS))

$(SUPPORT): $(call objects_of,$(call sources_in,tests/support))
	$(call quiet,AR)rm -f $@ && $(AR) qcsT $@ $^

define test_suite
$(BUILD)/tests/$(notdir $(1)): $(call objects_of,$(call sources_in,$(1))) $(SUPPORT) $(ARCHIVE)
	@mkdir -p $$(@D)
	$$(call quiet,LINK)$$(LINK) -o $$@ $$(filter %.o,$$^) $$(filter %.a,$$^) $$(TEST_LIBRARIES)
endef
$(foreach folder,$(TEST_FOLDERS),$(eval $(call test_suite,$(folder))))

##@ Checking
.PHONY: test test-sanitized $(TEST_SUITES:%=test-%)
test: $(TEST_SUITES:%=test-%) ## Run the Criterion tests; test-storage FILTER='log/*' runs a part

$(TEST_SUITES:%=test-%): test-%: $(BUILD)/tests/%
	KLAMM=$(abspath $(KLAMM)) $< $(if $(FILTER),--filter '$(FILTER)')

test-integration test-cli test-security: $(KLAMM)

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

test-sanitized: ## Run the same tests under ASan and UBSan; SUITE=storage picks one
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g1' \
		SANITIZE='$(SANITIZERS)' $(if $(SUITE),test-$(SUITE),test)

.PHONY: coverage
coverage: ## Show each folder's line coverage; the core ones must have 90%
	@test ! -d $(BUILD)/covered || find $(BUILD)/covered -name '*.gcda' -delete
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/covered CFLAGS='-O0 -g' \
		SANITIZE='--coverage -fprofile-update=atomic' test
	@scripts/coverage $(BUILD)/covered $(LAYERS)
