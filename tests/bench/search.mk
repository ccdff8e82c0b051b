BENCH_PACKAGES += libglpk-dev
search_bench_LIBS := -lglpk

$(BUILD)/bench/search_bench: $(call objects,tests/property/search/guns.c)
