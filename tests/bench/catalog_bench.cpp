// Compiling a catalog, opening it and finding its items: Tenon and FlatBuffers.
#include <algorithm>
#include <catalog_generated.h>
#include <cstring>
#include <filesystem>
#include <string>
#include <vector>

#include "catalog.h"

namespace {

struct Scale {
    uint32_t item_count;
    const char *name;
    bool has_targets;
    int compile_rounds, open_rounds;

    double target(double figure) const {
        return has_targets ? figure : 0;
    }
};

// The output files.
struct Built {
    const char *full, *stripped, *flat;
};

std::vector<uint8_t> read_file(const char *path) {
    std::vector<uint8_t> bytes(std::filesystem::file_size(path));
    FILE *file = bench_open(path, "rb");
    BENCH_REQUIRE(fread(bytes.data(), 1, bytes.size(), file) == bytes.size());
    bench_close(file);
    return bytes;
}

// ---- Compiling ----

bench_command build_command(const char *source, const char *output, const char *option = nullptr) {
    return {{bench_tenon(), "build", source, "-o", output, option}, nullptr, nullptr, 0};
}

void print_compile(const char *work, const bench_side &tenon, const bench_side &peer,
                   double target) {
    bench_row row{work, tenon.seconds, "flatc", peer.seconds, target, 0, 0, 0, BENCH_SECONDS};
    row.peak_bytes = static_cast<bench_command *>(tenon.data)->peak_bytes;
    row.peer_peak_bytes = static_cast<bench_command *>(peer.data)->peak_bytes;
    bench_print(&row);
}

void print_sizes(const Built &built, const Scale &scale) {
    auto size = [](const char *path) {
        return static_cast<double>(std::filesystem::file_size(path));
    };
    bench_row row{};
    row.work = bench_text("Size of %s, stripped", scale.name);
    row.tenon = size(built.stripped);
    row.peer_name = "FlatBuffers";
    row.peer = size(built.flat);
    row.target_ratio = scale.target(1.5);
    row.unit = BENCH_BYTES;
    bench_print(&row);
}

Built compare_compilers(const Scale &scale) {
    catalog c = catalog_write(scale.item_count);
    auto path = [&](const char *name) { return bench_text("%s/%s", c.directory, name); };
    Built built{path("yaml.tenon"), path("yaml-stripped.tenon"), path("items.bin")};
    bench_command yaml = build_command(c.yaml, built.full);
    bench_command keyvalues = build_command(c.keyvalues, path("keyvalues.tenon"));
    const char *schema = bench_path("flat/catalog.fbs");
    bench_command flatc{
        {"flatc", "--binary", "-o", c.directory, schema, c.json}, nullptr, nullptr, 0};
    bench_side sides[] = {{bench_run_command, &yaml, 0},
                          {bench_run_command, &keyvalues, 0},
                          {bench_run_command, &flatc, 0}};
    bench_compare(sides, 3, scale.compile_rounds);
    print_compile(bench_text("Compile %s from YAML", scale.name), sides[0], sides[2],
                  scale.target(2));
    print_compile(bench_text("Compile %s from KeyValues", scale.name), sides[1], sides[2],
                  scale.target(4));
    if (scale.has_targets) {
        bench_row row{};
        row.work = "Memory for the larger of those two";
        row.tenon = std::max(yaml.peak_bytes, keyvalues.peak_bytes);
        row.limit = 500e6;
        row.unit = BENCH_BYTES;
        bench_print(&row);
    }

    // Without source positions, the two formats must give the same bytes.
    const char *twin = path("keyvalues-stripped.tenon");
    yaml = build_command(c.yaml, built.stripped, "--strip");
    keyvalues = build_command(c.keyvalues, twin, "--strip");
    bench_command compare{{"cmp", built.stripped, twin}, nullptr, nullptr, 0};
    for (bench_command *command : {&yaml, &keyvalues, &compare}) {
        bench_run_command(command);
    }
    print_sizes(built, scale);
    return built;
}

// ---- Both must hold the same items. Each is put in words, with numbers as floats. ----

using Attributes = std::vector<std::string>;

std::string format_attribute(const char *what, const char *name, double number = 0) {
    return std::string(what) + ' ' + name + ' ' + std::to_string(static_cast<float>(number));
}

Attributes get_attributes(const flat::Item &item) {
    Attributes attributes{format_attribute("mount", flat::EnumNameKind(item.mount()))};
    for (auto tag : *item.tags()) {
        attributes.push_back(
            format_attribute("tag", flat::EnumNameTag(static_cast<flat::Tag>(tag))));
    }
    for (const flat::Base *base : *item.stats()) {
        attributes.push_back(
            format_attribute("base", flat::EnumNameStat(base->stat()), base->value()));
    }
    for (const flat::Point *point : *item.points()) {
        attributes.push_back(
            format_attribute("point", flat::EnumNameKind(point->kind()), point->offset()));
    }
    for (const flat::Modifier *m : *item.modifiers()) {
        attributes.push_back(
            format_attribute(flat::EnumNameOp(m->op()), flat::EnumNameStat(m->stat()), m->value()));
    }
    std::sort(attributes.begin(), attributes.end());
    return attributes;
}

Attributes get_attributes(const tenon_db *db, uint32_t item) {
    Attributes attributes;
    tenon_item_info info{};
    tenon_joint_info joint{};
    tenon_line line{};
    info.size = sizeof info;
    joint.size = sizeof joint;
    line.size = sizeof line;
    BENCH_OK(tenon_item_get(db, item, &info));
    for (uint32_t i = 0; i < info.tag_count; i++) {
        attributes.push_back(format_attribute("tag", tenon_tag_name(db, info.tags[i])));
    }
    for (uint32_t i = 0; tenon_point_get(db, item, i, &joint) == TENON_OK; i++) {
        attributes.push_back(format_attribute("point", joint.kind, joint.at[0]));
    }
    for (uint32_t i = 0; tenon_mount_get(db, item, i, &joint) == TENON_OK; i++) {
        attributes.push_back(format_attribute("mount", joint.kind));
    }
    for (uint32_t cursor = 0; tenon_describe(db, item, nullptr, &cursor, &line) == TENON_OK;) {
        if (line.stat != TENON_NONE) {
            const char *what = line.kind == TENON_LINE_BASE ? "base" : tenon_op_name(line.op);
            attributes.push_back(
                format_attribute(what, tenon_stat_name(db, line.stat), line.value.number));
        }
    }
    std::sort(attributes.begin(), attributes.end());
    return attributes;
}

void require_same_items(const tenon_db *db, const flat::Catalogue &peer) {
    BENCH_REQUIRE(tenon_item_count(db) == peer.items()->size());
    for (const flat::Item *item : *peer.items()) {
        if (get_attributes(db, tenon_find_item(db, item->name()->c_str())) !=
            get_attributes(*item)) {
            bench_fail("%s differs between Tenon and FlatBuffers", item->name()->c_str());
        }
    }
}

// ---- Opening and finding ----

tenon_db *open_db(const std::vector<uint8_t> &bytes) {
    tenon_db *db = nullptr;
    BENCH_OK(tenon_db_open(bytes.data(), bytes.size(), nullptr, &db, nullptr));
    return db;
}

void compare_lookups(const tenon_db *db, const flat::Catalogue &peer, const Scale &scale) {
    constexpr size_t LOOKUPS = 200000;
    random_state random{3};
    std::vector<std::string> names(LOOKUPS);
    for (std::string &name : names) {
        name = "item_" + std::to_string(draw_random_below(&random, scale.item_count));
    }
    std::vector<uint32_t> ids(LOOKUPS);
    std::vector<const flat::Item *> items(LOOKUPS);
    auto find_with_tenon = [&] {
        for (size_t i = 0; i < LOOKUPS; i++) {
            ids[i] = tenon_find_item(db, names[i].c_str());
        }
    };
    auto find_with_peer = [&] {
        for (size_t i = 0; i < LOOKUPS; i++) {
            items[i] = peer.items()->LookupByKey(names[i].c_str());
        }
    };
    bench_side sides[] = {bench_side_of(find_with_tenon), bench_side_of(find_with_peer)};
    bench_compare(sides, 2, 9);
    for (size_t i = 0; i < LOOKUPS; i++) {
        BENCH_REQUIRE(ids[i] != TENON_NONE && names[i] == tenon_item_name(db, ids[i]));
        BENCH_REQUIRE(items[i] && names[i] == items[i]->name()->c_str());
    }
    bench_print_comparison(bench_text("Find one of %s by name", scale.name),
                           sides[0].seconds / LOOKUPS, "LookupByKey", sides[1].seconds / LOOKUPS,
                           scale.target(4));
}

void compare_readers(const Built &built, const Scale &scale) {
    std::vector<uint8_t> stripped = read_file(built.stripped);
    std::vector<uint8_t> full = read_file(built.full);
    std::vector<uint8_t> flat = read_file(built.flat);
    auto open_stripped = [&] { tenon_db_close(open_db(stripped)); };
    auto open_full = [&] { tenon_db_close(open_db(full)); };
    auto verify = [&] {
        flatbuffers::Verifier verifier(flat.data(), flat.size());
        BENCH_REQUIRE(flat::VerifyCatalogueBuffer(verifier));
    };
    bench_side sides[] = {bench_side_of(open_stripped), bench_side_of(open_full),
                          bench_side_of(verify)};
    bench_compare(sides, 3, scale.open_rounds);
    bench_print_comparison(bench_text("Open and verify %s, stripped", scale.name), sides[0].seconds,
                           "Verifier", sides[2].seconds, scale.target(2));
    if (scale.has_targets) {
        bench_print_comparison("The same, with source positions", sides[1].seconds, "Verifier",
                               sides[2].seconds, 0);
    }

    tenon_db *db = open_db(stripped);
    require_same_items(db, *flat::GetCatalogue(flat.data()));
    compare_lookups(db, *flat::GetCatalogue(flat.data()), scale);
    tenon_db_close(db);
}

} // namespace

void bench_area(int, char **) {
    const Scale large{100000, "100,000 items", true, 3, 25};
    const Scale small{500, "500 items", false, 20, 500};
    // Every compiler runs before any database is loaded, or its peak memory would include this
    // process's.
    Built built_large = compare_compilers(large);
    Built built_small = compare_compilers(small);
    compare_readers(built_large, large);
    compare_readers(built_small, small);
}
