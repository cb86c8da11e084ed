// The thin runtime: errors, devices, streams, events, buffers, launches and scratch, on CUDA, HIP or the simulator.
#pragma once

#include <gpukit/compat/push.inc>

#include <gpukit/arch/dependent_launch.hpp>
#include <gpukit/runtime/backend.hpp>
#include <gpukit/runtime/buffer.hpp>
#include <gpukit/runtime/check_traits.hpp>
#include <gpukit/runtime/device.hpp>
#include <gpukit/runtime/error.hpp>
#include <gpukit/runtime/event.hpp>
#include <gpukit/runtime/launch.hpp>
#include <gpukit/runtime/numeric.hpp>
#include <gpukit/runtime/options.hpp>
#include <gpukit/runtime/reach.hpp>
#include <gpukit/runtime/scratch.hpp>
#include <gpukit/runtime/stream.hpp>
#include <gpukit/vendor.hpp>

#include <gpukit/compat/pop.inc>
