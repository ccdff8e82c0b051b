// A "tenon" block takes any item field. This part sits on the emitter, yet changes the armour.
$modelname "items/focus_crystal.mdl"

$attachment "merge02" "root" -0.01 0 0
$hbox 0 "root" -0.01 -0.012 -0.012 0.02 0.012 0.012

$keyvalues
{
    "tenon"
    {
        "stats" { "effects" "glow"  "value" "65" }
        "mass" "0.05"
        "modifiers"
        {
            "spawn beams length" { "multiply" "2" }
            "spawn beams width"  { "divide" "2" }
        }
    }
}
