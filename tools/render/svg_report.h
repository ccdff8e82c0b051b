// Renders a simulation as SVG: top and side views of the world at one scale, with a key.
#ifndef TN_TOOLS_RENDER_SVG_REPORT_H
#define TN_TOOLS_RENDER_SVG_REPORT_H

#include "svg.h"
#include "tools/simulation/simulation.h"

// Appends the image to `out`. Fails with TENON_OUT_OF_MEMORY.
tenon_status render_simulation_svg(tn_string_builder *out, const char *title,
                                   const simulation_world *world, const recording *recorded);

#endif
