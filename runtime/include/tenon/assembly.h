// An assembly: a tree of parts, each a copy of an item, attached at its parent's points.
//
// A `part` is an index in tree order (depth first, points as declared), so attaching or detaching
// renumbers the later parts. A `point` is an index into the points of that part's item.
#ifndef TENON_ASSEMBLY_H
#define TENON_ASSEMBLY_H

#include "base.h"
#include "value.h"

#define TENON_ROOT 0u
#define TENON_MAX_PARTS 256
#define TENON_MAX_DEPTH 16             // levels below the root
#define TENON_MAX_TEXT_LENGTH 16777216 // bytes of assembly text: 16 MiB

typedef struct tenon_assembly tenon_assembly;

// Creates an empty `*assembly`. Give it a root with tenon_assembly_start, _parse, _load or _copy.
TENON_API tenon_status tenon_assembly_create(const tenon_db *db, const tenon_allocator *allocator,
                                             tenon_assembly **assembly);
TENON_API void tenon_assembly_destroy(tenon_assembly *assembly);

// Replaces the contents of `assembly` by `item` and its default parts.
TENON_API tenon_status tenon_assembly_start(tenon_assembly *assembly, uint32_t item,
                                            tenon_error *error);

// Replaces the contents of `assembly` by a copy of the subtree of `source` at `part`.
TENON_API tenon_status tenon_assembly_copy(tenon_assembly *assembly, const tenon_assembly *source,
                                           uint32_t part);

// ---- Text: for saves, share codes and the network ----

// Replaces the contents of `assembly` by `text`, such as "rifle+rail2:scope+wear=0.25".
TENON_API tenon_status tenon_assembly_parse(tenon_assembly *assembly, const char *text,
                                            tenon_error *error);

// One loss in a lenient load. It spans a term of the text, unless `reason.status` is:
//   TENON_UNKNOWN_MEMBER   it spans one member of a flags value, whose others were kept;
//   TENON_DEFAULT_REMOVED  its length is 0: a default part made way for what the save holds.
typedef struct tenon_dropped_term {
    uint32_t offset; // in bytes, within the text
    uint32_t length;
    tenon_error reason;
} tenon_dropped_term;

// As tenon_assembly_parse, but for a `text` that may be older than the data: where a part was
// removed or no longer fits, the rest is kept. Sets `*count` to the number of losses, and describes
// the first `capacity` of them in `dropped`. Fails if the root item was removed.
TENON_API tenon_status tenon_assembly_load(tenon_assembly *assembly, const char *text,
                                           tenon_dropped_term *dropped, uint32_t capacity,
                                           uint32_t *count, tenon_error *error);

// Writes the canonical text of `assembly` to `buffer`: equal assemblies give equal text, which
// parses to the same bits. Returns TENON_PAST_LIMIT if it exceeds TENON_MAX_TEXT_LENGTH.
TENON_API tenon_status tenon_assembly_format(const tenon_assembly *assembly, char *buffer,
                                             size_t capacity, size_t *length);

// ---- Editing. A rejected edit reports its reason, and changes nothing. ----

// Attaches a new copy of `item`, with its default parts, at the empty `point` of `part`.
TENON_API tenon_status tenon_attach(tenon_assembly *assembly, uint32_t part, uint32_t point,
                                    uint32_t item, tenon_error *error);

// Returns what tenon_attach would, without changing `assembly`.
TENON_API tenon_status tenon_can_attach(const tenon_assembly *assembly, uint32_t part,
                                        uint32_t point, uint32_t item, tenon_error *error);

// Attaches `item` at the first empty point that it fits, and never replaces a part. Sets `*placed`,
// unless that is NULL, to the index of the new part.
TENON_API tenon_status tenon_attach_anywhere(tenon_assembly *assembly, uint32_t item,
                                             uint32_t *placed, tenon_error *error);

// As tenon_attach_anywhere, but if no empty point fits, `item` replaces the first unlocked default
// part that it can. That subtree becomes the contents of `removed`, which is otherwise left empty.
// If `removed` is NULL, no part is replaced.
TENON_API tenon_status tenon_attach_or_swap(tenon_assembly *assembly, uint32_t item,
                                            tenon_assembly *removed, uint32_t *placed,
                                            tenon_error *error);

// Attaches a copy of `incoming`, with its instance values, at `point` of `part`, whether that is
// filled or not. The previous subtree becomes the contents of `removed` (or NULL), which is left
// empty if there was none. `removed` may be `incoming`, which exchanges the two.
TENON_API tenon_status tenon_swap(tenon_assembly *assembly, uint32_t part, uint32_t point,
                                  const tenon_assembly *incoming, tenon_assembly *removed,
                                  tenon_error *error);

// Removes the subtree at `part`. It becomes the contents of `removed`, unless that is NULL.
TENON_API tenon_status tenon_detach(tenon_assembly *assembly, uint32_t part,
                                    tenon_assembly *removed, tenon_error *error);

// ---- Instance values: the base of a stat on one part, overriding its item's ----

// Sets `stat` of `part` to `value`. Returns TENON_PAST_LIMIT if a text value would make the
// assembly too long to save.
TENON_API tenon_status tenon_own_set(tenon_assembly *assembly, uint32_t part, uint32_t stat,
                                     const tenon_value *value);

// As tenon_own_set, where `number` is a number, a bool (0 or 1) or a choice's member id. Changing
// an existing instance value allocates nothing.
TENON_API tenon_status tenon_own_set_number(tenon_assembly *assembly, uint32_t part, uint32_t stat,
                                            double number);

// Reads the instance value of `stat` on `part`; `value->number` is NaN if there is none. The
// pointers in `value` are valid until `assembly` changes.
TENON_API tenon_status tenon_own_get(const tenon_assembly *assembly, uint32_t part, uint32_t stat,
                                     tenon_value *value);

TENON_API tenon_status tenon_own_clear(tenon_assembly *assembly, uint32_t part, uint32_t stat);

// Draws the `rolls` of the subtree at `part` as instance values, and keeps those already drawn. A
// draw depends only on `seed`, the stat's name and the path from `part`, so it is the same on every
// platform and after a rebuild.
TENON_API tenon_status tenon_roll(tenon_assembly *assembly, uint32_t part, uint64_t seed);

// ---- Inspection ----

typedef struct tenon_part_info {
    uint32_t size;
    uint32_t item;
    uint32_t parent; // TENON_NONE for the root, as is the point
    uint32_t point;  // of the parent
    uint32_t host;   // the top part of its object: the root, or a part in an `equip` point
    uint32_t depth;
    uint32_t end; // its descendants have the indexes above its own and below this
} tenon_part_info;

TENON_API uint32_t tenon_part_count(const tenon_assembly *assembly);
TENON_API tenon_status tenon_part_get(const tenon_assembly *assembly, uint32_t part,
                                      tenon_part_info *info);

// Returns the child of `part` at `point`, or TENON_NONE.
TENON_API uint32_t tenon_part_at(const tenon_assembly *assembly, uint32_t part, uint32_t point);

// These convert between `part` and its path: "" for the root, or else such as "barrel.muzzle".
TENON_API tenon_status tenon_part_find(const tenon_assembly *assembly, const char *path,
                                       uint32_t *part, tenon_error *error);
TENON_API tenon_status tenon_part_path(const tenon_assembly *assembly, uint32_t part, char *buffer,
                                       size_t capacity, size_t *length);

#endif
