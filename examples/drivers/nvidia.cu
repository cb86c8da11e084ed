// nvcc -std=c++17 -arch=sm_90a -Iinclude examples/drivers/nvidia.cu
#include "demo.hpp"

int main() { return demo::run<gpukit::vendor::nvidia>(); }
