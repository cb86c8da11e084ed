// cucc -std=c++17 -Iinclude examples/drivers/metax.cu
#include "demo.hpp"

int main() { return demo::run<gpukit::vendor::metax>(); }
