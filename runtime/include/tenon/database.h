// A compiled database, and its definitions of items and stats. Every pointer that these calls
// return is valid until the database is closed.
#ifndef TENON_DATABASE_H
#define TENON_DATABASE_H

#include "base.h"
#include "value.h"

// Opens the `size` bytes at `bytes` without a copy: they must be aligned to 8, and stay unchanged
// until `*db` is closed. The checksum and every offset, index and instruction are verified in
// linear time; after that no call reads out of bounds, even for an untrusted file.
TENON_API tenon_status tenon_db_open(const void *bytes, size_t size,
                                     const tenon_allocator *allocator, tenon_db **db,
                                     tenon_error *error);

// Reads the file at `path` into memory that `*db` owns, and opens it.
TENON_API tenon_status tenon_db_load(const char *path, const tenon_allocator *allocator,
                                     tenon_db **db, tenon_error *error);

TENON_API void tenon_db_close(tenon_db *db);

// Equal checksums mean equal databases, and so equal ids.
TENON_API uint64_t tenon_db_checksum(const tenon_db *db);

// Each returns the id of `name`, or TENON_NONE. A name that is listed under `formerly` matches too.
TENON_API uint32_t tenon_find_item(const tenon_db *db, const char *name);
TENON_API uint32_t tenon_find_stat(const tenon_db *db, const char *name);
TENON_API uint32_t tenon_find_variable(const tenon_db *db, const char *name);
TENON_API uint32_t tenon_find_tag(const tenon_db *db, const char *name);
TENON_API uint32_t tenon_find_recipe(const tenon_db *db, const char *name);
TENON_API uint32_t tenon_find_member(const tenon_db *db, uint32_t domain, const char *name);
TENON_API uint32_t tenon_find_point(const tenon_db *db, uint32_t item, const char *name);

// Items are numbered in order of name, and stats, variables and members as they were declared.
// Abstract items are not in the database, except as tags.
TENON_API uint32_t tenon_item_count(const tenon_db *db);
TENON_API uint32_t tenon_stat_count(const tenon_db *db);
TENON_API uint32_t tenon_variable_count(const tenon_db *db);
TENON_API uint32_t tenon_tag_count(const tenon_db *db);
TENON_API uint32_t tenon_recipe_count(const tenon_db *db);
TENON_API uint32_t tenon_member_count(const tenon_db *db, uint32_t domain);

// Each returns the name of an id, or NULL if that is out of range.
TENON_API const char *tenon_item_name(const tenon_db *db, uint32_t item);
TENON_API const char *tenon_stat_name(const tenon_db *db, uint32_t stat);
TENON_API const char *tenon_variable_name(const tenon_db *db, uint32_t variable);
TENON_API const char *tenon_tag_name(const tenon_db *db, uint32_t tag);
TENON_API const char *tenon_recipe_name(const tenon_db *db, uint32_t recipe);
TENON_API const char *tenon_member_name(const tenon_db *db, uint32_t domain, uint32_t member);

typedef enum tenon_name_kind {
    TENON_ITEM_NAME = 0,
    TENON_STAT_NAME = 1,
    TENON_VARIABLE_NAME = 2,
    TENON_TAG_NAME = 3,
    TENON_RECIPE_NAME = 4
} tenon_name_kind;

// Returns the name of that `kind` that is nearest to `name` by edit distance, or NULL if none is
// near. It takes linear time.
TENON_API const char *tenon_nearest_name(const tenon_db *db, tenon_name_kind kind,
                                         const char *name);

// The source location of a definition. In a stripped database the texts are "" and `line` is 0.
typedef struct tenon_place {
    const char *pack; // "" for a file outside any pack
    const char *file; // relative to its pack
    uint32_t line;
} tenon_place;

typedef struct tenon_item_info {
    uint32_t size;
    uint32_t unique; // 1 if an object may hold only one
    const char *name;
    const char *label; // "" if it has none, as is the description
    const char *description;
    const uint32_t *tags; // without its own name, which is the tag with the item's own id
    uint32_t tag_count;
    uint32_t point_count;
    uint32_t mount_count;
    tenon_place place;
} tenon_item_info;

TENON_API tenon_status tenon_item_get(const tenon_db *db, uint32_t item, tenon_item_info *info);

// Returns 1 if `item` has `tag`, else 0.
TENON_API int32_t tenon_item_has_tag(const tenon_db *db, uint32_t item, uint32_t tag);

// A point or a mount of an item.
typedef struct tenon_joint_info {
    uint32_t size;
    uint32_t default_item; // TENON_NONE if it starts empty, and for a mount
    const char *name;      // a mount's name is its kind
    const char *kind;
    // A point's `accepts`, or a mount's `onto`. With no tags, anything fits. One that was defined
    // as empty holds a single tag that no item has, whose name is "".
    const uint32_t *tags;
    uint32_t tag_count;
    uint32_t locked; // these four are 0 or 1
    uint32_t required;
    uint32_t equip;
    uint32_t replaces;
    double at[3];
    double rotation[4]; // a unit quaternion: x, y, z, w
} tenon_joint_info;

TENON_API tenon_status tenon_point_get(const tenon_db *db, uint32_t item, uint32_t point,
                                       tenon_joint_info *info);
TENON_API tenon_status tenon_mount_get(const tenon_db *db, uint32_t item, uint32_t mount,
                                       tenon_joint_info *info);

typedef struct tenon_stat_info {
    uint32_t size;
    int32_t better; // 1 if higher is better, -1 if lower is, else 0
    const char *name;
    const char *label; // "" if it has none, as are the unit and the formula
    const char *unit;
    const char *formula;
    uint32_t state;            // 1 if it belongs to one copy of an item
    tenon_value default_value; // also gives the stat's type and domain
    tenon_place place;
} tenon_stat_info;

TENON_API tenon_status tenon_stat_get(const tenon_db *db, uint32_t stat, tenon_stat_info *info);

// Sets `*value` to the default of `variable`, which also gives its type and domain.
TENON_API tenon_status tenon_variable_default(const tenon_db *db, uint32_t variable,
                                              tenon_value *value);

#endif
