#include "containment.h"

static inline void toggle_in_slices(tn_grid_slice *slices, tn_grid_cell cell, uint64_t bit) {
    slices[cell.x].x ^= bit;
    slices[cell.y].y ^= bit;
    slices[cell.z].z ^= bit;
}

// Toggles each piece's bit at its first slice and after its last, then takes the prefix XOR.
static void fill_grid_batch(const tn_grid *grid, tn_grid_batch *batch, const tn_placed *pieces,
                            uint32_t count, tn_vec3 pad) {
    tn_grid_slice *slices = memset(batch->slices, 0, (grid->last_slice + 2) * sizeof *slices);
    for (uint32_t i = 0; i < count; i++) {
        tn_grid_cell first = tn_grid_find_cell(grid, tn_vec3_sub(pieces[i].bounds.low, pad));
        tn_grid_cell last = tn_grid_find_cell(grid, tn_vec3_add(pieces[i].bounds.high, pad));
        toggle_in_slices(slices, first, (uint64_t)1 << i);
        toggle_in_slices(slices + 1, last, (uint64_t)1 << i);
    }
    tn_grid_slice prefix = {0, 0, 0};
    for (const tn_grid_slice *end = slices + grid->last_slice + 1; slices < end; slices++) {
        prefix = (tn_grid_slice){prefix.x ^ slices->x, prefix.y ^ slices->y, prefix.z ^ slices->z};
        *slices = prefix;
    }
    batch->active = UINT64_MAX;
}

void tn_grid_fill(tn_grid *grid, const tn_placed *pieces, uint32_t count, const tn_bounds *all,
                  double margin) {
    // With few pieces, fine slices cost more to fill than they save.
    grid->last_slice = (grid->batch_count > 1 ? TN_GRID_SLICES : TN_GRID_SLICES / 4) - 1;
    tn_vec3 pad = {margin, margin, margin};
    grid->corner = tn_vec3_sub(all->low, pad);
    tn_vec3 size = tn_vec3_sub(tn_vec3_add(all->high, pad), grid->corner);
    double last = grid->last_slice;
    grid->scale = (tn_vec3){last / size.x, last / size.y, last / size.z};
    for (uint32_t first = 0; first < count; first += TN_GRID_BATCH) {
        fill_grid_batch(grid, &grid->batches[first / TN_GRID_BATCH], pieces + first,
                        count - first < TN_GRID_BATCH ? count - first : TN_GRID_BATCH, pad);
    }
}
