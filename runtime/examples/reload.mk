reload_ARGS = $(SAMPLES) 2 damage rifle+coil_barrel

# tests/cases/pipeline/reload.case plays it.
test-cases: $(BUILD)/examples/reload
