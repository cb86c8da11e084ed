// All of gpukit. Each of these headers also stands alone, and is quicker to compile.
#pragma once

#include <gpukit/copy.hpp>
#include <gpukit/gemm.hpp>
#include <gpukit/matrix.hpp>
#include <gpukit/measure.hpp>
#include <gpukit/reduce.hpp>
#include <gpukit/runtime.hpp>
#include <gpukit/tile.hpp>
#include <gpukit/timer.hpp>
#include <gpukit/tune.hpp>
#include <gpukit/vendor.hpp>
#include <gpukit/version.hpp>
