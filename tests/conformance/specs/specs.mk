# Compares protocol/messages/ with the JSON specifications inside Kafka's jars.

SPECS := $(BUILD)/specs

$(SPECS)/.complete: $(KAFKA_JARS) $(OLD_KAFKA_JARS)
	@rm -rf $(@D) && mkdir -p $(@D)
	unzip -qj $(dir $(OLD_KAFKA_JARS))kafka-clients-*.jar 'common/message/*.json' -d $(@D)/old
	for jar in clients group-coordinator transaction-coordinator; do \
	    unzip -qj $(dir $(KAFKA_JARS))kafka-$$jar-[0-9]*.jar 'common/message/*.json' \
	        -d $(@D)/current || exit; \
	done
	@touch $@

$(BUILD)/tests/specs: $(call objects_of,$(call sources_in,tests/conformance/specs)) $(ARCHIVE)
	@mkdir -p $(@D)
	$(call quiet,LINK)$(LINK) -o $@ $^ $(TEST_LIBRARIES) $(shell $(PKG_CONFIG) --libs jansson)

.PHONY: conformance-specs
conformance-specs: $(BUILD)/tests/specs $(SPECS)/.complete ## Compare protocol/messages with Kafka's specifications
	SPECS=$(SPECS) $<

conformance conformance-full: conformance-specs
