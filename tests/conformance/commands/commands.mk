# The daily commands against Apache Kafka. Included by the top Makefile.

.PHONY: commands
commands: $(KLAMM) $(KAFKA_JARS) $(BUILD)/tests/cli ## Test the daily commands against Apache Kafka
	CLI_TESTS=$(abspath $(BUILD)/tests/cli) $(CONFORMANCE_GO_TEST) ./commands $(if $(RUN),-run '$(RUN)')

conformance conformance-full: commands
