# Both Luas export the same names, so the benchmark loads each on its own.
BENCH_PACKAGES += libluajit-5.1-dev liblua5.4-dev
effects_bench_LIBS := -ldl
