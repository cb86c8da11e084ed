// simcc includes this first in every .cu file, as nvcc does its own.
#pragma once

// Boost would bring in unistd.h, whose names, such as `link` and `sync`, are a CUDA program's to use.
#ifndef _UNISTD_H
#define _UNISTD_H
#include <boost/config.hpp>
#undef _UNISTD_H
#endif

#include <gpukit/runtime/backend.hpp>

// The toolkit's header brings in these parts of the C library, and programs rely on it.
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
