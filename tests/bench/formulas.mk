formulas_bench_LIBS := -lluajit-5.1
