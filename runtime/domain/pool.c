#include "pool.h"

typedef struct tn_pool_block {
    struct tn_pool_block *next;
    struct tn_pool_block **link; // the pointer to this block
    uint64_t size;               // including this header
} tn_pool_block;

static void link_pool_block(tn_pool *pool, tn_pool_block *block) {
    block->next = pool->blocks;
    block->link = &pool->blocks;
    if (block->next) {
        block->next->link = &block->next;
    }
    pool->blocks = block;
}

static void unlink_pool_block(const tn_pool_block *block) {
    TN_ASSERT(*block->link == block);
    *block->link = block->next;
    if (block->next) {
        block->next->link = block->link;
    }
}

static void *reallocate_in_pool(void *context, void *memory, size_t old_size, size_t new_size) {
    tn_pool *pool = context;
    tn_pool_block *old = memory ? (tn_pool_block *)memory - 1 : NULL;
    if (old) {
        unlink_pool_block(old);
    }
    size_t size = new_size > 0 ? new_size + sizeof *old : 0;
    tn_pool_block *block =
        pool->source.reallocate(pool->source.context, old, old ? old_size + sizeof *old : 0, size);
    if (size == 0) {
        return NULL;
    }
    if (!block) {
        pool->has_failed = true;
        if (old) {
            link_pool_block(pool, old);
        }
        return NULL;
    }
    block->size = size;
    link_pool_block(pool, block);
    return block + 1;
}

void tn_pool_init(tn_pool *pool, const tn_memory *source) {
    *pool = (tn_pool){.memory = {reallocate_in_pool, pool}, .source = *source};
}

void tn_pool_release(tn_pool *pool) {
    for (tn_pool_block *block = pool->blocks, *next; block; block = next) {
        next = block->next;
        tn_free(&pool->source, block, (size_t)block->size);
    }
    pool->blocks = NULL;
}

bool tn_zero_ids(tn_pool *pool, tn_ids *ids, size_t count) {
    if (!TN_RESERVE(&pool->memory, *ids, count + 1)) {
        pool->has_failed = true;
        return false;
    }
    memset(ids->data, 0, count * sizeof *ids->data);
    ids->count = (uint32_t)count;
    return true;
}

enum {
    TABLE_VALUE,
    TABLE_LENGTH,
    TABLE_KEY
};

// Returns the entry that has `key`, or NULL.
static uint32_t *find_table_entry(const tn_table *table, const uint32_t *key, uint32_t length,
                                  uint32_t hash) {
    tn_probe probe = {.hash = hash};
    for (uint32_t offset; (offset = tn_find_next_in_index(&table->index, &probe)) != TENON_NONE;) {
        uint32_t *entry = table->entries.data + offset;
        if (entry[TABLE_LENGTH] == length &&
            memcmp(entry + TABLE_KEY, key, length * sizeof *key) == 0) {
            return entry;
        }
    }
    return NULL;
}

uint32_t tn_table_get(const tn_table *table, const uint32_t *key, uint32_t length) {
    const uint32_t *entry = find_table_entry(table, key, length, tn_hash_words(key, length));
    return entry ? entry[TABLE_VALUE] : TENON_NONE;
}

void tn_table_put(tn_pool *pool, tn_table *table, const uint32_t *key, uint32_t length,
                  uint32_t value) {
    uint32_t hash = tn_hash_words(key, length);
    uint32_t *entry = find_table_entry(table, key, length, hash);
    if (!entry) {
        uint32_t offset = table->entries.count;
        if (!TN_RESERVE(&pool->memory, table->entries, (size_t)offset + TABLE_KEY + length) ||
            !tn_insert_into_index(&pool->memory, &table->index, hash, offset)) {
            pool->has_failed = true;
            return;
        }
        entry = table->entries.data + offset;
        entry[TABLE_LENGTH] = length;
        memcpy(entry + TABLE_KEY, key, length * sizeof *key);
        table->entries.count += TABLE_KEY + length;
    }
    entry[TABLE_VALUE] = value;
}
