#pragma once

#include <vector>

#include "harness/report.hpp"
#include "versus/gemm/contest.hpp"

namespace bench::gemm {

/// Prints the table and the summaries of one mode's outcomes, and adds them to `results`.
void present(gpukit::timing_mode mode, const std::vector<outcome>& outcomes, report& results);

}  // namespace bench::gemm
