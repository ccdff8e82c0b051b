# make deps test-locale  the library, and then every suite, in locales with a decimal comma
# make test-races        the threads' suite under ThreadSanitizer
# make test-large        the limits that take gigabytes
# make coverage          branch coverage, which fails below the project's floor
PACKAGES += $(if $(filter test-locale,$(MAKECMDGOALS)),locales)
LOCALES := $(BUILD)/locales

.PHONY: test-locale test-races test-large coverage

$(LOCALES)/%.UTF-8: | $(AFTER_DEPS)
	$(call step,LOCALE) localedef -i $* -f UTF-8 $@

test-locale: $(BUILD)/tests/locale_test $(LOCALES)/de_DE.UTF-8 $(LOCALES)/tr_TR.UTF-8
	$(call run,LOCPATH=$(abspath $(LOCALES)) $<)
	+@LOCPATH=$(abspath $(LOCALES)):/usr/lib/locale LC_ALL=de_DE.UTF-8 $(submake) test

test-races: | $(AFTER_DEPS)
	+@$(submake) BUILD=$(BUILD)/races CFLAGS='-O1 -g1 -fsanitize=thread' RUN_UNDER='setarch -R' races

.PHONY: races
races: $(BUILD)/tests/threads_test
	$(call run,$(RUN_UNDER) $<)

test-large: $(BUILD)/tests/limits_test
	$(call run,$< large)

# It takes gcovr 8 or later. Debian 12's can't read GCC 16's lines for branches that never ran.
GCOVR ?= gcovr
measure_branches = $(GCOVR) $(BUILD)/coverage/obj/$(1) --root . --filter $(1)/ --exclude runtime/examples/ \
	--txt-metric branch --sort uncovered-number --sort-branches --print-summary \
	--txt $(BUILD)/coverage/$(1).txt --fail-under-branch $(2)

coverage: | $(AFTER_DEPS)
	@find $(BUILD)/coverage -name '*.gcda' -delete 2>/dev/null || true
	+@$(submake) BUILD=$(BUILD)/coverage CFLAGS='-O0 -g --coverage -fprofile-update=atomic' test
	@echo 'The runtime, file by file in $(BUILD)/coverage/runtime.txt:'
	@$(call measure_branches,runtime,90)
	@echo 'The compiler, file by file in $(BUILD)/coverage/compiler.txt:'
	@$(call measure_branches,compiler,85)
