# make bench                     every area, as one table; it is kept, with a chart, in $(BUILD)/bench/
# make bench ONLY=resolve        some of them
# make bench BENCH_ARGS=DIRECTORIES  also real packs, each with its assemblies in an expected.tsv
#
# An area is a program, AREA_bench.c or .cpp, linked with the other .c files here. Its optional
# AREA.mk adds to BENCH_PACKAGES, and sets AREA_bench_FLAGS and AREA_bench_LIBS.

BENCH_SOURCES := $(sort $(wildcard tests/bench/*_bench.c tests/bench/*_bench.cpp))
BENCH_FOUND := $(patsubst tests/bench/%_bench,%,$(basename $(BENCH_SOURCES)))
# The main job leads the table.
BENCH_AREAS := resolve catalog $(filter-out resolve catalog,$(BENCH_FOUND))
BENCH_PROGRAMS := $(patsubst %,$(BUILD)/bench/%_bench,$(or $(ONLY),$(BENCH_AREAS)))
BENCH_OBJECTS := $(call objects,$(filter-out $(BENCH_SOURCES),$(wildcard tests/bench/*.c)))
# The peers get the optimization that their users ship with.
PEER_FLAGS ?= -O3 -DNDEBUG
harness_FLAGS := -D_DEFAULT_SOURCE # for wait4

.PHONY: bench bench-programs

include $(filter-out %/bench.mk,$(wildcard tests/bench/*.mk))

# Building is a make of its own, so that it follows the packages and ends before any timing.
bench: deps
	+@$(submake) bench-programs
	@echo
	@bash -o pipefail -c '{ $(firstword $(BENCH_PROGRAMS)) --heading; \
		for program in $(BENCH_PROGRAMS); do $$program "$$@" || exit; done; } | \
		tee $(BUILD)/bench/table.md' bench $(BENCH_ARGS)
	@$(firstword $(BENCH_PROGRAMS)) --chart <$(BUILD)/bench/table.md >$(BUILD)/bench/chart.svg

bench-programs: $(BENCH_PROGRAMS) $(BUILD)/tenon
	@:

$(BUILD)/obj/tests/bench/%.o: tests/bench/%.cpp
	$(call step,CXX) $(CXX) $(CXX_FLAGS) $(TOOL_FLAGS) $(call get_file_setting,$<,FLAGS) \
		$(CFLAGS) $(PEER_FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/bench/%_bench: $(BUILD)/obj/tests/bench/%_bench.o $(BENCH_OBJECTS) $(COMPILER_OBJECTS)
	$(link) $(COMPILER_LIBS) -lstdc++
