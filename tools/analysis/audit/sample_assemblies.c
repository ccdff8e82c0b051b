#include "audit_context.h"

enum {
    MAX_ROUNDS = 8,
    PROVIDERS_PER_CLASS = 4, // more than one, as a host may reject some
    MAX_PROVIDERS = 64
};

typedef struct tn_point_class_state {
    uint32_t new_in_sample;  // the latest sample in which it was new
    uint32_t open_point;     // the latest that has it, perhaps of an earlier sample
    uint32_t provider_count; // while providers are being listed
    bool has_providers;      // they have been listed
    tn_ids providers;        // parts that go in such a point, and have points of their own
} tn_point_class_state;

static uint32_t reverse_bits(uint32_t number, uint32_t bits) {
    uint32_t reversed = 0;
    for (uint32_t bit = 0; bit < bits; bit++) {
        reversed = reversed << 1 | (number >> bit & 1);
    }
    return reversed;
}

static void list_hosts(tn_sample_iterator *samples, bool is_loose) {
    const tn_analysis_context *analysis = samples->host_search->analysis;
    uint32_t bits = tn_count_stat_bits(analysis->db->items.count);
    for (uint32_t i = 0; i < 1u << bits; i++) {
        uint32_t item = reverse_bits(i, bits);
        if (item < analysis->db->items.count && tn_get_item_points(analysis->db, item).count > 0 &&
            samples->host_search->is_loose[item] == is_loose) {
            TN_PUSH(analysis->arena, samples->hosts, item);
        }
    }
}

void tn_begin_samples(tn_sample_iterator *samples, const tn_host_search *host_search) {
    tn_analysis_context *analysis = host_search->analysis;
    uint32_t count = analysis->db->joint_rules.count;
    *samples = (tn_sample_iterator){.assembly = tn_create_arena_assembly(analysis),
                                    .host_search = host_search,
                                    .point_classes = TN_NEW(analysis->arena, uint32_t, count),
                                    .states = TN_NEW(analysis->arena, tn_point_class_state, count),
                                    .round = MAX_ROUNDS};
    tn_hash_interner class_ids = {};
    for (uint32_t i = 0; i < count; i++) {
        const tn_joint_rule *rule = &analysis->db->joint_rules.data[i];
        uint64_t hash =
            tn_mix_word(tn_mix_word(rule->flags & TN_JOINT_EQUIP, rule->kind), rule->tags);
        samples->point_classes[i] = tn_intern_hash(analysis->arena, &class_ids, hash);
    }
    list_hosts(samples, false);
    list_hosts(samples, true);
}

static uint32_t get_point_class(const tn_sample_iterator *samples, const tn_joint_rule *rule) {
    return samples->point_classes[rule - samples->host_search->analysis->db->joint_rules.data];
}

static tn_point_class_state *get_point_state(const tn_sample_iterator *samples, uint32_t item,
                                             uint32_t point) {
    return &samples->states[get_point_class(
        samples, tn_get_point_rule(samples->host_search->analysis->db, item, point))];
}

static const tn_ids *list_providers(tn_sample_iterator *samples, const tn_joint_rule *rule) {
    tn_analysis_context *analysis = samples->host_search->analysis;
    tn_point_class_state *state = &samples->states[get_point_class(samples, rule)];
    if (state->has_providers) {
        return &state->providers;
    }
    state->has_providers = true;
    tn_list_candidates(&analysis->parts, analysis->db, &analysis->memory, rule, TENON_NONE,
                       &samples->candidates);
    TN_EACH (const uint32_t, item, samples->candidates) {
        bool is_needed = false;
        for (uint32_t i = 0; i < tn_get_item_points(analysis->db, *item).count; i++) {
            is_needed |= get_point_state(samples, *item, i)->provider_count < PROVIDERS_PER_CLASS;
        }
        if (!is_needed || state->providers.count == MAX_PROVIDERS ||
            tn_match_point(analysis->db, rule, *item) != TENON_OK) {
            continue;
        }
        TN_PUSH(analysis->arena, state->providers, *item);
        for (uint32_t i = 0; i < tn_get_item_points(analysis->db, *item).count; i++) {
            get_point_state(samples, *item, i)->provider_count++;
        }
    }
    TN_EACH (const uint32_t, item, state->providers) {
        for (uint32_t i = 0; i < tn_get_item_points(analysis->db, *item).count; i++) {
            get_point_state(samples, *item, i)->provider_count = 0;
        }
    }
    return &state->providers;
}

// Returns whether any of its point classes is new. With `marks_as_seen`, none is afterwards.
static bool has_new_point_classes(tn_sample_iterator *samples, uint32_t item, bool marks_as_seen) {
    bool has_new_class = false;
    for (uint32_t i = 0; i < tn_get_item_points(samples->host_search->analysis->db, item).count;
         i++) {
        tn_point_class_state *state = get_point_state(samples, item, i);
        bool is_new = state->new_in_sample < samples->first_sample;
        state->new_in_sample = is_new && marks_as_seen ? samples->sample : state->new_in_sample;
        has_new_class |= is_new;
    }
    return has_new_class;
}

// A part that leads only to new points two levels down is not found, unless it has new ones too.
static bool attach_providers(tn_sample_iterator *samples) {
    tenon_assembly *assembly = samples->assembly;
    bool has_attached = false;
    for (tn_site site = {}; tn_advance_site(assembly, &site);) {
        const tn_ids *providers = list_providers(samples, site.rule);
        TN_EACH (const uint32_t, item, *providers) {
            if (has_new_point_classes(samples, *item, false) &&
                tn_try_attach(assembly, &site, *item)) {
                has_new_point_classes(samples, *item, true);
                site = tn_get_site(assembly, site.part, site.point);
                has_attached = true;
                break;
            }
        }
    }
    return has_attached;
}

static void add_open_point(tn_sample_iterator *samples, const tn_site *site) {
    uint32_t point_class = get_point_class(samples, site->rule);
    tn_point_class_state *state = &samples->states[point_class];
    tn_open_point *earlier = state->open_point < samples->open_points.count
                                 ? &samples->open_points.data[state->open_point]
                                 : nullptr;
    if (earlier && earlier->point_class == point_class && earlier->site.part == site->part &&
        earlier->site.first == earlier->site.end && site->first == site->end) {
        earlier->twin = earlier->twin == TENON_NONE ? site->point : earlier->twin;
        return;
    }
    state->new_in_sample =
        state->new_in_sample < samples->first_sample ? samples->sample : state->new_in_sample;
    state->open_point = samples->open_points.count;
    TN_PUSH(
        samples->host_search->analysis->arena, samples->open_points,
        (tn_open_point){*site, point_class, TENON_NONE, state->new_in_sample == samples->sample});
}

static bool begin_sample(tn_sample_iterator *samples) {
    uint32_t host = samples->hosts.data[samples->hosts_begun - 1];
    samples->sample++;
    if (samples->round == 0) {
        samples->first_sample = samples->host_search->is_loose[host] ? 1 : samples->sample;
    }
    return tenon_assembly_start(samples->assembly, host, nullptr) == TENON_OK &&
           (samples->round++ == 0 || attach_providers(samples));
}

bool tn_find_next_sample(tn_sample_iterator *samples) {
    while (samples->round == MAX_ROUNDS || !begin_sample(samples)) {
        if (samples->hosts_begun == samples->hosts.count) {
            return false;
        }
        samples->hosts_begun++;
        samples->round = 0;
    }
    samples->open_points.count = 0;
    for (tn_site site = {}; tn_advance_site(samples->assembly, &site);) {
        if (tn_is_empty_or_default(samples->assembly, &site) &&
            tn_check_unlocked(samples->assembly, &site, nullptr) == TENON_OK) {
            add_open_point(samples, &site);
        }
    }
    return true;
}

tn_site tn_remap_site(const tenon_assembly *before, const tenon_assembly *after,
                      const tn_site *filled, const tn_site *site) {
    uint32_t shift = site->part >= filled->end ? after->parts.count - before->parts.count : 0;
    return tn_get_site(after, site->part + shift, site->point);
}
