// CMake picks a file's compiler by its ending, and the simulator needs the C++ one.
#include "app.cu"  // NOLINT(bugprone-suspicious-include)
