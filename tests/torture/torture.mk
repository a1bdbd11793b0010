# Kills the broker under real clients. `make test` runs a short round of the same test.
#
#     make torture KILLS=200 SEED=7

KILLS ?= 1000
SEED ?= $(shell date +%s)

test-torture: $(KLAMM)

##@ Long runs
.PHONY: torture
torture: $(BUILD)/tests/torture $(KLAMM) ## Kill the broker KILLS times, and check that nothing is lost
	TORTURE_KILLS=$(KILLS) TORTURE_SEED=$(SEED) KLAMM=$(abspath $(KLAMM)) $<
