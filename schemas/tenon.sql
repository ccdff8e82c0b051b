-- The tables of `tenon export` and `tenon sql`. Everything is known by its name.
--
-- A column of no type holds a stat's value: a number, 0 or 1 for a bool, NULL for no value, and
-- otherwise text, with flags joined by commas and a color as #rrggbbaa. Lists of tags are joined
-- by commas too. What a definition leaves out is NULL, as are places in a stripped database.

CREATE TABLE items (
    name TEXT PRIMARY KEY,
    label TEXT,
    description TEXT,
    is_unique INTEGER NOT NULL,
    active TEXT,
    pack TEXT,
    file TEXT, -- relative to the pack
    line INTEGER
) WITHOUT ROWID;

CREATE TABLE tags ( -- with the item's own name, and those of its ancestors
    item TEXT,
    tag TEXT,
    PRIMARY KEY (item, tag)
) WITHOUT ROWID;

CREATE TABLE stats (
    name TEXT PRIMARY KEY,
    type TEXT NOT NULL,
    label TEXT,
    unit TEXT,
    better TEXT, -- 'higher' or 'lower'
    default_value,
    formula TEXT,
    min, -- a number or an expression, as is max
    max,
    is_state INTEGER NOT NULL,
    pack TEXT,
    file TEXT,
    line INTEGER
) WITHOUT ROWID;

CREATE TABLE members ( -- of a choice or flags
    stat TEXT NOT NULL,
    name TEXT NOT NULL
);

CREATE TABLE bases ( -- an item's `stats` and `rolls`, as it has inherited them
    item TEXT,
    stat TEXT,
    value, -- for a roll, its middle
    expression TEXT, -- in place of a value
    low REAL,
    high REAL,
    step REAL, -- NULL for a continuous roll
    PRIMARY KEY (item, stat)
) WITHOUT ROWID;

CREATE TABLE points (
    item TEXT NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    accepts TEXT, -- NULL for anything, '' for nothing; so too `onto` and `only`
    default_item TEXT,
    locked INTEGER NOT NULL,
    required INTEGER NOT NULL,
    equip INTEGER NOT NULL
);

CREATE TABLE mounts (
    item TEXT NOT NULL,
    kind TEXT NOT NULL,
    onto TEXT,
    replaces INTEGER NOT NULL
);

CREATE TABLE conflicts (
    item TEXT NOT NULL,
    tag TEXT NOT NULL
);

CREATE TABLE requirements (
    item TEXT NOT NULL,
    expression TEXT NOT NULL
);

CREATE TABLE modifiers (
    item TEXT NOT NULL,
    stat TEXT NOT NULL,
    op TEXT NOT NULL, -- 'add', 'percent', 'at_least'...
    value,
    expression TEXT, -- in place of a value
    target TEXT NOT NULL, -- its `to`
    only TEXT,
    condition TEXT, -- its `if`
    priority INTEGER NOT NULL,
    stack TEXT,
    pack TEXT,
    file TEXT,
    line INTEGER
);

CREATE TABLE recipes (
    name TEXT PRIMARY KEY,
    makes TEXT NOT NULL,
    count INTEGER NOT NULL,
    priority INTEGER NOT NULL,
    condition TEXT
) WITHOUT ROWID;

CREATE TABLE recipe_inputs (
    recipe TEXT NOT NULL,
    tag TEXT NOT NULL,
    count INTEGER NOT NULL
);

CREATE TABLE fits ( -- each part that each point of each default build can hold, its default too
    host TEXT NOT NULL,
    path TEXT NOT NULL, -- such as 'barrel.muzzle'
    item TEXT NOT NULL,
    default_item TEXT -- what is there to begin with
);

CREATE TABLE assemblies ( -- every default build and single attachment, or else those given
    id INTEGER PRIMARY KEY, -- from 1, in the order given
    assembly TEXT NOT NULL, -- canonical
    host TEXT NOT NULL,
    path TEXT, -- of a single attachment, as is the item
    item TEXT,
    complete INTEGER NOT NULL
);

CREATE TABLE assembly_stats ( -- the root's stats that are in play, here or in its default build
    assembly_id INTEGER,
    stat TEXT,
    value,
    before, -- that of the host's default build
    PRIMARY KEY (assembly_id, stat)
) WITHOUT ROWID;

CREATE TABLE equipped_stats ( -- the stats in play of each object in an `equip` point
    assembly_id INTEGER,
    path TEXT, -- of the point, such as 'hand'
    item TEXT NOT NULL,
    stat TEXT,
    value,
    PRIMARY KEY (assembly_id, path, stat)
) WITHOUT ROWID;

CREATE VIEW outcomes AS
SELECT id, assembly, host, path, item, complete, stat, value, before
FROM assemblies JOIN assembly_stats ON assembly_id = id;
