#include "lower.h"

#include "../base/memory.h"

// Returns the option under which a modifier is indexed: its source part, or that part's parent,
// host or wearer, or the root. TENON_NONE if it has no target.
static uint32_t find_modifier_bucket(const tn_option *options, uint32_t source, uint32_t target) {
    uint32_t host = options[source].host;
    switch (target) {
    case TENON_TO_HOST: return host == source ? TENON_NONE : host;
    case TENON_TO_PARENT: return host == source ? TENON_NONE : options[source].parent;
    case TENON_TO_CHILDREN:
    case TENON_TO_SELF: return source;
    case TENON_TO_WEARER: return host == TN_ROOT_OPTION ? TENON_NONE : options[host].parent;
    case TENON_TO_OBJECT: return host;
    default: return TN_ROOT_OPTION;
    }
}

static void index_modifier(tn_lowering *job, uint32_t item, uint32_t position, uint32_t stat,
                           uint32_t target) {
    const tn_option *options = job->space->options.data;
    // Modifiers that target only the bucket's option are all indexed as `self`.
    bool keeps_target = target == TENON_TO_CHILDREN || target >= TENON_TO_OBJECT;
    for (uint32_t at = tn_get_first_option(job->space, item); at != TENON_NONE;
         at = options[at].next_with_item) {
        uint32_t key[] = {stat, find_modifier_bucket(options, at, target),
                          keeps_target ? target : TENON_TO_SELF};
        job->graph->work += 32;
        if (key[1] != TENON_NONE && tn_is_live(job->graph->decisions, at) &&
            TN_ADD(job->pool, job->indexed_modifiers,
                   (tn_indexed_modifier){at, position,
                                         tn_table_get(&job->modifier_buckets, key, 3)})) {
            tn_table_put(job->pool, &job->modifier_buckets, key, 3,
                         job->indexed_modifiers.count - 1);
        }
    }
}

static void index_stat_modifiers(tn_lowering *job, uint32_t stat) {
    const tn_search_domain *domain = job->space->domain;
    for (uint32_t i = domain->items.count; i-- > 0 && !tn_is_graph_exhausted(job->graph);) {
        tn_entries entries = tn_get_modifier_entries(domain->db, domain->items.data[i]);
        for (uint32_t position = entries.count; position-- > 0;) {
            if (tn_get_entry_stat(&entries, entries.data[position]) == stat &&
                !tn_is_graph_exhausted(job->graph)) {
                index_modifier(job, domain->items.data[i], position, stat,
                               tn_decode_modifier(domain->db, &entries, position).target);
            }
        }
        job->graph->work += 1 + entries.count;
    }
    job->is_indexed[stat] = true;
}

// Whether `a` and `b` descend from different options of one socket.
static bool are_mutually_exclusive(const tn_option *options, uint32_t a, uint32_t b) {
    while (options[a].depth > options[b].depth) {
        a = options[a].parent;
    }
    while (options[b].depth > options[a].depth) {
        b = options[b].parent;
    }
    while (options[a].parent != options[b].parent) {
        a = options[a].parent;
        b = options[b].parent;
    }
    return a != b && options[a].socket == options[b].socket;
}

static void add_incoming_modifier(const tn_lowered_stat *subject, tn_indexed_modifier entry) {
    tn_lowering *job = subject->job;
    const tn_option *options = job->space->options.data;
    const tn_option *source = &options[entry.option];
    tn_entries entries = tn_get_modifier_entries(subject->db, source->item);
    tn_modifier modifier = tn_decode_modifier(subject->db, &entries, entry.position);
    subject->graph->work += 16 + tn_get_list(subject->db, modifier.only).count;
    if (!tn_matches_tag_filter(subject->db, options[subject->option].item, modifier.only) ||
        are_mutually_exclusive(options, entry.option, subject->option)) {
        return;
    }
    uint32_t active =
        tn_lower_program(job, entry.option, tn_get_item_traits(subject->db, source->item)->active);
    uint32_t condition =
        tn_make_conditional(subject->graph, TN_FORMULA_SELECT, active,
                            tn_lower_program(job, entry.option, modifier.condition), TN_ZERO);
    if (!tn_contains_value(tn_get_interval(subject->graph, condition), 1)) {
        return;
    }
    uint32_t value = modifier.program == TENON_NONE
                         ? tn_make_constant(subject->graph, modifier.constant)
                         : tn_lower_program(job, entry.option, modifier.program);
    tn_incoming_modifier incoming = {
        {entry.option, tn_lower_member(job, value, subject->member), condition},
        modifier.op,
        modifier.stack,
        modifier.priority,
        (uint64_t)source->depth << 32 | source->item,
        (uint64_t)entry.option << 32 | entry.position};
    (void)TN_ADD(job->pool, job->incoming, incoming);
}

static void add_bucket_modifiers(const tn_lowered_stat *subject, uint32_t bucket, uint32_t target) {
    tn_lowering *job = subject->job;
    for (uint32_t at =
             tn_table_get(&job->modifier_buckets, (uint32_t[]){subject->stat, bucket, target}, 3);
         at != TENON_NONE && !tn_is_graph_exhausted(job->graph);
         at = job->indexed_modifiers.data[at].next) {
        add_incoming_modifier(subject, job->indexed_modifiers.data[at]);
    }
}

// By operation; then by descending precedence for replacements, or else by option and position.
static bool is_incoming_before(const tn_incoming_modifier *a, const tn_incoming_modifier *b) {
    if (a->op != b->op) {
        uint32_t a_phase = tn_get_operation(a->op)->phase;
        uint32_t b_phase = tn_get_operation(b->op)->phase;
        return a_phase != b_phase ? a_phase < b_phase : tn_is_inverse_op(b->op);
    }
    if (!tn_is_replacing_op(a->op)) {
        return a->sequence < b->sequence;
    }
    return a->priority != b->priority ? a->priority > b->priority
           : a->rank != b->rank       ? a->rank > b->rank
                                      : a->sequence > b->sequence;
}

TN_DEFINE_SORT(sort_incoming_modifiers, tn_incoming_modifier, is_incoming_before)

void tn_find_incoming_modifiers(tn_lowered_stat *subject) {
    tn_lowering *job = subject->job;
    const tn_option *option = &job->space->options.data[subject->option];
    if (!job->is_indexed[subject->stat]) {
        index_stat_modifiers(job, subject->stat);
    }
    subject->first = job->incoming.count;
    add_bucket_modifiers(subject, subject->option, TENON_TO_SELF);
    if (option->host != subject->option) {
        add_bucket_modifiers(subject, option->parent, TENON_TO_CHILDREN);
    }
    add_bucket_modifiers(subject, option->host, TENON_TO_OBJECT);
    add_bucket_modifiers(subject, TN_ROOT_OPTION, TENON_TO_ALL);
    subject->end = job->incoming.count;
    if (subject->end > subject->first) {
        sort_incoming_modifiers(job->incoming.data + subject->first, subject->end - subject->first);
    }
    for (uint32_t i = subject->first; i < subject->end; i++) {
        subject->ops |= 1u << job->incoming.data[i].op;
    }
}
