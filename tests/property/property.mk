NAIVE_OBJECTS := $(call objects,$(wildcard tests/property/naive/*.c))

$(patsubst %,$(BUILD)/tests/%_test,analysis fits lowering resolve_property): $(NAIVE_OBJECTS)
$(BUILD)/tests/search_property_test: $(call objects,$(wildcard tests/property/search/*.c)) \
	$(filter-out %/resolve.o %/random_fixture.o,$(NAIVE_OBJECTS))
$(BUILD)/tests/search_test: $(call objects,tests/property/search/guns.c)
