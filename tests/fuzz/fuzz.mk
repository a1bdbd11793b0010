# libFuzzer programs, one for each file in targets/. `scripts/install-packages fuzz` installs clang.
#
#     make fuzz FUZZ_TARGETS='records http' FUZZ_SECONDS=60
#
# Corpora last from run to run in $(BUILD)/fuzz/corpus/. An input that fails is written to
# $(BUILD)/fuzz/findings/; pass it to $(BUILD)/fuzz/fuzzers/TARGET to see the failure again.

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard tests/fuzz/targets/*.c)))
# Memory in all, ASan's own included; one allocation; and the seconds that one input may take.
FUZZ_LIMITS := -rss_limit_mb=1024 -malloc_limit_mb=256 -timeout=20 -max_len=4096

.PHONY: fuzz run-fuzzers
fuzz: ## Fuzz each of FUZZ_TARGETS for FUZZ_SECONDS, under ASan and UBSan
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) CFLAGS='-O1 -g' \
		SANITIZE='$(SANITIZERS) -fsanitize=fuzzer-no-link' run-fuzzers

run-fuzzers: $(FUZZ_TARGETS:%=$(BUILD)/fuzzers/%)
	@mkdir -p $(BUILD)/findings $(FUZZ_TARGETS:%=$(BUILD)/corpus/%)
	@for target in $(FUZZ_TARGETS); do \
	    corpus=$(BUILD)/corpus/$$target log=$(BUILD)/$$target.log; \
	    FUZZ_SEEDS=$$corpus ASAN_OPTIONS=quarantine_size_mb=64 $(BUILD)/fuzzers/$$target \
	        $(FUZZ_LIMITS) -max_total_time=$(FUZZ_SECONDS) \
	        -artifact_prefix=$(BUILD)/findings/$$target- $$corpus >$$log 2>&1 || \
	        { grep -v '^#[0-9]' $$log | tail -n 80; exit 1; }; \
	    echo "$$target: $$(grep DONE $$log | tr '\t' ' ')"; \
	done

$(BUILD)/libfuzz.a: $(call objects_of,$(wildcard tests/fuzz/*.c))
	$(call quiet,AR)rm -f $@ && $(AR) qcsT $@ $^

.SECONDARY: $(call objects_of,$(wildcard tests/fuzz/targets/*.c))
$(BUILD)/fuzzers/%: $(call objects_of,tests/fuzz/targets/%.c tests/fuzz/driver.c) \
		$(BUILD)/libfuzz.a $(SUPPORT) $(ARCHIVE)
	@mkdir -p $(@D)
	$(call quiet,LINK)$(LINK) -fsanitize=fuzzer -o $@ $^ $(TEST_LIBRARIES)
