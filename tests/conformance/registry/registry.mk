# The schema registry and the REST proxy, against real serializers, Apache Avro, protoc and curl.
# Included by the top Makefile. RUN=PATTERN picks tests.

REGISTRY_DIR := tests/conformance/registry
REGISTRY_PYTHON := $(TOOLS)/registry-python/.complete
REGISTRY_NODE := $(TOOLS)/registry-node/.complete
AVRO_JARS := $(TOOLS)/avro/.complete

$(REGISTRY_PYTHON): $(REGISTRY_DIR)/python/requirements.txt
	$(install_python_packages)

$(REGISTRY_NODE): $(REGISTRY_DIR)/node/package-lock.json
	$(install_node_packages)

$(AVRO_JARS): $(REGISTRY_DIR)/avro.xml
	$(install_jars)

.PHONY: registry registry-full

registry: $(KLAMM) $(REGISTRY_PYTHON) $(REGISTRY_NODE) $(AVRO_JARS) ## Test the schema registry and the REST proxy with real clients
	$(CONFORMANCE_GO_TEST) ./registry $(if $(V),-v) $(if $(RUN),-run '$(RUN)')

registry-full: $(KLAMM) $(AVRO_JARS) ## Compare 50,000 pairs of schemas with Apache Avro (slow)
	$(CONFORMANCE_GO_TEST) ./registry $(if $(V),-v) -run Avro -args -pairs 50000

conformance: registry
conformance-full: registry-full
