// The fields of the definition language. The compiler and the JSON Schema both use these tables.
#ifndef TN_COMPILER_SEMANTIC_FIELDS_H
#define TN_COMPILER_SEMANTIC_FIELDS_H

#include "runtime/database/operations.h"

// The type of one value of a field.
typedef enum tn_field_type {
    TN_FIELD_TEXT,
    TN_FIELD_BOOL,
    TN_FIELD_INTEGER,
    TN_FIELD_NUMBER,
    TN_FIELD_MASS,  // a number >= 0
    TN_FIELD_SCALE, // a number > 0
    TN_FIELD_WORD,  // one of the field's `words`
    TN_FIELD_NAME,
    TN_FIELD_TAG,
    TN_FIELD_ITEM, // a concrete item
    TN_FIELD_VECTOR,
    TN_FIELD_ROTATION,
    TN_FIELD_NUMBERS,
    TN_FIELD_EXPRESSION,
    TN_FIELD_VALUE,   // a constant of some stat's type, or an expression
    TN_FIELD_MEMBERS, // names, a mapping of names to TN_MEMBER_SCHEMA, or the field's schema
    TN_FIELD_MAPPING
} tn_field_type;

// The number of values of a field, which determines how a later layer changes it.
typedef enum tn_cardinality {
    TN_CARDINALITY_SINGLE,        // replaced
    TN_CARDINALITY_LIST,          // a list, or one value; replaced
    TN_CARDINALITY_APPENDED_LIST, // a list, or one value; appended to
    TN_CARDINALITY_MAP,           // by name; each entry is replaced
    TN_CARDINALITY_MAP_OF_LISTS,  // by name, with a list or one value each; each entry is replaced
    TN_CARDINALITY_MERGED_MAP     // by name, or a list of names; entries merge field by field
} tn_cardinality;

typedef struct tn_field {
    const char *key;
    size_t key_length;
    tn_cardinality cardinality;
    tn_field_type value_type;
    const struct tn_mapping_schema *schema;
    const char *const *words; // ends with nullptr
    const char *help;
} tn_field;

// Describes a mapping with fixed keys.
typedef struct tn_mapping_schema {
    const char *name;
    const char *noun; // for messages
    const tn_field *fields;
    uint32_t count;
} tn_mapping_schema;

// A JSON file may name its schema beside its sections, for an editor. The compiler ignores it.
#define TN_SCHEMA_KEY "$schema"

// The maximum field count of a schema.
constexpr int TN_MAX_FIELDS = 32;

// Each row is X(enum name, key, cardinality, value type, detail, help). The detail is NONE,
// SCHEMA(name) or WORDS(...), in the order of the corresponding enum.
// clang-format off

#define TN_SECTION_FIELDS(X) \
    X(SECTION_PACK, "pack", SINGLE, MAPPING, SCHEMA(PACK), "Makes this file's directory a pack.") \
    X(SECTION_CONTEXT, "context", MAP, MAPPING, SCHEMA(VARIABLE), "Variables that the game gives at each resolve.") \
    X(SECTION_STATS, "stats", MAP, MAPPING, SCHEMA(STAT), "The stats that every part has.") \
    X(SECTION_STACKS, "stacks", MAP, NUMBERS, NONE, "Weights for the largest, second largest... modifier in a stack.") \
    X(SECTION_ITEMS, "items", MAP, MAPPING, SCHEMA(ITEM), "Item definitions.") \
    X(SECTION_RECIPES, "recipes", MAP, MAPPING, SCHEMA(RECIPE), "How several items become new ones.") \
    X(SECTION_EFFECTS, "effects", MAP, MAPPING, SCHEMA(EFFECT), "What items do or show.") \
    X(SECTION_CHECKS, "checks", MAP, MAPPING, SCHEMA(CHECK), "What the build must prove of every complete assembly.") \
    X(SECTION_PATCHES, "patches", SINGLE, MAPPING, SCHEMA(PATCHES), "Changes to another pack's definitions.")

#define TN_PACK_FIELDS(X) \
    X(PACK_NAME, "name", SINGLE, NAME, NONE, "The pack's name.") \
    X(PACK_IMPORT, "import", SINGLE, MAPPING, SCHEMA(IMPORT), "Converts what it takes from model and .qc files.") \
    X(PACK_REQUIRES, "requires", LIST, NAME, NONE, "Packs that must be there, and load first.")

#define TN_IMPORT_FIELDS(X) \
    X(IMPORT_SCALE, "scale", SINGLE, SCALE, NONE, "Multiplies their lengths: 0.0254 makes meters of inches.") \
    X(IMPORT_UP, "up", SINGLE, WORD, WORDS("y", "z"), "The axis that is up in them, and becomes Y.")

#define TN_PATCHES_FIELDS(X) \
    X(PATCHES_CONTEXT, "context", MAP, MAPPING, SCHEMA(VARIABLE), "Changes to context variables.") \
    X(PATCHES_STATS, "stats", MAP, MAPPING, SCHEMA(STAT), "Changes to stats.") \
    X(PATCHES_ITEMS, "items", MAP, MAPPING, SCHEMA(ITEM), "Changes to items, made before anything inherits from them.") \
    X(PATCHES_RECIPES, "recipes", MAP, MAPPING, SCHEMA(RECIPE), "Changes to recipes.")

// The first fields of stats and variables.
#define TN_TYPED_FIELDS(X, PREFIX) \
    X(PREFIX##_TYPE, "type", SINGLE, WORD, WORDS("number", "bool", "choice", "flags", "color", "text"), "The type of its values; number unless given.") \
    X(PREFIX##_VALUES, "values", APPENDED_LIST, MEMBERS, SCHEMA(SHARING), "The members of a choice or flags, as a list or a mapping; or {of: stat} to share another's.") \
    X(PREFIX##_DEFAULT, "default", SINGLE, VALUE, NONE, "A constant; otherwise 0, false, the first choice, no flags, white or empty text.")

#define TN_VARIABLE_FIELDS(X) \
    TN_TYPED_FIELDS(X, VARIABLE) \
    X(VARIABLE_MIN, "min", SINGLE, NUMBER, NONE, "Its lowest value. Lower ones are clamped, and checks cover the range.") \
    X(VARIABLE_MAX, "max", SINGLE, NUMBER, NONE, "Its highest value. Higher ones are clamped, and checks cover the range.") \
    X(VARIABLE_FORMERLY, "formerly", APPENDED_LIST, NAME, NONE, "Earlier names, which snapshots may still use.")

#define TN_STAT_FIELDS(X) \
    TN_TYPED_FIELDS(X, STAT) \
    X(STAT_FORMULA, "formula", SINGLE, VALUE, NONE, "An expression in place of a default.") \
    X(STAT_MIN, "min", SINGLE, EXPRESSION, NONE, "Its minimum value.") \
    X(STAT_MAX, "max", SINGLE, EXPRESSION, NONE, "Its maximum value.") \
    X(STAT_ROUND, "round", SINGLE, WORD, WORDS("nearest", "down", "up"), "How it is rounded to a multiple of its step.") \
    X(STAT_STEP, "step", SINGLE, NUMBER, NONE, "What it is rounded to a multiple of; 1 unless given.") \
    X(STAT_BETTER, "better", SINGLE, WORD, WORDS("higher", "lower"), "Whether higher or lower values are better.") \
    X(STAT_LABEL, "label", SINGLE, TEXT, NONE, "Its display name.") \
    X(STAT_UNIT, "unit", SINGLE, TEXT, NONE, "Shown after its numbers.") \
    X(STAT_STATE, "state", SINGLE, BOOL, NONE, "It belongs to one copy of an item, and modifiers can't change it.") \
    X(STAT_FUSE, "fuse", SINGLE, WORD, WORDS("sum", "mean", "min", "max", "union"), "How a recipe carries it from the inputs to the result.") \
    X(STAT_FORMERLY, "formerly", APPENDED_LIST, NAME, NONE, "Earlier names, which saved assemblies may still use.")

#define TN_MEMBER_FIELDS(X) \
    X(MEMBER_FORMERLY, "formerly", APPENDED_LIST, NAME, NONE, "Earlier names, which saved assemblies may still use.")

#define TN_SHARING_FIELDS(X) \
    X(SHARING_OF, "of", SINGLE, NAME, NONE, "The stat or variable whose members this one shares.")

#define TN_ITEM_FIELDS(X) \
    X(ITEM_TAGS, "tags", APPENDED_LIST, NAME, NONE, "Tags, besides its own name and its ancestors' names.") \
    X(ITEM_STATS, "stats", MAP, VALUE, NONE, "Base values: constants, or expressions in which 'inherited' is the value so far.") \
    X(ITEM_POINTS, "points", MERGED_MAP, MAPPING, SCHEMA(POINT), "Where other parts attach to it.") \
    X(ITEM_MOUNTS, "mounts", MERGED_MAP, MAPPING, SCHEMA(MOUNT), "The kinds of point that it attaches to.") \
    X(ITEM_MODIFIERS, "modifiers", MAP_OF_LISTS, MAPPING, SCHEMA(MODIFIER), "By stat, how it changes its host or other parts.") \
    X(ITEM_EXTENDS, "extends", LIST, NAME, NONE, "The items that it inherits from, left to right.") \
    X(ITEM_ABSTRACT, "abstract", SINGLE, BOOL, NONE, "It exists only to be extended.") \
    X(ITEM_LABEL, "label", SINGLE, TEXT, NONE, "Its display name.") \
    X(ITEM_DESCRIPTION, "description", SINGLE, TEXT, NONE, "Its display description.") \
    X(ITEM_FORMERLY, "formerly", APPENDED_LIST, NAME, NONE, "Earlier names, which saved assemblies may still use.") \
    X(ITEM_UNTAG, "untag", APPENDED_LIST, TAG, NONE, "Inherited tags to remove.") \
    X(ITEM_SHAPE, "shape", MERGED_MAP, MAPPING, SCHEMA(PIECE), "The convex pieces that it is made of.") \
    X(ITEM_MASS, "mass", SINGLE, MASS, NONE, "Its total mass; unless given, the sum of its pieces' masses, or else 1.") \
    X(ITEM_CENTER_OF_MASS, "center_of_mass", SINGLE, VECTOR, NONE, "Its center of mass; unless given, that of its pieces.") \
    X(ITEM_MODEL, "model", SINGLE, TEXT, NONE, "A glTF, GLB, OBJ, FBX or SMD file that gives it points, mounts and pieces.") \
    X(ITEM_SCALE, "scale", SINGLE, SCALE, NONE, "Multiplies all its lengths, and leaves its mass alone.") \
    X(ITEM_ROLLS, "rolls", MAP, NUMBERS, SCHEMA(ROLL), "By stat, [low, high] or {min, max, step}: a base that is drawn for each copy.") \
    X(ITEM_CONFLICTS, "conflicts", APPENDED_LIST, TAG, NONE, "Tags that no other part of its object may have.") \
    X(ITEM_UNIQUE, "unique", SINGLE, BOOL, NONE, "An object can hold only one of it.") \
    X(ITEM_ACTIVE, "active", SINGLE, EXPRESSION, NONE, "While this is false, its modifiers and effects are off.") \
    X(ITEM_REQUIRES, "requires", APPENDED_LIST, EXPRESSION, NONE, "Conditions for the assembly to be complete.") \
    X(ITEM_RESET, "reset", APPENDED_LIST, NAME, NONE, "Fields that inherit nothing.")

#define TN_ROLL_FIELDS(X) \
    X(ROLL_MIN, "min", SINGLE, NUMBER, NONE, "The lowest value.") \
    X(ROLL_MAX, "max", SINGLE, NUMBER, NONE, "No value is above this.") \
    X(ROLL_STEP, "step", SINGLE, NUMBER, NONE, "The distance between its values, from min on; unless given, what the stat rounds to.")

// The first fields of points, mounts and pieces.
#define TN_JOINT_FIELDS(X, PREFIX) \
    X(PREFIX##_AT, "at", SINGLE, VECTOR, NONE, "Its position on the item.") \
    X(PREFIX##_ROTATE, "rotate", SINGLE, ROTATION, NONE, "Degrees about X, then Y, then Z; or a quaternion x, y, z, w.")

#define TN_POINT_FIELDS(X) \
    TN_JOINT_FIELDS(X, POINT) \
    X(POINT_SOCKET, "socket", SINGLE, TEXT, NONE, "The .qc attachment, bone or model node whose pose it takes; a written 'at' or 'rotate' wins.") \
    X(POINT_KIND, "kind", SINGLE, NAME, NONE, "The kind of mount that it takes; its name unless given.") \
    X(POINT_ACCEPTS, "accepts", LIST, TAG, NONE, "The child needs one of these tags.") \
    X(POINT_DEFAULT, "default", LIST, ITEM, NONE, "The part that it comes with; a list fills counted points in turn.") \
    X(POINT_LOCKED, "locked", SINGLE, BOOL, NONE, "The default part can't be taken off.") \
    X(POINT_REQUIRED, "required", SINGLE, BOOL, NONE, "The assembly is not complete while it is empty.") \
    X(POINT_EQUIP, "equip", SINGLE, BOOL, NONE, "What is in it is worn or held, as an object of its own.") \
    X(POINT_COUNT, "count", SINGLE, INTEGER, NONE, "Makes that many points, numbered from 1.") \
    X(POINT_STEP, "step", SINGLE, VECTOR, NONE, "From one counted point to the next.") \
    X(POINT_FORMERLY, "formerly", APPENDED_LIST, NAME, NONE, "Earlier names, which saved assemblies may still use.")

#define TN_MOUNT_FIELDS(X) \
    TN_JOINT_FIELDS(X, MOUNT) \
    X(MOUNT_SOCKET, "socket", SINGLE, TEXT, NONE, "The .qc attachment, bone or model node whose pose it takes; a written 'at' or 'rotate' wins.") \
    X(MOUNT_REPLACES, "replaces", SINGLE, BOOL, NONE, "It replaces the host's own piece at that point.") \
    X(MOUNT_ONTO, "onto", LIST, TAG, NONE, "The host needs one of these tags.")

// The first fields of any schema with a solid. BOX to CAPSULE follow tn_primitive_kind.
#define TN_SOLID_FIELDS(X, PREFIX) \
    TN_JOINT_FIELDS(X, PREFIX) \
    X(PREFIX##_BOX, "box", SINGLE, VECTOR, NONE, "A box of these full sizes.") \
    X(PREFIX##_SPHERE, "sphere", SINGLE, NUMBER, NONE, "A sphere of this radius.") \
    X(PREFIX##_CYLINDER, "cylinder", SINGLE, NUMBERS, NONE, "[radius, length], along Y.") \
    X(PREFIX##_CAPSULE, "capsule", SINGLE, NUMBERS, NONE, "[radius, length], along Y; its round ends add to the length.") \
    X(PREFIX##_HULL, "hull", LIST, VECTOR, NONE, "The convex hull of these points.") \
    X(PREFIX##_MESH, "mesh", SINGLE, TEXT, NONE, "The convex hull of a whole model file.") \
    X(PREFIX##_CONCAVE, "concave", SINGLE, BOOL, NONE, "A mesh makes one hull for each connected component.") \
    X(PREFIX##_SPLIT, "split", SINGLE, WORD, WORDS("positions", "normals"), "What separates the hulls of a concave SMD mesh; positions unless given.") \
    X(PREFIX##_SCALE, "scale", SINGLE, SCALE, NONE, "Multiplies the solid's lengths, but not its position.") \
    X(PREFIX##_MASS, "mass", SINGLE, MASS, NONE, "Its mass; unless given, a share of the item's remaining mass, by volume.")

#define TN_PIECE_FIELDS(X) \
    TN_SOLID_FIELDS(X, PIECE) \
    X(PIECE_POINT, "point", SINGLE, NAME, NONE, "It is removed when a part that 'replaces' fills this point.") \
    X(PIECE_IF, "if", SINGLE, EXPRESSION, NONE, "It is there only while this holds for its part.")

#define TN_OPERATION_FIELD(X, op, name, phase, primary, combination, can_stack, entry, types, syntax, description) \
    X(MODIFIER_##op, name, SINGLE, syntax, NONE, description)

// The operations come first, so an operation's field index is its row in TN_OPERATIONS.
#define TN_MODIFIER_FIELDS(X) \
    TN_OPERATIONS(TN_OPERATION_FIELD, X) \
    X(MODIFIER_TO, "to", SINGLE, WORD, WORDS("host", "parent", "children", "self", "wearer", "object", "all"), "The parts that it targets; the host unless given.") \
    X(MODIFIER_ONLY, "only", LIST, TAG, NONE, "The target part needs one of these tags.") \
    X(MODIFIER_IF, "if", SINGLE, EXPRESSION, NONE, "It applies only while this holds for the part that has it.") \
    X(MODIFIER_PRIORITY, "priority", SINGLE, INTEGER, NONE, "Among sets, or overrides, the highest wins.") \
    X(MODIFIER_STACK, "stack", SINGLE, NAME, NONE, "The stack whose weights scale it.")

#define TN_RECIPE_FIELDS(X) \
    X(RECIPE_INPUTS, "inputs", MAP, INTEGER, NONE, "How many inputs of each tag it takes.") \
    X(RECIPE_MAKES, "makes", SINGLE, ITEM, NONE, "The item that it makes.") \
    X(RECIPE_COUNT, "count", SINGLE, INTEGER, NONE, "How many it makes; 1 unless given.") \
    X(RECIPE_IF, "if", SINGLE, EXPRESSION, NONE, "A condition on context.") \
    X(RECIPE_PRIORITY, "priority", SINGLE, INTEGER, NONE, "Of several recipes that apply, the highest wins.")

#define TN_EFFECT_FIELDS(X) \
    X(EFFECT_ASSET, "asset", SINGLE, TEXT, NONE, "What the game should play.") \
    X(EFFECT_PARAMS, "params", MAP, VALUE, NONE, "Values that the game reads every frame.") \
    X(EFFECT_IF, "if", SINGLE, EXPRESSION, NONE, "It runs only while this holds for its part.") \
    X(EFFECT_SCRIPT, "script", SINGLE, TEXT, NONE, "Its script, or the path of a file that holds it.") \
    X(EFFECT_FORMERLY, "formerly", APPENDED_LIST, NAME, NONE, "Earlier names, which saves may still use.")

#define TN_CHECK_FIELDS(X) \
    X(CHECK_FOR, "for", LIST, TAG, NONE, "It is about the assemblies on every item with one of these tags.") \
    X(CHECK_EXPECT, "expect", SINGLE, EXPRESSION, NONE, "What must hold for the root of each.") \
    X(CHECK_WITH, "with", MAP, VALUE, NONE, "Pins context variables and state stats to one value each.") \
    X(CHECK_STEPS, "steps", SINGLE, NUMBER, NONE, "How many search steps the proof may take.")

// X(NAME, name in the schema, noun)
#define TN_SCHEMAS(X) \
    X(SECTION, "file", "a definition file") \
    X(PACK, "pack", "a pack") \
    X(IMPORT, "import", "'import'") \
    X(PATCHES, "patches", "'patches'") \
    X(VARIABLE, "variable", "a context variable") \
    X(STAT, "stat", "a stat") \
    X(MEMBER, "member", "a member") \
    X(SHARING, "sharing", "'values'") \
    X(ITEM, "item", "an item") \
    X(ROLL, "roll", "a roll") \
    X(POINT, "point", "a point") \
    X(MOUNT, "mount", "a mount") \
    X(PIECE, "piece", "a piece") \
    X(MODIFIER, "modifier", "a modifier") \
    X(RECIPE, "recipe", "a recipe") \
    X(CHECK, "check", "a check") \
    X(EFFECT, "effect", "an effect")

// clang-format on

// Declares, for example, TN_ITEM_TAGS, TN_ITEM_FIELD_COUNT and TN_ITEM_SCHEMA.
#define TN_FIELD_ENUM(name, key, cardinality, value_type, detail, help) TN_##name,
#define TN_DECLARE_SCHEMA(name, schema_name, noun)                                                 \
    enum {                                                                                         \
        TN_##name##_FIELDS(TN_FIELD_ENUM) TN_##name##_FIELD_COUNT                                  \
    };                                                                                             \
    extern const tn_mapping_schema TN_##name##_SCHEMA;
TN_SCHEMAS(TN_DECLARE_SCHEMA)

#endif
