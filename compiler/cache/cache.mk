# SQLite holds the cache. SQLITE=0 builds without it, and every build is then a clean one.
SQLITE ?= 1

ifeq ($(SQLITE),0)
CACHE_LEFT_OUT := store_sqlite store_file
SUITES := $(filter-out cache% output_file%,$(SUITES))
# The case for the help runs the examples of `export` and `sql` with the rest.
cases_test_ARGS := $(filter-out $(addprefix tests/cases/,cache/% export/% outputs/% cli/help.case), \
	$(wildcard tests/cases/*/*.case tests/cases/*/*/*.case))
else
CACHE_LEFT_OUT := store_none
PACKAGES += libsqlite3-dev
COMPILER_LIBS += -lsqlite3
endif

COMPILER_OBJECTS := $(filter-out $(call objects,$(CACHE_LEFT_OUT:%=compiler/cache/%.c)),$(COMPILER_OBJECTS))

# A version number would not change with every edit, so the compiler is identified by a hash of its sources.
OWN_SOURCES := $(sort $(shell find compiler runtime -name '*.[ch]' -o -name '*.mk')) Makefile
ASSIMP_PATH = $(abspath $(dir $(shell $(CC) -print-file-name=libassimp.so)))/$(ASSIMP_LIBRARY)
compiler_fingerprint_FLAGS = -DTN_SOURCE_DIGEST='"$(firstword $(shell cat $(OWN_SOURCES) | sha256sum))"' \
	-DTN_ASSIMP_PATH='"$(if $(filter 0,$(ASSIMP)),,$(ASSIMP_PATH))"'
$(call objects,compiler/cache/compiler_fingerprint.c): $(OWN_SOURCES)
