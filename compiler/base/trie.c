#include "names.h"

enum {
    FORWARDS,
    BACKWARDS
};

static uint32_t find_or_add_child(tn_trie *trie, uint32_t parent, char byte) {
    uint32_t first = trie->nodes.data[parent].first_child;
    uint32_t count = trie->nodes.data[parent].child_count;
    for (uint32_t child = first; child < first + count; child++) {
        if (trie->nodes.data[child].byte == byte) {
            return child;
        }
    }
    if ((count & (count - 1)) == 0) {
        uint32_t moved = trie->nodes.count;
        trie->nodes.count += count > 0 ? 2 * count : 1;
        TN_ENSURE(trie->arena, trie->nodes, trie->nodes.count);
        memcpy(&trie->nodes.data[moved], &trie->nodes.data[first], count * sizeof(tn_trie_node));
        first = trie->nodes.data[parent].first_child = moved;
    }
    trie->nodes.data[parent].child_count++;
    trie->nodes.data[first + count] = (tn_trie_node){.name = TENON_NONE, .byte = byte};
    return first + count;
}

void tn_trie_add(tn_trie *trie, tn_text name) {
    if (trie->name_count++ == 0) {
        TN_PUSH(trie->arena, trie->nodes, (tn_trie_node){.name = TENON_NONE});
        TN_PUSH(trie->arena, trie->nodes, (tn_trie_node){.name = TENON_NONE});
        trie->rows = tn_arena_allocate(trie->arena, (TENON_MAX_NAME + 1) * sizeof *trie->rows);
    }
    for (uint32_t root = FORWARDS; root <= BACKWARDS && name.length <= TENON_MAX_NAME; root++) {
        uint32_t node = root;
        for (size_t i = 0; i < name.length; i++) {
            node = find_or_add_child(trie, node,
                                     name.data[root == FORWARDS ? i : name.length - 1 - i]);
        }
        trie->nodes.data[node].name = trie->name_count - 1;
    }
}

typedef struct search {
    tn_trie *trie;
    const tn_name *query; // in the direction that is being walked
    size_t max_distance;
    size_t early_max_distance; // the maximum within the first `early_length` bytes of the query
    size_t early_length;
    uint32_t found;
} search;

static uint64_t get_byte_bit(char byte) {
    return (uint64_t)1 << ((uint8_t)byte % 64);
}

// Returns a mask of the bytes that can follow a prefix with no edit left: each must continue a
// match, or complete a transposition. This avoids computing most rows.
static uint64_t compute_next_byte_mask(const search *s, const tn_edit_distance_row *row,
                                       size_t depth, size_t distance) {
    uint64_t bytes = 0;
    for (size_t j = depth > distance ? depth - distance : 0;
         j <= depth + distance && j < s->query->length; j++) {
        bool is_near =
            row->distances[j] <= distance || (depth > 0 && row[-1].distances[j] < distance);
        bytes |= is_near ? get_byte_bit(s->query->data[j]) : 0;
    }
    return bytes;
}

static void visit_node(search *s, const tn_trie_node *node, size_t depth, size_t distance) {
    const tn_trie_node *nodes = s->trie->nodes.data;
    tn_edit_distance_row *row = &s->trie->rows[depth];
    if (node->name < s->found && row->distances[s->query->length] <= s->max_distance) {
        s->found = node->name;
    }
    size_t max_distance =
        depth + s->early_max_distance < s->early_length ? s->early_max_distance : s->max_distance;
    uint64_t bytes =
        distance < max_distance ? UINT64_MAX : compute_next_byte_mask(s, row, depth, distance);
    for (uint32_t child = node->first_child; child < node->first_child + node->child_count;
         child++) {
        s->trie->steps++;
        if (bytes & get_byte_bit(nodes[child].byte)) {
            size_t min_distance = tn_extend_edit_distance_row(
                row + 1, row, depth > 0 ? row - 1 : row, s->query, nodes[child].byte);
            if (min_distance <= max_distance) {
                visit_node(s, &nodes[child], depth + 1, min_distance);
            }
        }
    }
}

// Edits near a root cost the most, as every child there must be tried. One half of the query has at
// most half of the edits, so it is enough to search from each end with a lower limit at first. The
// halves leave a byte between them, so that no transposition is in both.
uint32_t tn_find_nearest_in_trie(tn_trie *trie, const tn_name *query, size_t limit) {
    tn_name reversed = {.length = query->length};
    for (size_t i = 0; i < query->length; i++) {
        reversed.data[i] = query->data[query->length - 1 - i];
    }
    uint32_t found = TENON_NONE;
    for (size_t distance = 0; trie->name_count > 0 && found == TENON_NONE && distance < limit;
         distance++) {
        tn_init_edit_distance_row(trie->rows, query);
        search s = {trie, query, distance, distance / 2, query->length / 2, TENON_NONE};
        visit_node(&s, &trie->nodes.data[FORWARDS], 0, 0);
        if (distance > 0 && query->length > 0) {
            s = (search){trie,   &reversed, distance, (distance - 1) / 2, (query->length - 1) / 2,
                         s.found};
            visit_node(&s, &trie->nodes.data[BACKWARDS], 0, 0);
        }
        found = s.found;
    }
    return found;
}
