# The linters and type checkers. `scripts/install-packages lint` installs what they need.

CLANG_FORMAT ?= clang-format
CLANG_TIDY ?= clang-tidy
PYTHON_LINTERS := $(TOOLS)/python-linters
NODE_LINTERS := $(TOOLS)/node-linters

# The project's files that match some patterns, whether or not they are committed yet.
project_files = $(wildcard $(shell git ls-files --cached --others --exclude-standard $(1)))
C_FILES = $(call project_files,'*.c' '*.h')
SHELL_FILES = $(shell grep -lE '^\#!/.*[/ ](ba)?sh$$' $(call project_files,.ci scripts packaging '*.sh'))
PYTHON_SOURCES = $(call project_files,'*.py' ':!tests')
JAVASCRIPT_SOURCES = $(call project_files,'*.js' '*.mjs' ':!tests')

LINTERS := lint-format lint-includes lint-links lint-shell lint-python lint-javascript lint-c
.PHONY: lint format $(LINTERS)

lint: $(LINTERS) conformance-lint ## Run every linter and type checker

PRETTIER = $(NODE_LINTERS)/node_modules/.bin/prettier --log-level warn --print-width 100
WEB_FILES = $(call project_files,'web/*.js' 'web/*.css' 'web/*.html' '*.cjs' '*.mjs')

format: $(PYTHON_LINTERS)/.complete $(NODE_LINTERS)/.complete ## Format all source files
	@$(PRETTIER) --write $(WEB_FILES)
	@$(CLANG_FORMAT) -i $(C_FILES)
	gofmt -w $(CONFORMANCE_DIR)
	$(PYTHON_LINTERS)/bin/ruff format --no-cache --quiet

lint-format:
	$(call quiet,LINT)$(CLANG_FORMAT) --dry-run --Werror $(C_FILES)

lint-includes:
	$(call quiet,LINT)scripts/check-includes-test && scripts/check-includes $(C_FILES)

lint-links:
	$(call quiet,LINT)scripts/check-links $(call project_files,'*.md')

lint-shell:
	$(call quiet,LINT)shellcheck -x $(SHELL_FILES)

lint-python: $(PYTHON_LINTERS)/.complete
	$(PYTHON_LINTERS)/bin/ruff check --no-cache --quiet
	$(PYTHON_LINTERS)/bin/ruff format --no-cache --quiet --diff
	$(if $(PYTHON_SOURCES),$(PYTHON_LINTERS)/bin/mypy --strict --cache-dir $(BUILD)/lint/mypy \
		$(PYTHON_SOURCES))

lint-javascript: $(NODE_LINTERS)/.complete
	NODE_PATH=$(abspath $(NODE_LINTERS))/node_modules $(NODE_LINTERS)/node_modules/.bin/eslint \
		--max-warnings 0
	@$(PRETTIER) --check $(WEB_FILES)
	$(if $(JAVASCRIPT_SOURCES),$(NODE_LINTERS)/node_modules/.bin/tsc --allowJs --checkJs --noEmit \
		--strict --target es2022 --module es2022 $(JAVASCRIPT_SOURCES))

# A stamp for each file, so that only what has changed is checked again. `make lint-c ONLY=storage/`
# checks the files whose paths start so.
lint-c: $(patsubst %.c,$(BUILD)/lint/%.tidy, \
	$(filter $(ONLY)%,$(call sources_in,$(LAYERS) packaging bench tests)))

TIDY_FLAGS = -std=c11 $(INCLUDES) $(CPPFLAGS)

# How many states the analyzer tries in each function. Its own 225000 takes five times as long.
ANALYZER_STATES ?= 10000
ANALYZER_FLAGS = -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_STATES)

# Saves a tenth of the time, which would go to page faults.
$(BUILD)/lint/%.tidy: export GLIBC_TUNABLES = glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864
$(BUILD)/lint/%.tidy: %.c .clang-tidy tests/.clang-tidy | $(GENERATED_HEADERS)
	@mkdir -p $(@D) && $(CC) $(TIDY_FLAGS) -MM -MP -MT $@ -MF $@.d $<
	$(call quiet,TIDY)$(CLANG_TIDY) --quiet $< -- $(TIDY_FLAGS) $(ANALYZER_FLAGS) \
		>$@ 2>&1 || { cat $@; exit 1; }

$(PYTHON_LINTERS)/.complete: scripts/linters/requirements.txt
	$(install_python_packages)

$(NODE_LINTERS)/.complete: scripts/linters/package-lock.json
	$(install_node_packages)

-include $(shell find $(BUILD)/lint -name '*.tidy.d' 2>/dev/null)
