# make               the program and the libraries, in $(BUILD)
# make deps GOAL...  first installs the packages that those goals need
# make demo          compiles the samples and shows a merged weapon
# make test          every suite and example; test-NAME runs one suite, with ARGS
# make sanitize      the same under AddressSanitizer and UBSan, with assertions
# make install       with PREFIX and DESTDIR; make uninstall takes it away again
# make dist          the source archive, and the runtime as one .c and one .h
# make deps test-integration   installs, and builds with CMake, Ninja and pkg-config
# make deps test-platforms test-windows   the same bits everywhere, and the C# binding
# make deps test-engines       hands the shapes to Bullet
# make deps test-races test-locale test-large   ThreadSanitizer, a decimal comma, the largest limits
# make fuzz, make coverage, make size, make lint, make format, make bench, make clean
# ASSIMP=0 builds without glTF and FBX, and SQLITE=0 without the cache and SQL. The build directory
# remembers both, until they are given again or it is cleaned.
# WERROR=1 makes warnings errors, and V=1 shows the commands.

VERSION := $(shell sed -n 's/.*TENON_VERSION "\(.*\)"/\1/p' runtime/include/tenon/base.h)
BUILD ?= build
CFLAGS ?= -O2 -g
# The version of the clang tools that lint, fuzz and give a second opinion.
LLVM := 22
export CLANG := clang-$(LLVM)
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla -Wundef -Wformat=2 -Wno-format-nonliteral -Wcast-qual \
	$(if $(filter 1,$(WERROR)),-Werror)
BASE_FLAGS := -ffp-contract=off -fno-math-errno -fPIC -fvisibility=hidden \
	-ffunction-sections -fdata-sections $(WARNINGS)
# Games build the runtime and its examples with their own compilers, MSVC and consoles' among them.
C11_SOURCES := runtime/%.c
CXX_FLAGS := -std=c++23 $(filter-out %-prototypes,$(WARNINGS))
TOOL_FLAGS := -I. -Iruntime/include -Icompiler/include -D_XOPEN_SOURCE=700 -pthread
TEST_FLAGS := -DBUILD_DIRECTORY='"$(abspath $(BUILD))"'
SANITIZERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -DTENON_DEBUG

# Remembering these is what keeps a later `make install` from putting back what was left out.
SETTINGS_FILE := $(BUILD)/obj/settings
LAST_SETTINGS := $(shell cat $(SETTINGS_FILE) 2>/dev/null)
setting = $(or $($(1)),$(patsubst $(1)=%,%,$(filter $(1)=%,$(LAST_SETTINGS))),1)
export ASSIMP := $(call setting,ASSIMP)
export SQLITE := $(call setting,SQLITE)
SETTINGS := ASSIMP=$(ASSIMP) SQLITE=$(SQLITE)

# The .mk files included below add to these. They may also set, for a suite, an example or any
# other file NAME.c: NAME_FLAGS (to compile and lint it), NAME_LIBS and NAME_ARGS.
PACKAGES := libc6-dev libyaml-dev libyajl-dev libxxhash-dev libutf8proc-dev libcmocka-dev libjansson-dev
BENCH_PACKAGES :=
LINT_PACKAGES = clang-format-$(LLVM) clang-tidy-$(LLVM) shellcheck mandoc $(BENCH_PACKAGES)
COMPILER_LIBS := -lyaml -lyajl -lutf8proc -lm -pthread
TEST_LIBS := -lcmocka -ljansson
LINT_NEEDS := # generated files that linted sources include
# The analyzer's own budget for each function is three times this, and too slow for CI.
LINT_FLAGS := -Xclang -analyzer-config -Xclang max-nodes=75000

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
RUNTIME_SOURCES := $(filter-out runtime/examples/%,$(wildcard runtime/*/*.c))
RUNTIME_OBJECTS := $(call objects,$(RUNTIME_SOURCES))
sources_in = $(sort $(shell find $(1) -name '*.c'))
# The compiler's library also holds the analyses and the reader of scenes.
COMPILER_SOURCES := $(call sources_in,compiler tools/analysis tools/simulation/scene)
COMPILER_OBJECTS := $(call objects,$(COMPILER_SOURCES)) $(RUNTIME_OBJECTS)
CLI_OBJECTS := $(call objects,$(filter-out $(COMPILER_SOURCES),$(call sources_in,tools)))
SIMULATION_SOURCES := $(wildcard tools/simulation/*.c)
SUPPORT_OBJECTS := $(call objects,$(wildcard tests/support/*.c))
TEST_SOURCES := $(sort $(shell find tests -name '*_test.c' -o -name '*_test.cpp'))
SUITES := $(filter-out locale,$(patsubst %_test.c,%,$(filter %.c,$(notdir $(TEST_SOURCES)))))
EXAMPLES := $(patsubst runtime/examples/%.c,%,$(wildcard runtime/examples/*.c))
C_FILES := $(sort $(shell find runtime compiler tools tests -name '*.[ch]' -o -name '*.[ch]pp'))
SAMPLES := $(BUILD)/samples.tenon

# Whatever needs a package has `| $(AFTER_DEPS)`, so that `make -j deps test` installs first.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))
# Starts a recipe: makes the target's directory, and prints a short line in place of the command.
step = $(if $(V),,@printf '  %-5s %s\n' $(1) $(@:$(BUILD)/obj/%.o=%) && )mkdir -p $(@D) &&
# $(call get_file_setting,FILE,FLAGS) is that file's NAME_FLAGS, and likewise for LIBS.
get_file_setting = $($(basename $(notdir $(1)))_$(2))
flags = $(if $(filter $(C11_SOURCES),$(1)),-std=c11,-std=c23) $(BASE_FLAGS) \
	$(if $(filter $(RUNTIME_SOURCES),$(1)),,$(TOOL_FLAGS)) \
	$(if $(filter tests/%,$(1)),$(TEST_FLAGS)) $(call get_file_setting,$(1),FLAGS) $(CPPFLAGS)
link = $(call step,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(call get_file_setting,$@,LIBS) -o $@
# A make within this one, on every core unless -j was given.
submake = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell getconf _NPROCESSORS_ONLN))

.PHONY: all check-compiler deps demo test sanitize lint lint-style format clean FORCE
.DELETE_ON_ERROR:
.SECONDARY:
.SUFFIXES:

all: $(BUILD)/tenon

# The checks of platforms have absolute paths as targets, and make would split those at a space.
ifneq ($(words $(abspath $(BUILD))),1)
UNUSABLE := tests/platforms/platforms.mk
test-platforms test-windows test-binding update-golden update-binding:
	$(error $@ needs a BUILD directory with no space in its whole path)
endif

include $(filter-out $(UNUSABLE), \
	$(wildcard compiler/*/*.mk tools/*/*.mk runtime/examples/*.mk tests/*.mk) \
	$(filter-out tests/bench/%,$(wildcard tests/*/*.mk)) tests/bench/bench.mk)
include packaging/libraries.mk packaging/install.mk packaging/dist.mk

# ---- Building ----

$(SETTINGS_FILE): $(if $(filter-out $(LAST_SETTINGS),$(SETTINGS)),FORCE)
	@mkdir -p $(@D) && echo $(SETTINGS) >$@

$(BUILD)/obj/%.o: %.c $(SETTINGS_FILE) | $(AFTER_DEPS)
	$(call step,CC) $(CC) $(call flags,$<) $(CFLAGS) -MMD -MP -c $< -o $@

# An older compiler would stop at some line of C23, and not say why.
$(filter-out $(RUNTIME_OBJECTS),$(COMPILER_OBJECTS)) $(CLI_OBJECTS): | check-compiler
check-compiler: | $(AFTER_DEPS)
	@printf '#if __GNUC__ < 16 && __clang_major__ < $(LLVM)\n#error\n#endif\n' | $(CC) -E - >/dev/null 2>&1 || \
		{ echo 'Tenon needs GCC 16 or Clang $(LLVM), which $(CC) is not. Name another with CC=.' >&2; exit 1; }

$(BUILD)/tenon: $(CLI_OBJECTS) $(COMPILER_OBJECTS)
	$(link) $(COMPILER_LIBS)

$(SAMPLES): $(BUILD)/tenon $(shell find data 2>/dev/null)
	$(call step,TENON) $< build data -o $@ --werror

demo: $(SAMPLES)
	@echo
	$(BUILD)/tenon show $(SAMPLES) rifle+coil_barrel+scope

clean:
	rm -rf $(BUILD)

NEEDED = $(sort $(PACKAGES) $(if $(filter bench%,$(MAKECMDGOALS)),$(BENCH_PACKAGES)) \
	$(if $(filter lint format,$(MAKECMDGOALS)),$(LINT_PACKAGES)))
APT = $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get -qq

deps:
	@if ! command -v apt-get >/dev/null; then \
		echo "There is no apt here. Tenon needs what Debian calls: $(NEEDED)"; exit 0; \
	fi; \
	missing=; \
	for package in $(NEEDED); do \
		dpkg-query -W -f '$${Status}' $$package 2>/dev/null | grep -q 'ok installed' || \
			missing="$$missing $$package"; \
	done; \
	if [ -n "$$missing" ]; then \
		echo "Installing$$missing"; \
		$(APT) update; $(APT) install --no-install-recommends $$missing; \
	fi

# ---- Testing ----

# Each suite is named after its file, in whichever directory of tests/ that is.
test_program = $(BUILD)/tests/$(notdir $(1))
$(foreach stem,$(basename $(TEST_SOURCES)),$(eval $(call test_program,$(stem)): $(BUILD)/obj/$(stem).o))
$(BUILD)/tests/%_test: $(SUPPORT_OBJECTS) $(COMPILER_OBJECTS)
	$(link) $(TEST_LIBS) $(COMPILER_LIBS)

$(BUILD)/examples/%: $(BUILD)/obj/runtime/examples/%.o $(BUILD)/libtenon.a
	$(link) -lm

# Runs a program. If it passes, only cmocka's count is shown; if not, all but the passing tests.
run = @if $(1) >$(<D)/$@.log 2>&1; then \
		printf '  PASS  %s %s\n' $@ "$$(sed -n 's/^\[  PASSED  \] \([0-9]*\).*/(\1)/p' $(<D)/$@.log | xargs)"; \
	else grep -Ev '^\[ +(RUN|OK) +\]' $(<D)/$@.log; echo '  FAIL  $@'; exit 1; fi

test: $(SUITES:%=test-%) $(EXAMPLES:%=example-%)

test-%: $(BUILD)/tests/%_test $(BUILD)/tenon FORCE
	$(call run,$< $(or $(ARGS),$($*_test_ARGS)))

example-%: $(BUILD)/examples/% $(SAMPLES) FORCE
	$(call run,$< $(or $($*_ARGS),$(SAMPLES)))

sanitize: | $(AFTER_DEPS)
	+@$(submake) BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g1 $(SANITIZERS)' test

# ---- Style ----

lint: | $(AFTER_DEPS)
	+@$(submake) -k -O lint-style $(patsubst %,tidy/%,$(filter %.c %.cpp,$(C_FILES)))

lint-style:
	@clang-format-$(LLVM) --dry-run --Werror $(C_FILES)
	@shellcheck .ci/run $(shell find .ci packaging tools tests -name '*.sh' -o -name '*.bash')
	@tests/integration/layers.sh
	@mandoc -T lint -W warning man/*.[0-9]

tidy/%: % $(LINT_NEEDS) FORCE
	@echo '  TIDY  $<'
	@clang-tidy-$(LLVM) --quiet $< -- -fno-caret-diagnostics $(LINT_FLAGS) \
		$(if $(filter %.cpp,$<),-std=c++23 $(TOOL_FLAGS) $(call get_file_setting,$<,FLAGS),$(call flags,$<))

format: | $(AFTER_DEPS)
	@clang-format-$(LLVM) -i $(C_FILES)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
