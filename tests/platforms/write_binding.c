// Prints Tenon.cs with its raw half written afresh from the headers. It reads only the C that they
// use, and stops at any other. Usage: write_binding TENON_CS HEADER...
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "support.h"

#define MARKER "// ---- Below this line, `make update-binding` writes all from the C headers ----\n"

// C types do not distinguish arrays or in-out parameters from outputs, so these are listed by name.
#define ARRAYS " bodies buffer dropped effects high low numbers planes points vertices "
#define READ_AND_WRITTEN " cursor steps "
#define KEYWORDS " base checked event fixed in is lock object operator out params ref string "

typedef struct word {
    char text[64];
} word;

typedef struct declaration {
    word type, name, length; // the length is "" for all but an array
    bool is_const;
    int stars;
} declaration;

typedef enum use {
    IN_MEMORY, // a field, or what a function returns
    TO_C,
    FROM_C // an argument of a callback
} use;

static const char *at;
static tn_string_builder handles, enums, types, members;

static bool is_listed(const char *list, const char *name) {
    char spaced[sizeof(word) + 2];
    snprintf(spaced, sizeof spaced, " %s ", name);
    return strstr(list, spaced) != nullptr;
}

#define PUT(out, ...) put_all(out, (const char *[]){__VA_ARGS__, nullptr})
static void put_all(tn_string_builder *out, const char *const *texts) {
    for (; *texts != nullptr; texts++) {
        tn_append(out, *texts);
    }
    tn_builder_get_string(out);
    require_ok(out->status);
}

// ---- Reading ----

static void skip_line() {
    at += strcspn(at, "\n");
}

// A run of letters and digits, a string, or one other character; "" at the end.
static word next() {
    for (at += strspn(at, " \n"); strncmp(at, "//", 2) == 0; at += strspn(at, " \n")) {
        skip_line();
    }
    size_t length = *at == '"' ? strcspn(at + 1, "\"") + 2 : 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_') {
        length++;
    }
    length += length == 0 && *at != '\0';
    word found;
    snprintf(found.text, sizeof found.text, "%.*s", (int)length, at);
    at += length;
    return found;
}

static bool accept(const char *text) {
    const char *start = at;
    bool is_there = strcmp(next().text, text) == 0;
    at = is_there ? at : start;
    return is_there;
}

static void expect(const char *text) {
    if (!accept(text)) {
        fprintf(stderr, "expected '%s' at: %.60s\n", text, at);
        exit(EXIT_FAILURE);
    }
}

static void read_name(declaration *d) {
    d->name = next();
    d->length = (word){""};
    if (accept("[")) {
        d->length = next();
        expect("]");
    }
}

static declaration read_type() {
    declaration d = {.is_const = accept("const")};
    d.type = next();
    while (accept("*")) {
        d.stars++;
        accept("const");
    }
    return d;
}

// ---- Writing ----

static const char *get_base_type(const declaration *d) {
    static const char *const names[][2] = {
        {"void", "void"},       {"char", "byte"},    {"int", "int"},       {"uint8_t", "byte"},
        {"uint16_t", "ushort"}, {"int32_t", "int"},  {"uint32_t", "uint"}, {"uint64_t", "ulong"},
        {"size_t", "UIntPtr"},  {"double", "double"}};
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++) {
        if (strcmp(names[i][0], d->type.text) == 0) {
            return names[i][1];
        }
    }
    if (strncmp(d->type.text, "tenon_", strlen("tenon_")) != 0) {
        exit_with_error(d->type.text, "C# has no such type");
    }
    return d->type.text;
}

static void put_type(tn_string_builder *out, const declaration *d, use way) {
    bool is_handle = is_listed(handles.data, d->type.text);
    bool is_struct = !is_handle && strncmp(d->type.text, "tenon_", strlen("tenon_")) == 0;
    int stars = d->stars - (is_handle && d->stars > 0);
    const char *target = is_handle || stars == 2 ? "IntPtr" : get_base_type(d);
    if (d->length.text[0] != '\0') {
        PUT(out, way == IN_MEMORY ? "" : "ref ", target, "_x", d->length.text);
    } else if (d->stars == 0) {
        PUT(out, get_base_type(d));
    } else if (stars == 0 || way == IN_MEMORY || (way == FROM_C && !is_struct)) {
        PUT(out, "IntPtr");
    } else if (stars == 1 && d->is_const && way == TO_C) {
        PUT(out, target, "[]");
    } else if (stars == 1 && !is_handle && is_listed(ARRAYS, d->name.text)) {
        PUT(out, "[In, Out] ", target, "[]");
    } else {
        bool is_read = is_struct || is_listed(READ_AND_WRITTEN, d->name.text);
        PUT(out, is_read && !is_listed(enums.data, target) ? "ref " : "out ", target);
    }
}

static void put_declaration(tn_string_builder *out, const declaration *d, use way) {
    put_type(out, d, way);
    PUT(out, is_listed(KEYWORDS, d->name.text) ? " @" : " ", d->name.text);
}

static void copy_parameters(tn_string_builder *out, use way) {
    expect("(");
    PUT(out, "(");
    for (const char *gap = "\n            "; !accept(")"); gap = ", ") {
        declaration parameter = read_type();
        if (parameter.stars > 0 || strcmp(parameter.type.text, "void") != 0) {
            read_name(&parameter);
            PUT(out,
                out->length - (size_t)(strrchr(out->data, '\n') - out->data) > 72 && *gap == ','
                    ? ",\n            "
                    : gap);
            put_declaration(out, &parameter, way);
        }
        accept(",");
    }
    expect(";");
    PUT(out, ");\n");
}

static void copy_function() {
    declaration function = read_type();
    read_name(&function);
    PUT(&members, "        [DllImport(Library, CallingConvention = Cdecl)]\n",
        "        public static extern ");
    put_declaration(&members, &function, IN_MEMORY);
    copy_parameters(&members, TO_C);
}

// The field is a pointer, and a delegate beside it gives its type.
static void copy_callback(declaration *field) {
    expect("*");
    read_name(field);
    expect(")");
    PUT(&types, "        public IntPtr ", field->name.text, ";\n",
        "        [UnmanagedFunctionPointer(Api.Cdecl)]\n        public delegate ");
    put_declaration(&types, field, IN_MEMORY);
    PUT(&types, "_callback");
    copy_parameters(&types, FROM_C);
}

static void copy_fields() {
    declaration field = read_type();
    if (accept("(")) {
        copy_callback(&field);
        return;
    }
    do {
        read_name(&field);
        PUT(&types, "        public ");
        put_declaration(&types, &field, IN_MEMORY);
        PUT(&types, ";\n");
    } while (field.stars == 0 && accept(","));
    expect(";");
}

static void copy_enumerator() {
    word name = next();
    expect("=");
    word value = next();
    PUT(&types, "        ", name.text, " = ", value.text, ",\n");
    accept(",");
}

static void copy_typedef() {
    bool is_enum = accept("enum");
    if (!is_enum) {
        expect("struct");
    }
    word name = next();
    if (is_enum) {
        PUT(&enums, name.text, " ");
    }
    if (!accept("{")) {
        PUT(&handles, name.text, " ");
        return;
    }
    PUT(&types, "    public ", is_enum ? "enum " : "struct ", name.text, "\n    {\n");
    while (!accept("}")) {
        (is_enum ? copy_enumerator : copy_fields)();
    }
    PUT(&types, "    }\n\n");
}

// Guards, and the macros that mark functions, have no literal for a value.
static void copy_constant() {
    word name = next();
    at += strspn(at, " ");
    if (isdigit((unsigned char)*at) || *at == '"') {
        word value = next();
        PUT(&members, "        public const ", value.text[0] == '"' ? "string " : "uint ",
            name.text, " = ", value.text, ";\n");
    }
}

static void copy_header(const char *text) {
    for (at = text; !accept("");) {
        if (accept("#")) {
            if (accept("define")) {
                copy_constant();
            }
            skip_line();
        } else if (accept("typedef")) {
            copy_typedef();
        } else if (accept("TENON_API")) {
            copy_function();
        } else {
            next();
            expect(";"); // the name that ends a typedef
        }
    }
}

static char *read_file(const char *path) {
    char *text = nullptr;
    size_t capacity;
    FILE *file = fopen(path, "r");
    if (file == nullptr || getdelim(&text, &capacity, '\0', file) < 0) {
        exit_with_error(path, "it can't be read");
    }
    fclose(file);
    return text;
}

int main(int argc, char **argv) {
    char *binding = argc > 2 ? read_file(argv[1]) : nullptr;
    const char *marker = binding != nullptr ? strstr(binding, MARKER) : nullptr;
    if (marker == nullptr) {
        exit_with_error("usage", "write_binding TENON_CS HEADER...");
    }
    PUT(&handles, " void ");
    PUT(&enums, " ");
    // The first pass learns the names of handles and enums, so the headers may be in any order.
    for (int pass = 0; pass < 2; pass++) {
        types.length = members.length = 0;
        for (int i = 2; i < argc; i++) {
            char *header = read_file(argv[i]);
            copy_header(header);
            free(header);
        }
    }
    printf("%.*s" MARKER "\nnamespace Tenon.Native\n{\n%s", (int)(marker - binding), binding,
           types.data);
    printf("    public static partial class Api\n    {\n%s    }\n}\n", members.data);
    free(binding);
    return 0;
}
