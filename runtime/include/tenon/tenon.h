// Tenon's runtime: everything that ships in a game.
//
//     tenon_db_load("items.tenon", NULL, &db, &error);
//     tenon_assembly_create(db, NULL, &weapon);
//     tenon_outcome_create(db, NULL, &outcome);
//     tenon_assembly_parse(weapon, "rifle+scope", &error);
//     tenon_resolve(outcome, weapon, NULL, &error);
//     tenon_read_number(outcome, TENON_ROOT, tenon_find_stat(db, "damage"), &damage);
//
// base.h has the rules that hold for every call.
#ifndef TENON_TENON_H
#define TENON_TENON_H

#include "assembly.h"
#include "base.h"
#include "context.h"
#include "database.h"
#include "describe.h"
#include "effects.h"
#include "explain.h"
#include "fits.h"
#include "outcome.h"
#include "recipe.h"
#include "search.h"
#include "shape.h"
#include "value.h"
#include "world.h"

#endif
