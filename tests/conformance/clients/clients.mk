# Real clients, Kafka's tools and the frameworks, against klamm. Included by the top Makefile.
#
# RUN=PATTERN picks tests. BROKER=kafka runs them against Apache Kafka, to check the tests.

PYTHON_CLIENTS := $(TOOLS)/python-clients/.complete
NODE_CLIENTS := $(TOOLS)/node-clients/.complete
CONNECT_JARS := $(TOOLS)/kafka-connect/.complete
CLIENT_BROKERS = $(KAFKA_JARS) $(if $(filter kafka,$(BROKER)),$(OLD_KAFKA_JARS),$(KLAMM))

# The tests spend much of their time waiting, so more of them run at once than there are cores.
client_tests = $(CONFORMANCE_GO_TEST) $(1) -timeout 20m -parallel 3 $(if $(V),-v) \
	$(if $(RUN),-run '$(RUN)') $(if $(BROKER),-args -broker $(BROKER))

$(PYTHON_CLIENTS): $(CONFORMANCE_DIR)/clients/python/requirements.txt
	$(install_python_packages)

$(NODE_CLIENTS): $(CONFORMANCE_DIR)/clients/node/package-lock.json
	$(install_node_packages)

.PHONY: clients clients-full logins frameworks suites suites-test

clients: $(CLIENT_BROKERS) $(PYTHON_CLIENTS) $(NODE_CLIENTS) ## Test each client and Kafka's tools
	$(call client_tests,./clients -skip '^TestSlow')

clients-full: $(CLIENT_BROKERS) $(PYTHON_CLIENTS) $(NODE_CLIENTS) ## The same with the slow tests
	$(call client_tests,./clients)

logins: $(KLAMM) $(KAFKA_JARS) $(NODE_CLIENTS) ## Connect each client by TLS and by each SASL mechanism
	$(CONFORMANCE_GO_TEST) ./security -timeout 10m $(if $(RUN),-run '$(RUN)')

frameworks: $(CLIENT_BROKERS) $(CONNECT_JARS) ## Test Kafka Streams, Connect and MirrorMaker 2
	$(call client_tests,./frameworks)

# SUITE=franz-go or kafka-go picks one. BROKER=kafka or klamm runs against that one alone.
suites: $(KAFKA_JARS) $(KLAMM) ## Run the tests of franz-go and kafka-go against Kafka and klamm
	$(CONFORMANCE_ENV) go -C $(CONFORMANCE_DIR) run ./suites \
		-suite '$(SUITE)' -broker '$(BROKER)' -run '$(RUN)'

suites-test:
	$(CONFORMANCE_GO_TEST) ./suites

conformance: clients logins suites-test
conformance-full: clients-full logins frameworks
