# Embeds the console's files, as they are written.

CONSOLE_FILES := $(sort $(shell find web/console -type f))
$(ARCHIVE): $(call objects_of,$(BUILD)/generated/console_files.c)

$(BUILD)/generated/console_files.c: scripts/embed $(CONSOLE_FILES)
	@mkdir -p $(@D)
	$(call quiet,GEN)scripts/embed web/console $(CONSOLE_FILES) > $@
