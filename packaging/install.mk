# make install and make uninstall.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
LDCONFIG ?= ldconfig

.PHONY: install uninstall

quote = '$(subst ','\'',$(1))'
# A relative directory starts here, and ~ is the home directory even where the shell left it alone.
absolute = $(if $(filter /%,$(firstword $(1))),$(1),$(if $(filter ~ ~/%,$(firstword $(1))),$(subst \
	^~,$(HOME),^$(1)),$(CURDIR)/$(1)))
staged = $(call quote,$(DESTDIR)$(call absolute,$(1)))

substitute = -e $(call quote,s|@$(1)@|$(subst |,\|,$(subst &,\&,$(2)))|g)
fill_in = sed $(foreach name,VERSION ABI_VERSION COMPILER_LIBS,$(call substitute,$(name),$($(name)))) \
	$(foreach name,PREFIX BINDIR LIBDIR INCLUDEDIR,$(call substitute,$(name),$(call absolute,$($(name)))))

# All that is installed, listed once for both goals, which each define these shell functions:
#     copy FILE TO, program FILE TO, template FILE TO, symlink TARGET TO
define each_installed_file
bin=$(call staged,$(BINDIR)) lib=$(call staged,$(LIBDIR)) include=$(call staged,$(INCLUDEDIR)); \
share=$(call staged,$(DATADIR)) man=$(call staged,$(MANDIR)); \
program $(BUILD)/tenon "$$bin/tenon"; \
for name in $(LIBRARIES); do \
	copy $(BUILD)/$$name.a "$$lib/$$name.a"; \
	copy $(BUILD)/$$name.so "$$lib/$$name.so.$(VERSION)"; \
	symlink $$name.so.$(VERSION) "$$lib/$$name.so.$(ABI_VERSION)"; \
	symlink $$name.so.$(ABI_VERSION) "$$lib/$$name.so"; \
done; \
for file in runtime/include/tenon/* compiler/include/tenon/*; do \
	copy $$file "$$include/tenon/$${file##*/}"; \
done; \
for file in packaging/*.pc.in; do \
	template $$file "$$lib/pkgconfig/$$(basename $$file .in)"; \
done; \
for file in packaging/*.cmake.in; do \
	template $$file "$$lib/cmake/tenon/$$(basename $$file .in)"; \
done; \
for file in man/*.[0-9]; do copy $$file "$$man/man$${file##*.}/$${file##*/}"; done; \
find data schemas -type f | while IFS= read -r file; do copy "$$file" "$$share/tenon/$$file"; done; \
for file in README.md CHANGELOG.md LICENSE docs/*.*; do copy $$file "$$share/doc/tenon/$$file"; done; \
copy tools/cli/completion/tenon.bash "$$share/bash-completion/completions/tenon"; \
copy tools/cli/completion/tenon.zsh "$$share/zsh/site-functions/_tenon"
endef

refresh_linker_cache = @if [ -z $(call quote,$(DESTDIR)) ] && [ "$$(id -u)" = 0 ] && \
	command -v $(LDCONFIG) >/dev/null; then $(LDCONFIG); fi

install: all
	@set -e; umask 022; \
	prepare_path() { mkdir -p "$${1%/*}" && rm -f "$$1"; }; \
	copy() { prepare_path "$$2"; install -m 644 "$$1" "$$2"; }; \
	program() { prepare_path "$$2"; install -m 755 "$$1" "$$2"; }; \
	template() { prepare_path "$$2"; $(fill_in) "$$1" >"$$2"; }; \
	symlink() { prepare_path "$$2"; ln -s "$$1" "$$2"; }; \
	$(each_installed_file)
	$(refresh_linker_cache)
	@echo Installed in $(call staged,$(PREFIX))

# Of the directories, only Tenon's own go, and only if nothing else has been put in them.
uninstall:
	@set -e; \
	copy() { rm -f "$$2"; }; program() { copy "$$@"; }; template() { copy "$$@"; }; \
	symlink() { copy "$$@"; }; \
	$(each_installed_file); \
	for directory in "$$include" "$$lib/cmake" "$$share" "$$share/doc"; do \
		if [ -d "$$directory/tenon" ]; then find "$$directory/tenon" -type d -empty -delete; fi; \
	done
	$(refresh_linker_cache)
