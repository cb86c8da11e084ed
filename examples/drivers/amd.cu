// hipcc -std=c++17 -x hip --offload-arch=gfx90a -Iinclude examples/drivers/amd.cu
// For gfx1030 and the other 32-lane cards, add -DGPUKIT_VENDOR=amd_rdna.
#include <type_traits>

#include "demo.hpp"

using namespace gpukit::vendor;

int main() { return demo::run<std::conditional_t<std::is_same_v<native, amd_rdna>, amd_rdna, amd_cdna>>(); }
