# FBX and Draco need Assimp. ASSIMP=0 builds without it, and naming a glTF or FBX is then an error.
# The library is not linked but loaded, by the name in ASSIMP_LIBRARY, when a model is first read.
ASSIMP ?= 1
ASSIMP_LIBRARY ?= $(shell objdump -p "$$($(CC) -print-file-name=libassimp.so)" | sed -n 's/ *SONAME *//p')

ifeq ($(ASSIMP),0)
LEFT_OUT := import_assimp assimp_child assimp_files assimp_scene subprocess fbx_space

# `make test` skips what reads glTF or FBX, as the sample pack from_earth does, and says so.
MODEL_SUITES := memory subprocess docs fits fuzz model snapshot threads
POSSIBLE_CASES := $(or $(cases_test_ARGS),$(wildcard tests/cases/*/*.case tests/cases/*/*/*.case))
MODEL_SIGNS := \$$DATA("|/from_earth|/\$$)|\.(gltf|glb|fbx)|rebuilds\.sh
MODEL_CASES := $(shell grep -liE '$(MODEL_SIGNS)' $(POSSIBLE_CASES))
cases_test_ARGS := $(filter-out $(MODEL_CASES),$(POSSIBLE_CASES))
SUITES := $(filter-out $(MODEL_SUITES),$(SUITES))
EXAMPLES :=
.PHONY: skipped-models
test: skipped-models
skipped-models:
	@echo '  SKIP  without Assimp: the examples, $(words $(MODEL_CASES)) cases, $(MODEL_SUITES:%=test-%)'
else
LEFT_OUT := import_none
PACKAGES += libassimp-dev
subprocess_FLAGS := -D_DEFAULT_SOURCE # for closefrom
assimp_child_FLAGS = -DTN_ASSIMP_LIBRARY='"$(ASSIMP_LIBRARY)"'
COMPILER_LIBS += -ldl
# AddressSanitizer can follow a C++ exception only if the C++ library was there from the start.
COMPILER_LIBS += $(if $(findstring -fsanitize,$(CFLAGS)),-Xlinker --no-as-needed -l:libstdc++.so.6)
endif

COMPILER_OBJECTS := $(filter-out $(addprefix %/,$(LEFT_OUT:=.o)),$(COMPILER_OBJECTS))
