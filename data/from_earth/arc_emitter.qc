// A model script is one item. It mounts by merge01, and "host" makes merge02 a point.
$modelname "items/arc_emitter.mdl"

// The SMD says where the bones are, and each of its three blocks becomes a piece.
$body "body" "models/arc_emitter.smd"
$collisionmodel "models/arc_emitter.smd" { $concave $mass 0.7 }

$attachment "merge01" "root" -0.02 0 0
$attachment "merge02" "fork" 0.02 0 0

$keyvalues
{
    "hlss_settings"
    {
        "host"    "merge02"
        "scanned" "1"
        "value"   "80"
    }
    "hlss_merge"
    {
        // With "parent", these change the armour that it sits on.
        "spawn beams"             { "parent" "1"  "value1" "beams3" }
        "spawn beams energy"      { "parent" "1"  "value1" "0.125" }
        "spawn beams dist"        { "parent" "1"  "value1" "1.5" }
        "spawn beams width"       { "parent" "1"  "value1" "0.2" }
        "spawn beams length"      { "parent" "1"  "value1" "3" }
        "wearable melee"          { "parent" "1"  "value1" "1.25"  "type" "multiply" }
        "shock damage"            { "parent" "1"  "value1" "1" }
        "neutralize shock damage" { "parent" "1"  "value1" "1" }

        // Without it, this changes what sits on the emitter.
        "light color"             { "value1" "150"  "value2" "90"  "value3" "255" }
    }
}
