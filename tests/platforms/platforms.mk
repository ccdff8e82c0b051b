# make deps test-platforms   the same bits from each compiler, on ARM and as WebAssembly; the rules
#                            that keep it so; the stack that the runtime needs; and the C# binding
# make deps test-windows     the same bits from MinGW under Wine, and the runtime as a DLL
# make update-golden         accepts new results, after a change to the samples or to the rules
# make update-binding        rewrites the raw half of Tenon.cs, after a change to the headers
# tests/platforms/README.md says more. `test` leaves all of this out, for the toolchains it needs.

if_goal = $(if $(filter $(1),$(MAKECMDGOALS)),$(2))
PACKAGES += $(call if_goal,test-platforms,$(CLANG) lld-$(LLVM) libclang-rt-$(LLVM)-dev-wasm32 \
	wasi-libc gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user)
PACKAGES += $(call if_goal,test-platforms test-binding,mono-mcs mono-runtime)
PACKAGES += $(call if_goal,test-windows,$(CLANG) gcc-mingw-w64-x86-64-win32 wine wine64)

PLATFORMS_BUILD := $(abspath $(BUILD))/platforms
STACK_KIB := 128 # as docs/linking.md states

# ---- The platforms. One that does not say -std=c11 shows that the runtime needs no flags. ----
# The tests around the runtime are C23. Where NAME_CC is too old for that, NAME_TEST_CC builds them.

PLATFORMS := gcc-O0 gcc-native clang-O0 clang-O2-plain clang-native arm64 wasm32
gcc-O0_CC := gcc -O0 -std=c11 -fno-builtin -DTENON_NO_SIMD
gcc-native_CC := gcc -O2 -march=native
clang-O0_CC := $(CLANG) -O0 -std=c11
# Without __GNUC__ it takes the portable paths that MSVC does.
clang-O2-plain_CC := $(CLANG) -O2 -std=c11 -DTENON_NO_SIMD -fgnuc-version=0 -Wno-literal-range
clang-native_CC := $(CLANG) -O2 -march=native
arm64_CC := aarch64-linux-gnu-gcc -O2 -static
arm64_TEST_CC := $(CLANG) -O2 --target=aarch64-linux-gnu
arm64_RUN := qemu-aarch64
# Debian keeps wasi-libc under the target's former name.
wasm32_CC := $(CLANG) -O2 -std=c11 --target=wasm32-wasip1 -isystem /usr/include/wasm32-wasi
wasm32_LINK := -B/usr/lib/wasm32-wasi -L/usr/lib/wasm32-wasi \
	-Wl,--stack-first,-z,stack-size=$$(($(STACK_KIB) * 1024))
wasm32_RUN := node --disable-warning=ExperimentalWarning -e " \
	const args = process.argv.slice(1), { WASI } = require('node:wasi'); \
	const wasi = new WASI({ version: 'preview1', args, preopens: { '.': '.' }, returnOnExit: false }); \
	WebAssembly.instantiate(fs.readFileSync(args[0]), wasi.getImportObject()) \
		.then(program => wasi.start(program.instance))"
# MinGW's own isnan and isfinite set off that warning.
windows_CC := x86_64-w64-mingw32-gcc -O2 -std=c11 -DTENON_BUILD_DLL -Wno-float-conversion
windows_TEST_CC := $(CLANG) -O2 --target=x86_64-w64-mingw32 -DTENON_BUILD_DLL
# Wine's server outlives the program by a few seconds, and would write to a directory that has gone.
windows_RUN := LC_ALL=C.UTF-8 WINEPREFIX=$(PLATFORMS_BUILD)/wine WINEDEBUG=-all \
	sh -c 'wine "$$@"; status=$$?; wineserver -k; wineserver -w; exit $$status' wine

WORK_SOURCES := $(SIMULATION_SOURCES) tools/report/report.c \
	compiler/base/string_builder.c compiler/base/json_writer.c \
	$(patsubst %,tests/platforms/%.c,digest draw numbers scenes searches shapes stats work)
SCENE_SOURCE := $(PLATFORMS_BUILD)/sample_scenes.c
# Compiled once, here, and opened by every platform.
WORK_DATABASES := samples.tenon fixture.tenon deep.tenon
platform_objects = $(patsubst %.c,$(PLATFORMS_BUILD)/obj/$(1)/%.o,$(2))
work_objects = $(call platform_objects,$(1),$(WORK_SOURCES) $(SCENE_SOURCE) $(RUNTIME_SOURCES))

# $(call platform_cc,PLATFORM,SOURCE)
platform_cc = $(if $(filter $(RUNTIME_SOURCES),$(2)),$($(1)_CC), \
	$(or $($(1)_TEST_CC),$($(1)_CC)) -std=c23 $(filter-out -pthread,$(TOOL_FLAGS)))

define platform_rules
$(PLATFORMS_BUILD)/obj/$(1)/%.o: %.c $(PLATFORMS_BUILD)/include/xxhash.h
	@mkdir -p $$(@D) && $$(call platform_cc,$(1),$$<) $(WARNINGS) -Wno-unused-command-line-argument \
		-isystem $(PLATFORMS_BUILD)/include -MMD -MP -c $$< -o $$@
$(PLATFORMS_BUILD)/golden-$(1).exe: $(call work_objects,$(1)) $(call platform_objects,$(1),tests/platforms/golden.c)
	$$(call step,LINK) $$($(1)_CC) $$($(1)_LINK) $$^ -lm -o $$@
$(PLATFORMS_BUILD)/stack-$(1): $(call work_objects,$(1)) $(call platform_objects,$(1),tests/platforms/stack.c)
	$$(call step,LINK) $$($(1)_CC) $$^ -lm -pthread -o $$@
endef
$(foreach platform,$(PLATFORMS) windows,$(eval $(call platform_rules,$(platform))))
-include $(shell find $(PLATFORMS_BUILD)/obj -name '*.d' 2>/dev/null)

# The others are compared with the project's own build: by default, gcc at -O2 with vector paths.
OWN_WORK_OBJECTS := $(call objects,$(WORK_SOURCES) $(SCENE_SOURCE)) $(RUNTIME_OBJECTS)
$(PLATFORMS_BUILD)/golden-own.exe: $(call objects,tests/platforms/golden.c) $(OWN_WORK_OBJECTS)
	$(link) -lm
$(PLATFORMS_BUILD)/stack-own: $(call objects,tests/platforms/stack.c) $(OWN_WORK_OBJECTS)
	$(link) -lm -pthread

# A cross compiler must see this header, and no other of this machine's.
$(PLATFORMS_BUILD)/include/xxhash.h: | $(AFTER_DEPS)
	@mkdir -p $(@D) && cp /usr/include/xxhash.h $@

$(PLATFORMS_BUILD)/write_%: $(call objects,tests/platforms/write_%.c) $(COMPILER_OBJECTS)
	$(link) $(COMPILER_LIBS)

$(SCENE_SOURCE): $(PLATFORMS_BUILD)/write_scenes $(SAMPLES)
	$(call step,WRITE) $^ $(sort $(wildcard data/*/*.scene.yaml)) >$@

$(PLATFORMS_BUILD)/samples.tenon: $(SAMPLES)
	@mkdir -p $(@D) && cp $< $@
$(PLATFORMS_BUILD)/fixture.tenon: tests/support/fixture.yaml $(BUILD)/tenon
$(PLATFORMS_BUILD)/binding.tenon: tests/platforms/binding.yaml $(BUILD)/tenon
$(PLATFORMS_BUILD)/fixture.tenon $(PLATFORMS_BUILD)/binding.tenon:
	$(call step,TENON) $(BUILD)/tenon build $(filter %.yaml,$^) -o $@ >/dev/null
$(PLATFORMS_BUILD)/deep.tenon: tests/platforms/deep.sh $(BUILD)/tenon
	$(call step,TENON) $< >$(@:.tenon=.yaml) && $(BUILD)/tenon build $(@:.tenon=.yaml) -o $@ --max-vertices 255 >/dev/null

$(PLATFORMS_BUILD)/%.hashes: $(PLATFORMS_BUILD)/golden-%.exe $(WORK_DATABASES:%=$(PLATFORMS_BUILD)/%)
	@cd $(@D) && $($*_RUN) ./$(<F) $(WORK_DATABASES) >$@

# ---- The checks ----

.PHONY: test-platforms test-windows test-binding update-golden update-binding
passed = printf '  PASS  %s %s\n' $@ "$(1)"

test-platforms: | $(AFTER_DEPS)
	+@$(submake) check-golden $(PLATFORMS:%=same-bits-%) check-portable check-unfused \
		$(addprefix check-stack-,own gcc-O0 clang-O0 clang-native) test-binding

# The two build some of the same files, so they take turns.
test-windows: | $(AFTER_DEPS) $(filter test-platforms,$(MAKECMDGOALS))
	+@$(submake) check-golden check-dll

check-golden: $(PLATFORMS_BUILD)/own.hashes FORCE
	@grep ^golden $< | diff tests/platforms/golden.txt - || \
		{ echo 'Results have changed. If that is meant, run: make update-golden'; exit 1; }
	@$(call passed,$$(sed -n 's/^golden all //p' $<))

update-golden: $(PLATFORMS_BUILD)/own.hashes
	grep ^golden $< >tests/platforms/golden.txt

same-bits-%: $(PLATFORMS_BUILD)/own.hashes $(PLATFORMS_BUILD)/%.hashes FORCE
	@diff --strip-trailing-cr $(filter %.hashes,$^) && $(passed)

check-portable: $(call platform_objects,gcc-O0,$(RUNTIME_SOURCES)) FORCE
	@tests/platforms/portable.sh $(filter %.c,$(RUNTIME_SOURCES)) -- $(filter %.o,$^) && $(passed)

# The hashes would show a fused multiply-add only where their inputs happen to reach it.
check-unfused: $(foreach p,arm64 gcc-native clang-native,$(call platform_objects,$(p),$(RUNTIME_SOURCES))) FORCE
	@{ aarch64-linux-gnu-objdump -d $(filter $(PLATFORMS_BUILD)/obj/arm64/%,$^) && \
		objdump -d $(filter-out FORCE $(PLATFORMS_BUILD)/obj/arm64/%,$^); } >$(PLATFORMS_BUILD)/code.txt
	@awk '/file format/ { file = $$1 } /\t(v?fn?m(add|sub)|fml[as]|fcmla)/ { print file, $$0; found = 1 } \
		END { exit found }' $(PLATFORMS_BUILD)/code.txt && $(passed)

check-stack-%: $(PLATFORMS_BUILD)/stack-% $(PLATFORMS_BUILD)/own.hashes FORCE
	@cd $(<D) && $< $(STACK_KIB) $(WORK_DATABASES) 2>$<.log | diff own.hashes - || { cat $<.log; exit 1; }
	@$(call passed,$$(cat $<.log))

$(PLATFORMS_BUILD)/tenon.dll: $(call platform_objects,windows,$(RUNTIME_SOURCES))
	$(call step,LINK) $(windows_CC) -shared $^ -o $@

# It exports what the shared library does here, and a program can use it.
check-dll: $(PLATFORMS_BUILD)/tenon.dll $(BUILD)/libtenon.so same-bits-windows
	@nm -D --defined-only -j $(BUILD)/libtenon.so | sort >$<.expected
	@x86_64-w64-mingw32-objdump -p $< | sed -n '/Name Pointer\] Table/,/^$$/s/^\t\[.*\] //p' | sort | \
		diff $<.expected -
	@$(filter-out -D%,$(windows_CC)) $(WARNINGS) -Iruntime/include tests/platforms/dll_user.c $< -o $(<D)/dll_user.exe
	@cd $(<D) && cp samples.tenon 'é剣🗡.tenon' && $(windows_RUN) dll_user.exe && $(passed)

# ---- The C# binding ----

BINDING := runtime/bindings/Tenon.cs
MONO := LD_LIBRARY_PATH=$(abspath $(BUILD)) mono --debug
csharp = $(call step,MCS) mcs -langversion:7.2 -warn:4 -warnaserror -checked -debug $^ -out:$@

$(PLATFORMS_BUILD)/Example.exe: runtime/bindings/Example.cs $(BINDING) | $(AFTER_DEPS)
	$(csharp)
$(PLATFORMS_BUILD)/Binding%.exe: tests/platforms/Binding%.cs $(BINDING) | $(AFTER_DEPS)
	$(csharp)

test-binding: $(addprefix $(PLATFORMS_BUILD)/,Example.exe BindingTest.exe BindingLayout.exe write_binding \
		binding.tenon) $(SAMPLES) $(BUILD)/libtenon.so
	@$(MONO) $< $(SAMPLES) >$<.log
	@$(MONO) $(<D)/BindingTest.exe $(<D)/binding.tenon
	@CC='$(CC)' tests/platforms/drift.sh $(<D) $(BUILD)/libtenon.so && $(passed)

update-binding: $(PLATFORMS_BUILD)/write_binding
	$< $(BINDING) $(sort $(wildcard runtime/include/tenon/*.h)) >$<.cs && cp $<.cs $(BINDING)
