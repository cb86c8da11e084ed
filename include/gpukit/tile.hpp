// Tiles, for kernels that multiply matrices. docs/tiles.md is the tutorial.
#pragma once

#include <gpukit/compat/push.inc>

#include <gpukit/matrix.hpp>
#include <gpukit/runtime.hpp>
#include <gpukit/tile/elementwise.hpp>
#include <gpukit/tile/hopper/cluster_sum.hpp>
#include <gpukit/tile/launch.hpp>
#include <gpukit/tile/load_store.hpp>
#include <gpukit/tile/order.hpp>
#include <gpukit/tile/product.hpp>
#include <gpukit/tile/reduce.hpp>

#include <gpukit/compat/pop.inc>
