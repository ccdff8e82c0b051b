// Serializes a file's trees for the build cache. An entry is the node count, then the nodes in
// preorder. Text is stored as offsets into the source, which is loaded again with the entry, so
// most nodes are a few one-byte deltas.
#include "read.h"

enum {
    KIND_MASK = 3,
    HAS_KEY = 4,
    KEY_IS_QUOTED = 8,
    TEXT_IS_QUOTED = 16,
    IS_LONG = 32 // a long_node follows this byte; otherwise it starts a short_node
};

// The key and the text are in the source, at their locations or after a quote there.
typedef struct short_node {
    uint8_t tag;
    uint8_t flags;
    uint8_t key_delta; // from the previous node's location
    uint8_t key_length;
    uint8_t value_delta; // from the key's location
    uint8_t length;
} short_node;

// Offsets into the source are 1-based. Text with offset 0 is stored after the record.
typedef struct long_node {
    uint32_t key_location, key_offset, key_length;
    uint32_t location, text_offset, length;
    uint32_t flags;
} long_node;

// ---- Packing ----

typedef struct packer {
    tn_arena *arena;
    const tn_source *source;
    tn_location previous;
    uint32_t node_count;
    size_t limit; // aliases are expanded, and an entry that exceeds this size is not cached
    TN_ARRAY(char) bytes;
} packer;

static inline void write_bytes(packer *p, const void *bytes, size_t size) {
    TN_ENSURE(p->arena, p->bytes, p->bytes.count + size);
    memcpy(p->bytes.data + p->bytes.count, bytes, size);
    p->bytes.count += (uint32_t)size;
}

static uint32_t get_text_offset(const packer *p, const char *at) {
    uintptr_t offset = (uintptr_t)at - (uintptr_t)p->source->text.data;
    return offset <= p->source->text.length ? (uint32_t)offset + 1 : 0;
}

static uint32_t get_location_offset(const packer *p, tn_location location) {
    return location == TN_NO_LOCATION ? 0 : location - p->source->start + 1;
}

// Returns 1 for quoted text, 0 for bare text, and more for text that is not at `location`.
static uint32_t get_distance_to_text(const packer *p, const char *at, tn_location location) {
    uint32_t offset = get_text_offset(p, at);
    return offset > 0 && location != TN_NO_LOCATION ? offset - get_location_offset(p, location) : 2;
}

static bool write_short_node(packer *p, const tn_node *node) {
    tn_location from = node->key ? node->key_location : p->previous;
    uint32_t key_delta = from - p->previous;
    uint32_t value_delta = node->location - from;
    uint32_t key_quote = node->key ? get_distance_to_text(p, node->key, node->key_location) : 0;
    uint32_t quote =
        node->kind == TN_SCALAR ? get_distance_to_text(p, node->text, node->location) : 0;
    if ((key_delta | value_delta | node->key_length | node->length) > UINT8_MAX ||
        (key_quote | quote) > 1 || node->location == TN_NO_LOCATION ||
        (!node->key && node->key_location != TN_NO_LOCATION)) {
        return false;
    }
    uint32_t tag = node->kind | (node->key ? HAS_KEY : 0u) | key_quote * KEY_IS_QUOTED |
                   quote * TEXT_IS_QUOTED;
    short_node packed = {(uint8_t)tag,         node->flags,
                         (uint8_t)key_delta,   (uint8_t)node->key_length,
                         (uint8_t)value_delta, (uint8_t)node->length};
    write_bytes(p, &packed, sizeof packed);
    return true;
}

static void write_long_node(packer *p, const tn_node *node) {
    uint8_t tag = (uint8_t)(IS_LONG | node->kind | (node->key ? HAS_KEY : 0));
    long_node packed = {.key_location = get_location_offset(p, node->key_location),
                        .key_offset = get_text_offset(p, node->key),
                        .key_length = node->key_length,
                        .location = get_location_offset(p, node->location),
                        .text_offset = node->kind == TN_SCALAR ? get_text_offset(p, node->text) : 0,
                        .length = node->length,
                        .flags = node->flags};
    write_bytes(p, &tag, sizeof tag);
    write_bytes(p, &packed, sizeof packed);
    if (node->key && packed.key_offset == 0) {
        write_bytes(p, node->key, node->key_length);
    }
    if (node->kind == TN_SCALAR && packed.text_offset == 0) {
        write_bytes(p, node->text, node->length);
    }
}

static void pack_nodes(packer *p, const tn_node *nodes, uint32_t count) {
    p->node_count += count;
    for (uint32_t i = 0; i < count && p->bytes.count <= p->limit; i++) {
        const tn_node *node = &nodes[i];
        if (!write_short_node(p, node)) {
            write_long_node(p, node);
        }
        p->previous = node->location == TN_NO_LOCATION ? p->previous : node->location;
        if (node->kind != TN_SCALAR) {
            pack_nodes(p, node->children, node->length);
        }
    }
}

void tn_put_trees(tn_cache *cache, tn_arena *arena, uint64_t digest, const tn_source *source,
                  const tn_node *documents) {
    packer p = {arena, source, source->start, .limit = source->text.length * 3 + 4096};
    TN_ENSURE(arena, p.bytes, source->text.length + sizeof p.node_count);
    p.bytes.count = sizeof p.node_count;
    pack_nodes(&p, documents, 1);
    memcpy(p.bytes.data, &p.node_count, sizeof p.node_count);
    if (p.bytes.count <= p.limit) {
        tn_cache_put(cache, arena, TN_CACHED_TREE, digest, (tn_text){p.bytes.data, p.bytes.count});
    }
}

// ---- Unpacking ----

typedef struct unpacker {
    tn_arena *arena;
    const char *text;
    tn_location start;
    uint32_t previous; // the previous node's offset in `text`
    const char *next;
    tn_node *next_node;
} unpacker;

static void read_short_node(unpacker *u, tn_node *node) {
    short_node packed;
    memcpy(&packed, u->next, sizeof packed);
    u->next += sizeof packed;
    uint32_t key = u->previous + packed.key_delta;
    uint32_t value = key + packed.value_delta;
    bool has_key = packed.tag & HAS_KEY;
    u->previous = value;
    node->key = has_key ? u->text + key + ((packed.tag & KEY_IS_QUOTED) != 0) : nullptr;
    node->text = u->text + value + ((packed.tag & TEXT_IS_QUOTED) != 0);
    node->length = packed.length;
    node->key_location = has_key ? u->start + key : TN_NO_LOCATION;
    node->location = u->start + value;
    node->key_length = packed.key_length;
    node->kind = packed.tag & KIND_MASK;
    node->flags = packed.flags;
}

static const char *read_text(unpacker *u, uint32_t offset, uint32_t length) {
    if (offset > 0) {
        return u->text + offset - 1;
    }
    u->next += length;
    return tn_arena_copy_string(u->arena, (tn_text){u->next - length, length});
}

static tn_location get_location(const unpacker *u, uint32_t offset) {
    return offset == 0 ? TN_NO_LOCATION : u->start + offset - 1;
}

static void read_long_node(unpacker *u, tn_node *node) {
    uint8_t tag = (uint8_t)*u->next;
    long_node packed;
    memcpy(&packed, u->next + sizeof tag, sizeof packed);
    u->next += sizeof tag + sizeof packed;
    u->previous = packed.location == 0 ? u->previous : packed.location - 1;
    *node = (tn_node){.length = packed.length,
                      .key_location = get_location(u, packed.key_location),
                      .location = get_location(u, packed.location),
                      .key_length = (uint16_t)packed.key_length,
                      .kind = tag & KIND_MASK,
                      .flags = (uint8_t)packed.flags};
    node->key = tag & HAS_KEY ? read_text(u, packed.key_offset, packed.key_length) : nullptr;
    node->text =
        node->kind == TN_SCALAR ? read_text(u, packed.text_offset, packed.length) : nullptr;
}

static const tn_node *unpack_nodes(unpacker *u, uint32_t count) {
    tn_node *nodes = u->next_node;
    u->next_node += count;
    for (tn_node *node = nodes; node != nodes + count; node++) {
        if (TN_UNLIKELY(*u->next & IS_LONG)) {
            read_long_node(u, node);
        } else {
            read_short_node(u, node);
        }
        if (node->kind != TN_SCALAR) {
            node->children = unpack_nodes(u, node->length);
        }
    }
    return nodes;
}

bool tn_get_trees(tn_cache *cache, tn_arena *arena, uint64_t digest, const tn_source *source,
                  tn_node *documents) {
    size_t size = 0;
    char *bytes = tn_cache_get(cache, arena, TN_CACHED_TREE, digest, &size);
    if (!bytes) {
        return false;
    }
    uint32_t node_count;
    memcpy(&node_count, bytes, sizeof node_count);
    unpacker u = {arena, source->text.data, source->start, .next = bytes + sizeof node_count,
                  .next_node = tn_arena_allocate(arena, node_count * sizeof(tn_node))};
    *documents = *unpack_nodes(&u, 1);
    tn_arena_free(arena, bytes, size);
    cache->reuse_counts[TN_CACHED_TREE]++;
    return true;
}
