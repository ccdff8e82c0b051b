# SQLITE=0 builds the compiler and the program without SQLite; `export` and `sql` then fail.
SQLITE ?= 1

ifeq ($(SQLITE),0)
COMPILER_OBJECTS := $(filter-out %/sql/tables.o %/sql/rows.o,$(COMPILER_OBJECTS))
else
COMPILER_OBJECTS := $(filter-out %/sql/no_tables.o,$(COMPILER_OBJECTS))
COMPILER_LIBS += -lsqlite3
PACKAGES += libsqlite3-dev
endif
