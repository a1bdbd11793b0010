# The benchmarks and the runs under load. Both need the machine to themselves.

BENCH := $(BUILD)/bench
KFAKE := $(TOOLS)/kfake

$(BENCH): $(call objects_of,$(call sources_in,bench)) $(ARCHIVE)
	$(call quiet,LINK)$(LINK) -o $@ $^ $(LIBRARIES) $(shell $(PKG_CONFIG) --libs rdkafka)

$(KFAKE): $(wildcard bench/kfake/*)
	go -C bench/kfake build -o $(abspath $@) .

# The data goes beside the build, as /tmp may be memory.
run_bench = dir=$$(mktemp -d $(abspath $(BUILD))/bench-XXXXXX) && trap 'rm -rf $$dir' EXIT INT && \
	BENCH_DIR=$$dir KLAMM=$(abspath $(KLAMM)) TOOLS=$(abspath $(TOOLS)) KFAKE=$(abspath $(KFAKE)) $(BENCH)

.PHONY: bench load
bench: $(BENCH) $(KLAMM) $(KFAKE) $(KAFKA_JARS) ## Measure against Kafka; ARGS='--rounds 3 produce' picks rows
	@$(run_bench) --chart $(BUILD)/benchmarks.svg $(ARGS)

load: $(BENCH) $(KLAMM) ## Show how costs grow with load; ARGS=groups picks a run
	@$(run_bench) load $(ARGS)
