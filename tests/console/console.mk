# The console in real Chromium, checked through a Kafka client. RUN=PATTERN picks tests or pages.

BROWSER_KIT := $(TOOLS)/node-browser

$(BROWSER_KIT)/.complete: tests/console/package-lock.json
	$(install_node_packages)

with_browser = KLAMM=$(abspath $(KLAMM)) NODE_PATH=$(abspath $(BROWSER_KIT))/node_modules node

.PHONY: console screenshots
console: $(KLAMM) $(BROWSER_KIT)/.complete ## Test the web console in Chromium
	$(with_browser) --test --test-reporter=spec --test-concurrency=2 \
		$(if $(RUN),--test-name-pattern='$(RUN)') tests/console/*.test.cjs

screenshots: $(KLAMM) $(BROWSER_KIT)/.complete ## Picture every page of the console in build/screenshots
	$(with_browser) tests/console/screenshots.cjs $(BUILD)/screenshots '$(RUN)'

conformance: console
