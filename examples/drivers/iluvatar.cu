// The compile line is in docs/platforms/iluvatar.md.
#include "demo.hpp"

int main() { return demo::run<gpukit::vendor::iluvatar>(); }
