# make deps fuzz   runs each fuzz target for FUZZ_SECONDS; ONLY="yaml hull" picks some
#
# An input that fails is left in $(BUILD)/fuzz/found/. Once its fault is fixed, move it to
# tests/fuzz/kept/TARGET/, where `make test` replays it.
FUZZ_SECONDS ?= 600
FUZZ_TARGETS := yaml json keyvalues qc expression script model scene snapshot assembly database hull
FUZZ_OBJECTS := $(call objects,$(filter-out %/fuzzer.c %_test.c,$(wildcard tests/fuzz/*.c)))
FUZZ := $(BUILD)/fuzz
PACKAGES += $(if $(filter fuzz,$(MAKECMDGOALS)),$(CLANG) libclang-rt-$(LLVM)-dev llvm-$(LLVM))

.PHONY: fuzz fuzz-program

$(BUILD)/tests/fuzz_test: $(FUZZ_OBJECTS)

$(BUILD)/fuzzer: $(call objects,tests/fuzz/fuzzer.c) $(FUZZ_OBJECTS) $(SUPPORT_OBJECTS) $(COMPILER_OBJECTS)
	$(link) -fsanitize=fuzzer $(TEST_LIBS) $(COMPILER_LIBS)

fuzz-program: $(BUILD)/tenon
	+@$(submake) BUILD=$(FUZZ) CC=$(CLANG) CFLAGS='-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link' $(FUZZ)/fuzzer
	@tests/fuzz/seed.sh $(FUZZ)/corpus $<
	@mkdir -p $(FUZZ)/found
	@{ cat tests/fuzz/words.dict; sed -n 's/^        \("[a-z_]*"\): {$$/\1/p' schemas/tenon.schema.json; } >$(FUZZ)/words.dict

fuzz: $(addprefix fuzz/,$(or $(ONLY),$(FUZZ_TARGETS)))

fuzz/%: fuzz-program
	TENON_FUZZ=$* CMOCKA_TEST_ABORT=1 $(FUZZ)/fuzzer $(FUZZ)/corpus/$* -dict=$(FUZZ)/words.dict \
		-max_total_time=$(FUZZ_SECONDS) -max_len=16384 -len_control=100 -timeout=10 -verbosity=0 \
		-print_final_stats=1 -artifact_prefix=$(FUZZ)/found/$*-
