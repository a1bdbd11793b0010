# The comparison of klamm with Apache Kafka. Included by the top Makefile.

CONFORMANCE_DIR := tests/conformance
KAFKA_JARS := $(TOOLS)/kafka-4.4/.complete
OLD_KAFKA_JARS := $(TOOLS)/kafka-3.9/.complete

# How the Go harness finds the brokers. Results are never cached: the binary is not a Go input.
CONFORMANCE_ENV = KLAMM=$(abspath $(KLAMM)) TOOLS=$(abspath $(TOOLS))
CONFORMANCE_GO_TEST = $(CONFORMANCE_ENV) go -C $(CONFORMANCE_DIR) test -count=1

$(TOOLS)/kafka-%/.complete: $(CONFORMANCE_DIR)/kafka/kafka-%.xml
	$(install_jars)

##@ Testing with Kafka and real clients, after `scripts/install-packages conformance`
.PHONY: conformance conformance-full compare compare-full conformance-lint

# The make files of the other suites add theirs.
conformance: compare ## Run those of this group that CI runs
conformance-full: compare-full ## Run the slow forms of the suites, and the frameworks

compare: $(KLAMM) $(KAFKA_JARS) ## Send the same requests to Kafka and klamm, and compare the replies
	$(CONFORMANCE_GO_TEST) -timeout 10m ./compare

compare-full: $(KLAMM) $(KAFKA_JARS) $(OLD_KAFKA_JARS) ## Also restarts, three brokers and Kafka 3.9 (slow)
	$(CONFORMANCE_GO_TEST) -timeout 30m ./compare -args -full

conformance-lint:
	test -z "$$(gofmt -l $(CONFORMANCE_DIR) | tee /dev/stderr)"
	go -C $(CONFORMANCE_DIR) vet ./...
