#include "../base/error.h"
#include "search_state.h"

enum {
    MAX_SIGNIFICANT_DIGITS = 15
};

// Keeps `argument` if it is in the domain and still gives a counterexample.
static bool try_argument(tenon_search *search, tn_build build, tn_parameter *parameter,
                         double argument) {
    double previous = parameter->argument;
    if (argument == previous) {
        return true;
    }
    if (tn_clamp_argument(parameter->domain, argument) != argument ||
        (parameter->kind != TN_PARAMETER_REAL && !tn_is_integer(argument))) {
        return false;
    }
    parameter->argument = argument;
    if (tn_is_counterexample(search, build)) {
        return true;
    }
    parameter->argument = previous;
    return false;
}

// Tries 0 and the powers of ten, then the argument rounded to an increasing number of digits.
static void round_argument(tenon_search *search, tn_build build, tn_parameter *parameter) {
    double argument = parameter->argument;
    bool is_declared_limit =
        (argument == parameter->domain.low || argument == parameter->domain.high) &&
        fabs(argument) < 0x1p53 && parameter->selector == TENON_NONE;
    if (is_declared_limit || try_argument(search, build, parameter, 0)) {
        return;
    }
    int exponent = 0;
    for (; tn_pow(10, exponent) <= fabs(argument); exponent++) {
        if (try_argument(search, build, parameter, copysign(tn_pow(10, exponent), argument))) {
            return;
        }
    }
    while (exponent > DBL_MIN_10_EXP && tn_pow(10, exponent - 1) > fabs(argument)) {
        if (try_argument(search, build, parameter, copysign(tn_pow(10, exponent--), argument))) {
            return;
        }
    }
    for (int digits = 0; digits <= MAX_SIGNIFICANT_DIGITS; digits++) {
        double step = tn_pow(10, exponent - digits);
        if (try_argument(search, build, parameter, tn_round(argument, step, TN_ROUND_DOWN)) ||
            try_argument(search, build, parameter, tn_round(argument, step, TN_ROUND_UP))) {
            return;
        }
    }
}

// Sets `is_omitted` on every member of the stat or variable of `first`, which is the earliest.
// Returns false if one is pinned.
static bool set_omitted(tn_parameters *parameters, tn_parameter *first, bool is_omitted) {
    tn_parameter *end =
        first->member == TENON_NONE ? first + 1 : parameters->all.data + parameters->all.count;
    bool is_optional = true;
    for (tn_parameter *parameter = first; parameter < end; parameter++) {
        if (parameter->option == first->option && parameter->id == first->id) {
            parameter->is_omitted = is_omitted;
            is_optional &= !parameter->is_required;
        }
    }
    return is_optional;
}

static bool is_first_member(const tn_parameters *parameters, const tn_parameter *member) {
    for (const tn_parameter *other = member;
         member->member != TENON_NONE && other-- > parameters->all.data;) {
        if (other->option == member->option && other->id == member->id) {
            return false;
        }
    }
    return true;
}

static void try_default(tenon_search *search, tn_build build, tn_parameter *parameter) {
    tn_parameters *parameters = &search->parameters;
    if (parameter->id == TENON_NONE) {
        // Earlier rows of a fusion table need fewer recipes.
        for (uint32_t row = 0; !try_argument(search, build, parameter, row); row++) {
        }
    } else if (parameter->selector == TENON_NONE && is_first_member(parameters, parameter) &&
               !(set_omitted(parameters, parameter, true) && tn_is_counterexample(search, build))) {
        set_omitted(parameters, parameter, false);
    }
}

static void simplify_values(tenon_search *search, tn_build build) {
    tn_parameters *parameters = &search->parameters;
    for (uint32_t i = 0; i < parameters->all.count; i++) {
        if (tn_is_parameter_in_build(&parameters->all.data[i], build)) {
            try_default(search, build, &parameters->all.data[i]);
        }
    }
    for (uint32_t i = 0; i < parameters->all.count; i++) {
        tn_parameter *parameter = &parameters->all.data[i];
        if (!tn_is_parameter_applied(parameters, parameter, build)) {
            continue;
        }
        if (parameter->member != TENON_NONE) {
            try_argument(search, build, parameter, 0);
        } else if (parameter->kind != TN_PARAMETER_ROLL) {
            round_argument(search, build, parameter);
        }
    }
}

tenon_status tn_extract_counterexample(tenon_search *search, tenon_assembly *assembly,
                                       tenon_context *context, bool *uses_fused_values) {
    TN_ASSERT(search->incumbents.count > 0);
    const tn_incumbent *incumbent = search->incumbents.data;
    tn_build build = {incumbent->build.data, incumbent->build.count, incumbent->variant};
    tn_parameters *parameters = &search->parameters;
    for (uint32_t i = 0; i < parameters->all.count; i++) {
        parameters->all.data[i].argument = parameters->all.data[i].incumbent_argument;
    }
    simplify_values(search, build);
    *uses_fused_values = false;
    for (uint32_t i = 0; i < parameters->all.count; i++) {
        const tn_parameter *parameter = &parameters->all.data[i];
        *uses_fused_values |= parameter->is_fusion_selector && parameter->argument > 0 &&
                              tn_is_parameter_in_build(parameter, build);
    }
    TN_TRY(tn_build_assembly(&search->space, build, assembly));
    TN_TRY(tn_apply_parameters(search, build, assembly, context));
    return search->pool.has_failed ? TENON_OUT_OF_MEMORY : TENON_OK;
}
