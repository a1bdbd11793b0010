# The reference pages. In each, what follows the marker line is written from the code's tables.

MANUAL := $(BUILD)/manual
REFERENCE_PAGES := compatibility configuration commands

$(MANUAL): $(call objects_of,$(call sources_in,packaging/manual)) $(ARCHIVE)
	$(call quiet,LINK)$(LINK) -o $@ $^ $(LIBRARIES)

$(BUILD)/docs/%.md: docs/%.md $(MANUAL)
	@mkdir -p $(@D)
	$(call quiet,GEN){ sed '/^<!-- `make docs` writes/q' $< && $(MANUAL) $*; } >$@

$(BUILD)/docs/compatibility.md: tests/conformance/compare/differences.txt

.PHONY: docs test-docs
docs: $(REFERENCE_PAGES:%=$(BUILD)/docs/%.md) ## Rewrite the reference pages after a change of keys or commands
	@for page in $(^F); do cmp -s $(<D)/$$page docs/$$page || cp $(<D)/$$page docs/$$page; done

test: test-docs
test-docs: $(REFERENCE_PAGES:%=$(BUILD)/docs/%.md)
	@for page in $(^F); do diff -u docs/$$page $(<D)/$$page || \
	    { echo "docs/$$page is out of date: run make docs" >&2; exit 1; }; done
