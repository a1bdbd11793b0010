# The comparison of klamm with Apache Kafka. Included by the top Makefile.

CONFORMANCE_DIR := tests/conformance
KAFKA_JARS := $(TOOLS)/kafka-4.4/.complete
OLD_KAFKA_JARS := $(TOOLS)/kafka-3.9/.complete

# How the Go harness finds the brokers. Results are never cached: the binary is not a Go input.
CONFORMANCE_ENV = KLAMM=$(abspath $(KLAMM)) TOOLS=$(abspath $(TOOLS))
CONFORMANCE_GO_TEST = $(CONFORMANCE_ENV) go -C $(CONFORMANCE_DIR) test -count=1

# Fetches the jars that kafka/kafka-X.xml lists into $(TOOLS)/kafka-X/. The folder keeps a copy of
# the list, so that a fresh checkout with the same list fetches nothing.
$(TOOLS)/kafka-%/.complete: $(CONFORMANCE_DIR)/kafka/kafka-%.xml
	cmp -s $< $@ || { rm -rf $(@D) && mvn --batch-mode --quiet --file $< \
	    dependency:copy-dependencies -DoutputDirectory=$(abspath $(@D)); }
	cp $< $@

.PHONY: conformance conformance-full compare compare-full conformance-lint

compare: $(KLAMM) $(KAFKA_JARS)
	$(CONFORMANCE_GO_TEST) -timeout 10m ./compare

compare-full: $(KLAMM) $(KAFKA_JARS) $(OLD_KAFKA_JARS)
	$(CONFORMANCE_GO_TEST) -timeout 30m ./compare -args -full

conformance-lint:
	test -z "$$(gofmt -l $(CONFORMANCE_DIR) | tee /dev/stderr)"
	go -C $(CONFORMANCE_DIR) vet ./...

conformance: compare
conformance-full: compare-full
