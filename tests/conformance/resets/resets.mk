# What real clients see when the broker is reset or restored. Included by the top Makefile.

.PHONY: resets

resets: $(KLAMM) $(KAFKA_JARS) ## Take the Java client and franz-go through resets and restores
	$(call client_tests,./resets)

conformance: resets
conformance-full: resets
