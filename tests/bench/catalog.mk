BENCH_PACKAGES += flatbuffers-compiler libflatbuffers-dev
FLAT_DIRECTORY := $(BUILD)/bench/flat
catalog_bench_FLAGS := -isystem $(FLAT_DIRECTORY)
LINT_NEEDS += $(FLAT_DIRECTORY)/catalog_generated.h

# $(call flat_enum,Type,prefix,last): the counts are those of catalog.h.
flat_enum = echo "enum $(1) : ubyte { $$(seq -s , -f '$(2)_%g' 0 $(3)) }"

$(FLAT_DIRECTORY)/catalog.fbs: tests/bench/catalog.fbs
	$(call step,GEN) { echo 'namespace flat;' && $(call flat_enum,Stat,stat,255) && \
		$(call flat_enum,Tag,tag,47) && $(call flat_enum,Kind,kind,31) && cat $<; } >$@

$(FLAT_DIRECTORY)/catalog_generated.h: $(FLAT_DIRECTORY)/catalog.fbs | $(AFTER_DEPS)
	$(call step,FLATC) flatc --cpp --scoped-enums -o $(@D) $<

$(BUILD)/obj/tests/bench/catalog_bench.o: $(FLAT_DIRECTORY)/catalog_generated.h
