// Included before a program, this deletes the barrier on the line that the variable SKIPPED_LINE names.
#pragma once

#include <cooperative_groups.h>

#include <cstdlib>
#include <iomanip>  // these two have a sync of their own
#include <iostream>

inline const int skipped_line =
    std::atoi(std::getenv("SKIPPED_LINE"));  // NOLINT(bugprone-unchecked-string-to-number-conversion)

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): CUDA's spelling
#define __syncthreads() (__LINE__ == skipped_line ? void() : __syncthreads())
#define __syncwarp(...) (__LINE__ == skipped_line ? void() : __syncwarp(__VA_ARGS__))
#define sync() size(), (__LINE__ == skipped_line ? void() : block.sync())  // for `block.sync();`
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
