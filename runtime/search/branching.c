// Selects the option, split or parameter to branch on, and backtracks.
#include "search_state.h"

enum {
    UNSTABLE_SCORE_FACTOR = 4, // for a socket whose best option varies or violates a cut
    // A parameter with this many fewer splits than another outranks it, whatever the scores.
    MAX_SPLIT_LAG = 16,
    UNDEFINED_PRIORITY = 4, // for one that can leave the assertion undefined, in such lags
    // For one parameter, while a relevant option is undecided.
    MAX_EARLY_SPLITS = 12
};

// Symmetric sockets are ordered, so branching in the middle of an undecided run bisects it. Returns
// the best option of that socket, for the run that starts at the socket of `option`.
static uint32_t find_symmetric_run_middle(const tenon_search *search, uint32_t option) {
    const tn_decisions *decisions = &search->decisions;
    const tn_socket *sockets = search->space.sockets.data;
    uint32_t first = search->space.options.data[option].socket;
    uint32_t middle = first;
    uint32_t length = 1;
    for (uint32_t last = first, next = sockets[last].end;
         next < search->space.sockets.count && sockets[next].symmetric == last &&
         decisions->live_counts[next] == decisions->live_counts[first];
         last = next, next = sockets[last].end) {
        middle = ++length % 2 == 0 ? sockets[middle].end : middle;
    }
    uint32_t best = search->dual.best_options[middle];
    return decisions->states[best] == TN_UNDECIDED ? best : option;
}

tn_branch_candidate tn_choose_option(const tenon_search *search) {
    const tn_decisions *decisions = &search->decisions;
    const tn_dual *dual = &search->dual;
    tn_branch_candidate best = {TENON_NONE, false, 0};
    for (uint32_t at = 1; at < decisions->live_count; at++) {
        const tn_live_socket *socket = &decisions->live[at];
        tn_branch_candidate choice = {dual->best_options[socket->socket], false, 0};
        uint32_t undecided_count = 0;
        for (uint32_t i = socket->options.first; i < socket->options.end; i++) {
            uint32_t option = decisions->live_options[i];
            if (decisions->states[option] == TN_UNDECIDED) {
                undecided_count++;
                choice.is_relevant |= search->space.options.data[option].is_relevant;
                choice.score = tn_max(choice.score, dual->linear.branching_scores[option]);
            }
        }
        choice.score += DBL_MIN;
        choice.score *=
            search->stable_options[socket->socket] == TENON_NONE ? UNSTABLE_SCORE_FACTOR : 1;
        choice.score *= choice.option == dual->cuts.violating_option ? UNSTABLE_SCORE_FACTOR : 1;
        if (undecided_count > 1 && tn_is_selected(decisions, socket->owner) &&
            decisions->states[choice.option] == TN_UNDECIDED &&
            (choice.is_relevant != best.is_relevant ? choice.is_relevant
                                                    : choice.score > best.score)) {
            best = choice;
        }
    }
    if (best.option != TENON_NONE && tn_is_flat_space(&search->space)) {
        best.option = find_symmetric_run_middle(search, best.option);
    }
    return best;
}

// A parameter of an option is split only after that option is selected.
static bool can_split_parameter(const tenon_search *search, const tn_parameter *parameter,
                                tn_branch_candidate choice) {
    return tn_is_parameter_open(parameter) &&
           (parameter->option == TENON_NONE ||
            tn_is_selected(&search->decisions, parameter->option)) &&
           (!choice.is_relevant ||
            (parameter->affects_goal && parameter->split_count < MAX_EARLY_SPLITS));
}

static bool outranks_option(const tn_parameter *parameter, tn_branch_candidate choice) {
    if (!choice.is_relevant) {
        return parameter->affects_goal || choice.option == TENON_NONE ||
               parameter->split_count == 0;
    }
    // Without a linear bound, every option's score is about DBL_MIN.
    return choice.score > DBL_MIN * (double)(UNSTABLE_SCORE_FACTOR * UNSTABLE_SCORE_FACTOR)
               ? parameter->branching_score >= choice.score
               : parameter->split_count == 0 || (parameter->directions & TN_AFFECTS_DEFINEDNESS);
}

uint32_t tn_choose_parameter(const tenon_search *search, tn_branch_candidate choice) {
    const tn_parameters *parameters = &search->parameters;
    double max_score = DBL_MIN;
    for (uint32_t i = 0; i < parameters->all.count; i++) {
        if (can_split_parameter(search, &parameters->all.data[i], choice)) {
            max_score = tn_max(max_score, parameters->all.data[i].branching_score);
        }
    }
    uint32_t best = TENON_NONE;
    double best_priority = -DBL_MAX;
    for (uint32_t i = 0; i < parameters->all.count; i++) {
        const tn_parameter *parameter = &parameters->all.data[i];
        double priority =
            parameter->branching_score / max_score -
            (double)parameter->split_count / (double)MAX_SPLIT_LAG +
            (parameter->directions & TN_AFFECTS_DEFINEDNESS ? UNDEFINED_PRIORITY : 0) +
            parameter->affects_goal;
        if (can_split_parameter(search, parameter, choice) && outranks_option(parameter, choice) &&
            priority > best_priority) {
            best = i;
            best_priority = priority;
        }
    }
    return best;
}

bool tn_has_open_parameter(const tenon_search *search, bool must_affect_goal) {
    for (uint32_t i = 0; i < search->parameters.all.count; i++) {
        const tn_parameter *parameter = &search->parameters.all.data[i];
        if (tn_is_parameter_open(parameter) && (parameter->affects_goal || !must_affect_goal)) {
            return true;
        }
    }
    return false;
}

tn_split tn_split_repeated_choice(const tenon_search *search) {
    const tn_graph *graph = &search->graph;
    tn_split split = {TENON_NONE, 0, 0};
    for (uint32_t i = 0; i < search->repeated_choices.count; i++) {
        const tn_formula *choice = tn_get_formula(graph, search->repeated_choices.data[i]);
        tn_interval interval = choice->interval;
        double middle = interval.low / 2 + interval.high / 2;
        double gap = tn_get_width(interval) / tn_get_magnitude(interval) * choice->use_count;
        if (interval.low < interval.high && gap > split.gap &&
            tn_is_selected(&search->decisions, tn_get_choice_socket(graph, choice)->owner)) {
            split = (tn_split){search->repeated_choices.data[i],
                               middle < interval.high ? middle : interval.low, gap};
        }
    }
    return split;
}

// Limits the split formula to the current child of `branching`, whose inequality is the last.
static void limit_formula(tenon_search *search, const tn_branch_decision *branching) {
    TN_ASSERT(search->dual.inequalities.count > 0);
    tn_formula *formula = tn_get_formula(&search->graph, branching->split.formula);
    bool is_low = branching->starts_low != branching->is_second_child;
    formula->limits =
        branching->limits.is_set ? branching->limits : (tn_formula_limits){true, -DBL_MAX, DBL_MAX};
    if (is_low) {
        formula->limits.high = branching->split.threshold;
    } else {
        formula->limits.low = nextafter(branching->split.threshold, DBL_MAX);
    }
    tn_inequality *row = &search->dual.inequalities.data[search->dual.inequalities.count - 1];
    row->lesser = is_low ? branching->split.formula : TENON_NONE;
    row->greater = is_low ? TENON_NONE : branching->split.formula;
}

static tn_branch_decision make_branch_decision(const tenon_search *search, uint32_t option,
                                               uint32_t parameter) {
    return (tn_branch_decision){.option = option,
                                .parameter = parameter,
                                .bound = search->bound,
                                .trail_length = search->decisions.trail_length,
                                .parameter_trail_length = search->parameters.trail.count};
}

void tn_branch_on_parameter(tenon_search *search, uint32_t parameter) {
    const tn_parameter *split = &search->parameters.all.data[parameter];
    tn_branch_decision branching = make_branch_decision(search, TENON_NONE, parameter);
    tn_argument_range halves[2];
    tn_bisect_range(split, split->range, halves);
    branching.starts_low = split->argument <= halves[0].high;
    branching.second_range = halves[branching.starts_low];
    branching.dual_mark = tn_save_dual(&search->dual);
    if (!search->pool.has_failed && TN_ADD(&search->pool, search->path, branching)) {
        tn_restrict_parameter(&search->parameters, &search->pool, parameter,
                              halves[!branching.starts_low]);
    }
}

bool tn_enter_branch(tenon_search *search, uint32_t option, tn_split split) {
    tn_branch_decision branching = make_branch_decision(search, option, TENON_NONE);
    branching.split = split;
    if (option == TENON_NONE) {
        const tn_formula *formula = tn_get_formula(&search->graph, split.formula);
        branching.starts_low = formula->tangent_point <= split.threshold;
        branching.limits = formula->limits;
        tn_inequality row = {
            .lesser = split.formula, .greater = TENON_NONE, .limit = split.threshold};
        tn_add_inequality(&search->dual, row, tn_count_open_sockets(&search->decisions));
    }
    branching.dual_mark = tn_save_dual(&search->dual);
    if (search->pool.has_failed || !TN_ADD(&search->pool, search->path, branching)) {
        return true;
    }
    if (option != TENON_NONE) {
        return tn_select_option(&search->decisions, option);
    }
    search->split_count++;
    limit_formula(search, &branching);
    return true;
}

void tn_backtrack_search(tenon_search *search) {
    for (; search->path.count > 0; search->path.count--) {
        tn_branch_decision *branching = &search->path.data[search->path.count - 1];
        if (!branching->is_second_child) {
            branching->is_second_child = true;
            search->bound = branching->bound;
            tn_undo_decisions(&search->decisions, branching->trail_length);
            tn_undo_restrictions(&search->parameters, branching->parameter_trail_length);
            tn_restore_dual(&search->dual, branching->dual_mark);
            if (branching->parameter != TENON_NONE) {
                tn_restrict_parameter(&search->parameters, &search->pool, branching->parameter,
                                      branching->second_range);
            } else if (branching->option == TENON_NONE) {
                limit_formula(search, branching);
            } else {
                tn_exclude_option(&search->decisions, branching->option);
            }
            return;
        }
        if (branching->option == TENON_NONE && branching->parameter == TENON_NONE) {
            tn_get_formula(&search->graph, branching->split.formula)->limits = branching->limits;
            search->split_count--;
        }
    }
    search->is_finished = true;
}

tn_branch_candidate tn_find_undecided_option(const tenon_search *search) {
    const tn_decisions *decisions = &search->decisions;
    tn_branch_candidate open = {TENON_NONE, false, 0};
    for (uint32_t i = 0; i < decisions->live_option_count && !open.is_relevant; i++) {
        uint32_t option = decisions->live_options[i];
        if (decisions->states[option] == TN_UNDECIDED) {
            open = (tn_branch_candidate){option, search->space.options.data[option].is_relevant, 0};
        }
    }
    return open;
}
