#include "diagnostics.h"

#include "tools/cli/base/output.h"

static void put_location(tn_string_builder *out, const tenon_diagnostic *diagnostic) {
    put_styled(out, STYLE_BOLD, diagnostic->file[0] != '\0' ? diagnostic->file : "tenon");
    if (diagnostic->line > 0) {
        put_format(out, STYLE_BOLD, ":%u", diagnostic->line);
    }
    if (diagnostic->line > 0 && diagnostic->column > 0) {
        put_format(out, STYLE_BOLD, ":%u", diagnostic->column);
    }
    put_styled(out, STYLE_BOLD, ": ");
}

void print_diagnostic(const tenon_diagnostic *diagnostic) {
    static const struct {
        style text_style;
        const char *label;
    } severities[] = {[TENON_ERROR] = {STYLE_ERROR, "error: "},
                      [TENON_WARNING] = {STYLE_WARNING, "warning: "},
                      [TENON_NOTE] = {STYLE_NOTE, "note: "}};
    tn_string_builder *out = error_output;
    put_location(out, diagnostic);
    put_styled(out, severities[diagnostic->severity].text_style,
               severities[diagnostic->severity].label);
    put_styled(out, STYLE_BOLD, diagnostic->message);
    put_char(out, '\n');
    if (diagnostic->excerpt != nullptr && diagnostic->excerpt[0] != '\0') {
        put_styled(out, STYLE_NORMAL, diagnostic->excerpt);
        put_char(out, '\n');
        put_spaces(out, diagnostic->caret);
        put_styled(out, STYLE_GOOD, "^");
        put_char(out, '\n');
    }
    flush_output_if_full();
}

void print_input_error(size_t line, const tenon_error *error) {
    print_diagnostic(&(tenon_diagnostic){.severity = TENON_ERROR,
                                         .message = error->message,
                                         .file = "<stdin>",
                                         .line = (uint32_t)line});
}

void print_diagnostics(const tenon_build *build) {
    // A cache problem is not a diagnostic of the sources: it is uncounted, and --werror ignores it.
    tenon_cache_report cache = {.size = sizeof cache};
    require_ok(tenon_build_cache_report(build, &cache));
    if (cache.problem != nullptr) {
        print_diagnostic(
            &(tenon_diagnostic){.severity = TENON_NOTE, .message = cache.problem, .file = ""});
    }
    size_t errors = 0;
    size_t warnings = 0;
    for (uint32_t i = 0; i < tenon_diagnostic_count(build); i++) {
        tenon_diagnostic diagnostic = {.size = sizeof diagnostic};
        require_ok(tenon_diagnostic_get(build, i, &diagnostic));
        print_diagnostic(&diagnostic);
        errors += diagnostic.severity == TENON_ERROR;
        warnings += diagnostic.severity == TENON_WARNING;
    }
    if (errors > 0) {
        put_count(error_output, errors, "error");
        put_text(error_output, warnings > 0 ? " and " : ".\n");
    }
    if (warnings > 0) {
        put_count(error_output, warnings, "warning");
        put_text(error_output, ".\n");
    }
    flush_output();
}
