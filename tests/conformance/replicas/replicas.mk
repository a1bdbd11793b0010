# Real clients against simulated brokers. Included by the top Makefile, after clients.mk.

.PHONY: replicas compare-brokers

replicas: $(KLAMM) $(KAFKA_JARS) $(PYTHON_CLIENTS) ## Take clients through restarts and failures of simulated brokers
	$(call client_tests,./replicas)

compare-brokers: $(KLAMM) $(KAFKA_JARS) ## Compare simulated brokers with three real ones (slow)
	$(CONFORMANCE_GO_TEST) -timeout 30m -run '^TestBrokers' ./compare -args -full

conformance: replicas
conformance-full: replicas
