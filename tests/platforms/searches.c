// Listing what fits, counting assemblies, and finding the best.
#include <tenon/fits.h>
#include <tenon/search.h>

#include "answers.h"
#include "support.h"

#define STEPS 20000
#define GOALS 4 // for each item

static void digest_fits(digest *sum, const tenon_db *db, tenon_fits *fits,
                        const tenon_assembly *assembly) {
    require_ok(tenon_fits_start(fits, assembly, nullptr, nullptr));
    tenon_fit fit = {.size = sizeof fit};
    while (tenon_fits_next(fits, nullptr, &fit) == TENON_OK) {
        digest_text(sum, tenon_item_name(db, fit.item));
        digest_integer(sum, fit.point);
        tenon_change change = {.size = sizeof change};
        for (uint32_t i = 0; tenon_fits_change(fits, i, &change) == TENON_OK; i++) {
            digest_value(sum, db, &change.after);
        }
    }
}

static void digest_count(digest *sum, const tenon_db *db, const char *item) {
    static char digits[TENON_MAX_COUNT_DIGITS + 1];
    tenon_error error;
    tenon_status status =
        tenon_count_assemblies(db, item, STEPS, nullptr, digits, sizeof digits, nullptr, &error);
    if (digest_status(sum, status, &error)) {
        digest_text(sum, digits);
    }
}

static void digest_best(digest *sum, const tenon_db *db, const tenon_search_options *options,
                        tenon_assembly *found) {
    tenon_search *search;
    tenon_error error;
    if (!digest_status(sum, tenon_search_create(db, options, nullptr, &search, &error), &error)) {
        return;
    }
    digest_integer(sum, tenon_search_run(search, STEPS));
    tenon_search_info info = {.size = sizeof info};
    require_ok(tenon_search_get(search, &info));
    digest_integer(sum, info.steps);
    digest_number(sum, info.bound);
    for (uint32_t i = 0; i < info.result_count; i++) {
        double value;
        require_ok(tenon_search_result(search, i, found, &value));
        digest_assembly(sum, found);
        digest_number(sum, value);
    }
    tenon_search_destroy(search);
}

// The goals are the last relevant number stats, which tend to be formulas.
static void digest_goals(digest *sum, const tenon_db *db, tenon_outcome *outcome, const char *item,
                         tenon_assembly *found) {
    const uint32_t *stats;
    uint32_t count;
    require_ok(tenon_stats_in_play(outcome, TENON_ROOT, &stats, &count));
    for (uint32_t goals = 0; goals < GOALS && count-- > 0;) {
        if (get_stat_info(db, stats[count]).default_value.type == TENON_NUMBER) {
            tenon_search_options options = {.size = sizeof options,
                                            .assembly = item,
                                            .stat = stats[count],
                                            .minimize = goals++ % 2,
                                            .top = 3};
            digest_best(sum, db, &options, found);
        }
    }
}

void digest_searches(digest *sum, const tenon_db *db) {
    tenon_assembly *assembly;
    tenon_outcome *outcome;
    tenon_fits *fits;
    require_ok(tenon_assembly_create(db, nullptr, &assembly));
    require_ok(tenon_outcome_create(db, nullptr, &outcome));
    require_ok(tenon_fits_create(db, nullptr, &fits));
    for (uint32_t item = 0; item < tenon_item_count(db); item++) {
        require_ok(tenon_assembly_start(assembly, item, nullptr));
        require_ok(tenon_resolve(outcome, assembly, nullptr, nullptr));
        digest_fits(sum, db, fits, assembly);
        digest_count(sum, db, tenon_item_name(db, item));
        digest_goals(sum, db, outcome, tenon_item_name(db, item), assembly);
    }
    tenon_fits_destroy(fits);
    tenon_outcome_destroy(outcome);
    tenon_assembly_destroy(assembly);
}
