// Views of matrices in device memory.
#pragma once

#include <gpukit/compat/push.inc>

#include <gpukit/matrix/checks.hpp>
#include <gpukit/matrix/routed.hpp>
#include <gpukit/matrix/scaled.hpp>
#include <gpukit/matrix/view.hpp>
#include <gpukit/runtime.hpp>

#include <gpukit/compat/pop.inc>
