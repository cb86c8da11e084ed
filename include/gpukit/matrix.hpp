// Views of matrices in device memory.
#pragma once

#include <gpukit/matrix/checks.hpp>
#include <gpukit/matrix/view.hpp>
#include <gpukit/runtime.hpp>
