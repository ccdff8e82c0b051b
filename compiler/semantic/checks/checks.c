// Proves each check by an exhaustive search for a counterexample.
#include "check_search.h"

#include "compiler/expression/emit.h"
#include "compiler/semantic/field_values.h"
#include "runtime/stats/outcome.h"

enum {
    DEFAULT_STEPS = 20000000,
    TAG_TESTS_PER_STEP = 8 // tag tests that are charged as one step
};

typedef struct check_definition {
    const char *name;
    tn_location location;
    const tn_node *expect;
    tn_ids tags;
    tn_ids claims; // programs: the conjuncts of `expect`
    TN_ARRAY(tn_pinned_value) pins;
    uint64_t steps;
} check_definition;

// ---- Reading ----

static void add_claims(tn_model *model, check_definition *check, const tn_term *term) {
    if (term && term->kind == TN_TERM_AND) {
        add_claims(model, check, term->operands[0]);
        add_claims(model, check, term->operands[1]);
    } else if (term) {
        uint32_t program = tn_emit_program(&model->scope, term, check->expect);
        TN_PUSH(model->arena, check->claims, program);
    }
}

// Sets `pin->id` and `pin->is_stat` from the entry's key. Returns false after an error.
static bool find_pin_target(const tn_model *model, const tn_node *entry, tn_pinned_value *pin) {
    const tn_scope *scope = &model->scope;
    tn_text name = tn_get_node_key(entry);
    pin->id = tn_names_find(scope->stats, name);
    pin->is_stat = pin->id != TENON_NONE;
    if (pin->is_stat && !model->db.stat_traits.data[pin->id].is_state) {
        tn_error(scope->log, entry->key_location,
                 "'with' pins context variables and state stats, and '%.*s' is not 'state'",
                 TN_QUOTED(name));
        return false;
    }
    if (!pin->is_stat) {
        pin->id = tn_expect_name(scope, scope->variables, "context variable or state stat", name,
                                 entry->key_location);
    }
    return pin->id != TENON_NONE && !tn_is_untyped(scope, name);
}

static bool is_pin_in_range(const tn_builder *db, tn_pinned_value pin) {
    double max = pin.is_stat ? db->stats.data[pin.id].max : db->variables.data[pin.id].max;
    double min = pin.is_stat ? db->stats.data[pin.id].min : db->variables.data[pin.id].min;
    return pin.value >= fmin(min, max) && pin.value <= max;
}

static void read_pins(tn_model *model, check_definition *check, const tn_node *node) {
    const tn_scope *scope = &model->scope;
    tn_nodes entries = tn_get_entries(
        scope, node,
        "a mapping of context variables and state stats to values, such as {aiming: true}");
    TN_EACH (const tn_node, entry, entries) {
        tn_pinned_value pin;
        if (!find_pin_target(model, entry, &pin)) {
            continue;
        }
        tn_value_type type = pin.is_stat ? tn_get_stat_type(scope, pin.id)
                                         : (tn_value_type){model->db.variables.data[pin.id].type,
                                                           model->db.variables.data[pin.id].domain};
        const tn_term *term = tn_read_value(scope, entry, type, TN_READS_NOTHING);
        pin.value = tn_is_constant(term) ? term->constant : TN_NO_VALUE;
        if (is_pin_in_range(&model->db, pin)) {
            TN_PUSH(model->arena, check->pins, pin);
        } else if (tn_is_constant(term)) {
            tn_error(scope->log, entry->location, "this is outside the 'min' and 'max' of '%.*s'",
                     TN_QUOTED(tn_get_node_key(entry)));
        } else if (term) {
            tn_error(scope->log, entry->location, "this has no value");
        }
    }
}

static uint64_t read_steps(const tn_scope *scope, const tn_field_value *value) {
    double steps = tn_is_set(value) ? value->number : (double)DEFAULT_STEPS;
    if (steps < 1 || steps > 1e18 || steps != floor(steps)) {
        tn_error(scope->log, value->node->location,
                 "'steps' must be a whole number from 1 to 1e18");
        return 0;
    }
    return (uint64_t)steps;
}

static check_definition read_check(tn_model *model, uint32_t id) {
    const tn_scope *scope = &model->scope;
    const tn_catalog *checks = &model->catalogs[TN_SECTION_CHECKS];
    const tn_field_value *values[TN_CHECK_FIELD_COUNT];
    uint32_t error_count = scope->log->error_count;
    bool is_valid = tn_read_definition(model, TN_SECTION_CHECKS, id, values);
    check_definition check = {.name = checks->names.list.data[id].name,
                              .location = tn_get_definition_location(checks, id),
                              .expect = tn_get_field_node(values[TN_CHECK_EXPECT]),
                              .tags = tn_is_set(values[TN_CHECK_FOR]) ? values[TN_CHECK_FOR]->ids
                                                                      : (tn_ids){}};
    if (is_valid && error_count == scope->log->error_count &&
        (!check.expect || check.tags.count == 0)) {
        tn_error(scope->log, check.location, "a check needs '%s'", check.expect ? "for" : "expect");
    }
    if (check.expect) {
        add_claims(model, &check, tn_read_value(scope, check.expect, TN_BOOL_TYPE, TN_READS_ALL));
    }
    read_pins(model, &check, tn_get_field_node(values[TN_CHECK_WITH]));
    check.steps = read_steps(scope, values[TN_CHECK_STEPS]);
    return check;
}

// ---- Reporting ----

typedef struct check_prover {
    tn_check_searcher searcher;
    tn_fusion_bounds fusion_bounds;
    tn_diagnostics *log;
    const check_definition *check;
} check_prover;

typedef struct claim_result {
    tn_search_verdict verdict;
    // If the listed results of recipes do not decide the claim: why some are missing, and a fused
    // stat that it reads.
    const char *omission_cause;
    uint32_t unlisted_stat;
} claim_result;

static bool is_pinned(const check_definition *check, uint32_t variable) {
    TN_EACH (const tn_pinned_value, pin, check->pins) {
        if (!pin->is_stat && pin->id == variable) {
            return true;
        }
    }
    return false;
}

// Writes the context variables that are pinned or differ from their defaults.
static void write_context_options(tn_writer *writer, const check_prover *prover) {
    const tenon_db *db = &prover->searcher.db;
    const tenon_context *context = prover->searcher.found_context;
    for (uint32_t variable = 0; variable < db->variables.count; variable++) {
        tenon_value value;
        tenon_context_get(context, variable, &value);
        if (is_pinned(prover->check, variable) ||
            context->values.data[variable] != db->variable_defaults.data[variable]) {
            tn_write(writer, " --with ");
            tn_write(writer, tenon_variable_name(db, variable));
            tn_write_char(writer, '=');
            tn_write_escaped_value(writer, db, &value);
        }
    }
}

static const char *format_counterexample(const check_prover *prover) {
    const tenon_assembly *assembly = prover->searcher.found_assembly;
    size_t length;
    tn_writer writer = {};
    tenon_assembly_format(assembly, nullptr, 0, &length);
    write_context_options(&writer, prover);
    char *text = tn_arena_allocate(prover->searcher.model->arena, length + writer.length + 1);
    tenon_assembly_format(assembly, text, length + 1, nullptr);
    writer = (tn_writer){text + length, writer.length + 1, 0};
    write_context_options(&writer, prover);
    tn_writer_finish(&writer, nullptr);
    return text;
}

// Returns the first stat that `program` reads and that has no value, or TENON_NONE.
static uint32_t find_undefined_stat(const check_prover *prover, tenon_outcome *outcome,
                                    uint32_t program) {
    const tenon_db *db = &prover->searcher.db;
    const tn_program *code = &db->programs.data[program];
    for (uint32_t i = code->first; i < code->first + code->count; i++) {
        tn_instruction read = db->code.data[i];
        if (read.opcode >= TN_DO_READ_OWN && read.opcode <= TN_DO_READ_TOTAL) {
            double value;
            tn_require_memory(prover->searcher.model,
                              tn_evaluate_stat(outcome, TENON_ROOT, read.k, &value));
            if (isnan(value)) {
                return read.k;
            }
        }
    }
    return TENON_NONE;
}

static void report_counterexample(const check_prover *prover, uint32_t claim) {
    const tn_check_searcher *searcher = &prover->searcher;
    tn_location location = prover->check->expect->location;
    tn_error(prover->log, location, "check '%s' fails for: %s", prover->check->name,
             format_counterexample(prover));
    tenon_allocator allocator = tn_make_fallible_allocator(searcher->model->arena);
    tenon_outcome *outcome;
    double value;
    tn_require_memory(searcher->model, tenon_outcome_create(&searcher->db, &allocator, &outcome));
    tn_require_memory(searcher->model, tenon_resolve(outcome, searcher->found_assembly,
                                                     searcher->found_context, nullptr));
    tn_require_memory(searcher->model, tn_evaluate_program(outcome, TENON_ROOT, claim, &value));
    if (!isnan(value)) {
        return;
    }
    uint32_t stat = find_undefined_stat(prover, outcome, claim);
    tn_note(prover->log, location,
            "'%s' has no value there, as after a division by 0 or an overflow",
            stat == TENON_NONE ? "expect" : tenon_stat_name(&searcher->db, stat));
}

static void report_undecided(const check_prover *prover, uint32_t item, claim_result result) {
    const check_definition *check = prover->check;
    const tenon_db *db = &prover->searcher.db;
    const char *name = tn_get_item_name(db, item);
    if (prover->searcher.steps_left == 0) {
        tn_error(
            prover->log, check->location,
            "check '%s' is not proven for '%s': the checks together exceed the build's limit of "
            "%llu steps; raise it with --check-steps",
            check->name, name, (unsigned long long)tn_get_check_step_limit(prover->searcher.model));
    } else if (result.omission_cause) {
        tn_error(
            prover->log, check->location,
            "check '%s' is not proven for '%s': it fails within the bounds on what recipes can "
            "write into '%s', and %s",
            check->name, name, tenon_stat_name(db, result.unlisted_stat), result.omission_cause);
    } else if (result.verdict == TN_SEARCH_OUT_OF_STEPS) {
        tn_error(prover->log, check->location,
                 "check '%s' is not proven for '%s' within %llu steps: raise its 'steps'",
                 check->name, name, (unsigned long long)check->steps);
    } else {
        tn_error(prover->log, check->location,
                 "check '%s' is not proven for '%s': its parts nest in too many ways to search, "
                 "however many 'steps' it has",
                 check->name, name);
    }
}

// ---- Proving ----

static claim_result search_for_counterexample(check_prover *prover, uint32_t item, uint32_t claim) {
    tn_check_searcher *searcher = &prover->searcher;
    tn_check_query query = {
        .item = item,
        .claim = claim,
        .free_values = {.pins = prover->check->pins.data, .pin_count = prover->check->pins.count},
        .steps = prover->check->steps};
    // Search within the bounds on fused values, and compute those that the search reads.
    query.free_values.fusions = &prover->fusion_bounds.table;
    if (tn_has_unbounded_fused_stats(&prover->fusion_bounds)) {
        tn_check_query setup_query = query;
        setup_query.steps = 0;
        tn_run_check_query(searcher, &setup_query);
        tn_bound_fused_stats(&prover->fusion_bounds);
    }
    tn_check_answer answer = tn_run_check_query(searcher, &query);
    bool is_final = answer.verdict == TN_SEARCH_FOUND ? !answer.uses_fused_values
                                                      : answer.verdict != TN_SEARCH_OUT_OF_STEPS;
    if (is_final || searcher->fused_stats.count == 0) {
        return (claim_result){.verdict = answer.verdict};
    }
    uint32_t first_stat = searcher->fused_stats.data[0];
    tn_fusion_results results = tn_list_fusion_results(&prover->fusion_bounds);
    query.free_values.fusions = &results.table;
    tn_search_verdict verdict = tn_run_check_query(searcher, &query).verdict;
    tn_arena_clear(searcher->model->scratch);
    if (verdict != TN_SEARCH_FOUND_NONE || !results.omission_cause) {
        return (claim_result){.verdict = verdict};
    }
    return (claim_result){TN_SEARCH_OUT_OF_STEPS,
                          answer.verdict == TN_SEARCH_FOUND ? results.omission_cause : nullptr,
                          first_stat};
}

// Returns false after an error.
static bool prove_claims(check_prover *prover, uint32_t item) {
    claim_result undecided = {.verdict = TN_SEARCH_FOUND_NONE};
    TN_EACH (const uint32_t, claim, prover->check->claims) {
        claim_result result = search_for_counterexample(prover, item, *claim);
        if (result.verdict == TN_SEARCH_FOUND) {
            report_counterexample(prover, *claim);
            return false;
        }
        undecided = result.verdict != TN_SEARCH_FOUND_NONE ? result : undecided;
    }
    if (undecided.verdict != TN_SEARCH_FOUND_NONE) {
        report_undecided(prover, item, undecided);
    }
    return undecided.verdict == TN_SEARCH_FOUND_NONE;
}

static bool is_checked(const check_prover *prover, uint32_t item) {
    TN_EACH (const uint32_t, tag, prover->check->tags) {
        if (tn_has_tag(&prover->searcher.db, item, *tag)) {
            return true;
        }
    }
    return false;
}

// A claim holds vacuously of an item with no complete assembly.
static void require_complete_assembly(check_prover *prover, tn_ids items) {
    const check_definition *check = prover->check;
    uint32_t incomplete_item = TENON_NONE;
    uint32_t undecided_item = TENON_NONE;
    claim_result undecided = {};
    bool has_assembly = false;
    TN_EACH (const uint32_t, item, items) {
        claim_result result =
            search_for_counterexample(prover, *item, prover->searcher.false_program);
        if (result.verdict == TN_SEARCH_FOUND) {
            has_assembly = true;
        } else if (result.verdict != TN_SEARCH_FOUND_NONE) {
            undecided_item = *item;
            undecided = result;
        } else if (incomplete_item == TENON_NONE) {
            incomplete_item = *item;
        }
    }
    const char *name = incomplete_item == TENON_NONE
                           ? nullptr
                           : tn_get_item_name(&prover->searcher.db, incomplete_item);
    if (has_assembly && name) {
        tn_warning(prover->log, check->location,
                   "check '%s' proves nothing about '%s', which has no complete assembly",
                   check->name, name);
    } else if (!has_assembly && undecided_item != TENON_NONE) {
        report_undecided(prover, undecided_item, undecided);
    } else if (!has_assembly && name) {
        tn_error(prover->log, check->location,
                 "check '%s' has nothing to check: '%s' has no complete assembly", check->name,
                 name);
    } else if (!has_assembly) {
        tn_error(prover->log, check->location,
                 "check '%s' has nothing to check: only abstract items have its tags", check->name);
    }
}

// Stops at the first item for which the check is not proven.
static void prove_check(check_prover *prover) {
    const tenon_db *db = &prover->searcher.db;
    tn_ids items = {};
    tn_spend_check_steps(&prover->searcher, (uint64_t)db->items.count * prover->check->tags.count /
                                                TAG_TESTS_PER_STEP);
    for (uint32_t item = 0; item < db->items.count; item++) {
        if (!is_checked(prover, item)) {
            continue;
        }
        if (!prove_claims(prover, item)) {
            return;
        }
        TN_PUSH(prover->searcher.model->arena, items, item);
    }
    require_complete_assembly(prover, items);
}

void tn_prove_checks(tn_model *model, tn_text image) {
    uint32_t count = model->catalogs[TN_SECTION_CHECKS].layers.count;
    check_definition *checks = TN_NEW(model->arena, check_definition, count);
    for (uint32_t id = 0; id < count; id++) {
        checks[id] = read_check(model, id);
    }
    if (count == 0 || !image.data || model->scope.log->error_count > 0) {
        return;
    }
    check_prover prover = {.log = model->scope.log};
    tn_init_check_searcher(&prover.searcher, model, checks->expect);
    tn_init_fusion_bounds(&prover.fusion_bounds, &prover.searcher);
    for (prover.check = checks; prover.check < checks + count; prover.check++) {
        prove_check(&prover);
        if (prover.searcher.steps_left == 0 && prover.log->error_count > 0) {
            return;
        }
    }
}
