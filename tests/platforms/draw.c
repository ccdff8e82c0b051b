// C leaves the order of a call's arguments open, so no expression in this directory draws twice.
#include "draw.h"

#include "support.h"

double draw_number(random_state *random, double size) {
    return ((double)(draw_random(random) >> 11) / 0x1p52 - 1) * size;
}

static void draw_part(random_state *random, const tenon_db *db, tenon_assembly *assembly,
                      uint32_t part, uint32_t point) {
    uint32_t items = tenon_item_count(db), chosen = TENON_NONE, fitting = 0;
    uint32_t there = tenon_part_at(assembly, part, point);
    if (there != TENON_NONE && tenon_detach(assembly, there, nullptr, nullptr) != TENON_OK) {
        return;
    }
    for (uint32_t item = 0; item < items; item++) {
        if (tenon_can_attach(assembly, part, point, item, nullptr) == TENON_OK &&
            draw_random_below(random, ++fitting) == 0) {
            chosen = item;
        }
    }
    if (chosen != TENON_NONE) {
        require_ok(tenon_attach(assembly, part, point, chosen, nullptr));
    }
}

void draw_assembly(random_state *random, const tenon_db *db, uint32_t item,
                   tenon_assembly *assembly) {
    require_ok(tenon_assembly_start(assembly, item, nullptr));
    for (uint32_t part = 0; part < tenon_part_count(assembly); part++) {
        uint32_t points = get_item_info(db, get_part_info(assembly, part).item).point_count;
        for (uint32_t point = 0; point < points; point++) {
            if (draw_random_chance(random, 75)) {
                draw_part(random, db, assembly, part, point);
            }
        }
    }
    require_ok(tenon_roll(assembly, TENON_ROOT, draw_random(random)));
}

void draw_context(random_state *random, const tenon_db *db, tenon_context *context) {
    for (uint32_t variable = 0; variable < tenon_variable_count(db); variable++) {
        tenon_value value;
        require_ok(tenon_variable_default(db, variable, &value));
        if (value.type == TENON_NUMBER) {
            require_ok(tenon_context_set_number(context, variable, 2 + draw_number(random, 2)));
        } else if (value.type == TENON_BOOL || value.type == TENON_CHOICE) {
            uint32_t ways = value.type == TENON_BOOL ? 2 : tenon_member_count(db, value.domain);
            require_ok(
                tenon_context_set_number(context, variable, draw_random_below(random, ways)));
        }
    }
}
