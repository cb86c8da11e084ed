// The other programs that the kit starts.
#pragma once

#include <string>

namespace bench::hgemm {

/// Has the report tool draw the results beside their file. Where it cannot, this says how to do so later.
void draw_plot(const std::string& json_path);

}  // namespace bench::hgemm
