// simcc includes this first in every .cu file, as nvcc does its own.
#pragma once

#include <gpukit/runtime/backend.hpp>

// That header has to come first. The toolkit's brings in these parts of the C library, and programs rely on it.
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <simcc/devices.hpp>
#include <simcc/errors.hpp>
#include <simcc/language.hpp>
#include <simcc/launch.hpp>
#include <simcc/math.hpp>
#include <simcc/memory.hpp>
#include <simcc/streams.hpp>
#include <simcc/warp.hpp>
