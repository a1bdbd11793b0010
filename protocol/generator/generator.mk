# Turns protocol/messages/*.msg into C under $(BUILD)/generated.

# The generator runs during the build, so a cross build needs a compiler for this machine too.
HOST_CC ?= cc
HOST_CFLAGS ?= -O1

GENERATOR := $(BUILD)/host/generator
GENERATOR_OBJECTS := $(patsubst %.c,$(BUILD)/host/%.o,$(wildcard protocol/generator/*.c) \
	base/alloc.c base/arena.c base/buffer.c base/bytes.c base/error.c base/macros.c)

DESCRIPTIONS := $(sort $(wildcard protocol/messages/*.msg))
GENERATED := $(BUILD)/generated/protocol/messages
GENERATED_HEADERS := $(DESCRIPTIONS:%.msg=$(BUILD)/generated/%.h)
GENERATED_SOURCES := $(DESCRIPTIONS:%.msg=$(BUILD)/generated/%.c) $(GENERATED)/catalog.c

$(BUILD)/host/%.o: %.c
	@mkdir -p $(@D)
	$(call quiet,HOST)$(HOST_CC) -std=c11 -D_GNU_SOURCE -I. $(WARNINGS) $(WERROR) $(HOST_CFLAGS) \
		-MMD -MP -c -o $@ $<

$(GENERATOR): $(GENERATOR_OBJECTS)
	$(call quiet,LINK)$(HOST_CC) $(HOST_CFLAGS) -o $@ $^

# The generator rewrites only the files that change, so a stamp records when it last ran. The
# folder is a prerequisite because removing a description changes nothing else.
$(GENERATED)/stamp: $(GENERATOR) $(DESCRIPTIONS) protocol/messages
	@mkdir -p $(@D)
	$(call quiet,GEN)$(GENERATOR) $(@D) $(DESCRIPTIONS) && touch $@

$(GENERATED_HEADERS) $(GENERATED_SOURCES): $(GENERATED)/stamp ;

GENERATED_HEADERS += $(GENERATED)/all.h
$(GENERATED)/all.h: protocol/messages | $(GENERATED)/stamp
	$(call quiet,GEN)printf '#include "%s"\n' $(DESCRIPTIONS:.msg=.h) > $@

# The tests of the codec have messages of their own, and those of the notation call the parser.
SAMPLES := $(BUILD)/generated/tests/unit/protocol/samples
SAMPLE_USERS := $(basename $(wildcard tests/unit/protocol/*.c))

$(SAMPLES).stamp: $(GENERATOR) tests/unit/protocol/samples.msg
	@mkdir -p $(@D)
	$(call quiet,GEN)$(GENERATOR) $(@D) $(filter %.msg,$^) && touch $@

$(SAMPLES).h $(SAMPLES).c: $(SAMPLES).stamp ;
$(SAMPLE_USERS:%=$(BUILD)/obj/%.o) $(SAMPLE_USERS:%=$(BUILD)/lint/%.tidy): | $(SAMPLES).h

$(BUILD)/tests/protocol: LIBRARIES += $(ARCHIVE)
$(BUILD)/tests/protocol: $(call objects_of,$(SAMPLES).c protocol/generator/description.c \
	protocol/generator/scanner.c)

-include $(GENERATOR_OBJECTS:.o=.d)
