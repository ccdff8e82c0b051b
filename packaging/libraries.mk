# The runtime and the compiler, each as a static and a shared library.
#
# Each is first linked into one object, in which all but its own public names are made local. The
# compiler calls the runtime's private functions, so it carries a copy of the runtime, and exports
# none of it. As there is no global state, the two copies can work on the same objects.

OBJCOPY ?= objcopy
NM ?= nm
STRIP ?= strip
LIBRARIES := libtenon libtenon-compiler
# Before 1.0, any minor version may change the ABI.
ABI_VERSION := $(basename $(VERSION))

.PHONY: size

all: $(foreach ending,a so so.$(ABI_VERSION),$(LIBRARIES:%=$(BUILD)/%.$(ending)))

# $(call seal,OBJECTS) keeps the public names that those objects define.
seal = $(call step,LD) $(NM) -Pg --defined-only $(1) | awk '/^tenon_/ {print $$1}' >$@.names && \
	$(CC) -r -nostdlib $^ -o $@ && $(OBJCOPY) --keep-global-symbols=$@.names $@

$(BUILD)/obj/libtenon.o: $(RUNTIME_OBJECTS)
	$(call seal,$^)

$(BUILD)/obj/libtenon-compiler.o: $(COMPILER_OBJECTS)
	$(call seal,$(filter-out $(RUNTIME_OBJECTS),$^))

# Names can't be made local in objects that are still waiting for link-time optimization.
$(COMPILER_OBJECTS): override CFLAGS += -fno-lto

$(BUILD)/lib%.a: $(BUILD)/obj/lib%.o
	$(call step,AR) rm -f $@ && $(AR) qcs $@ $<

libtenon_LIBS := -lm
libtenon-compiler_LIBS = $(COMPILER_LIBS)

$(BUILD)/lib%.so: $(BUILD)/obj/lib%.o
	$(link) -shared -Wl,-soname,$(@F).$(ABI_VERSION)

$(BUILD)/lib%.so.$(ABI_VERSION): $(BUILD)/lib%.so
	@ln -sf $(<F) $@

print_size = @$(STRIP) -o $(BUILD)/obj/stripped $(1) && \
	printf '%7d bytes, stripped: %s\n' $$(wc -c <$(BUILD)/obj/stripped) '$(2)'

$(BUILD)/obj/first-trimmed: $(BUILD)/obj/runtime/examples/first.o $(BUILD)/libtenon.a
	$(link) -Wl,--gc-sections -lm

size: $(BUILD)/libtenon.so $(BUILD)/obj/first-trimmed
	$(call print_size,$<,the whole runtime as a shared library)
	$(call print_size,$(word 2,$^),the first example with the parts of the runtime that it calls)
