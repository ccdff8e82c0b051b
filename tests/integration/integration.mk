# The header's case compiles a program of its own with the library.
test-cases: export TEST_CC = $(CC) $(CFLAGS) $(LDFLAGS)
test-cases: $(BUILD)/libtenon.a

# Cases that are slow or need more tools than `test` does.
INTEGRATION_CASES := $(wildcard tests/integration/install/*.case tests/integration/pipeline/*.case tests/integration/schema/*.case)
INTEGRATION_PACKAGES := $(CLANG) git ninja-build pkgconf python3-jsonschema python3-yaml zsh
PACKAGES += $(if $(filter test-integration,$(MAKECMDGOALS)),$(INTEGRATION_PACKAGES))

.PHONY: test-integration

# The cases run make themselves, which must not inherit this one's settings.
test-integration: $(BUILD)/tests/cases_test $(BUILD)/tenon dist
	$(call run,env -i PATH="$$PATH" TMPDIR="$${TMPDIR:-/tmp}" DIST=$(abspath $(DIST)) CLANG=$(CLANG) \
		$< $(or $(ARGS),$(INTEGRATION_CASES)))

# The samples are played in the simulation of `tenon play`.
$(BUILD)/tests/simulation_test $(BUILD)/tests/snapshot_test: $(call objects,$(SIMULATION_SOURCES))
