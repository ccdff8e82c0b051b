# make dist puts the source archive in $(BUILD)/dist, and the runtime as one .c and one .h in
# $(BUILD)/dist/tenon, so that <tenon/tenon.h> finds it.

DIST := $(BUILD)/dist
ARCHIVE := $(DIST)/tenon-$(VERSION).tar.gz
ARCHIVED := Makefile README.md CHANGELOG.md LICENSE compiler runtime tools packaging schemas data tests man docs \
	.ci .clang-format .clang-tidy .gitignore
RUNTIME_HEADERS := $(sort $(wildcard runtime/include/tenon/*.h))
XXHASH_HEADER = $(filter %/xxhash.h,$(shell $(CC) $(CPPFLAGS) -M runtime/base/hash.c))
JOIN := packaging/join.awk

.PHONY: dist

dist: $(ARCHIVE) $(DIST)/tenon/tenon.c $(DIST)/tenon/tenon.h

$(ARCHIVE): FORCE
	$(call step,TAR) tar --create --gzip --file $@ --sort=name --owner=0 --group=0 --numeric-owner \
		--mode=go=u,go-w --exclude='*~' --exclude='.*.sw?' --transform='s,^,tenon-$(VERSION)/,S' \
		$(wildcard $(ARCHIVED))

banner = echo "/* Tenon $(VERSION): the runtime, generated from its sources by 'make dist'." && \
	echo && cat LICENSE && echo '*/'

$(DIST)/tenon/tenon.h: $(RUNTIME_HEADERS) $(JOIN) LICENSE
	$(call step,JOIN) { $(banner) && awk -f $(JOIN) $(RUNTIME_HEADERS); } >$@

$(DIST)/tenon/tenon.c: packaging/prelude.h.in $(wildcard runtime/*/*.[ch]) $(JOIN) LICENSE \
		| $(AFTER_DEPS)
	$(call step,JOIN) { $(banner) && cat $< && awk -v skipped='$(RUNTIME_HEADERS)' \
		-v xxhash='$(XXHASH_HEADER)' -f $(JOIN) runtime/base/platform.h $(sort $(RUNTIME_SOURCES)); } >$@
