#pragma once

#include <cuda_runtime.h>

#include <simcc/cooperative_groups.hpp>
