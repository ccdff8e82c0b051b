BENCH_PACKAGES += libluajit-5.1-dev
resolve_bench_LIBS := -lluajit-5.1

LINT_PACKAGES += lua-check
.PHONY: lint-lua
lint-style: lint-lua
lint-lua:
	@luacheck --quiet --std luajit $(wildcard tests/bench/*.lua)
