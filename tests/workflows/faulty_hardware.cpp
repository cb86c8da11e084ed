// A machine for the transfer test that the simulator is not: it has $DEVICES devices without peer access, and its put
// and get flip a bit at offset $FLIP of the last block's slice.
#include <cstdlib>
#include <cstring>
#include <string>

#include "transfer/hardware.hpp"

namespace bench::transfer::hardware {

int count_devices() { return std::stoi(std::getenv("DEVICES")); }
bool can_reach(int /*peer*/) { return false; }
int most_ub_bytes() { return 64 << 10; }
int most_blocks(int ub_bytes) { return ub_bytes > 16 << 10 ? 32 : 64; }
double ticks_per_microsecond() { return 500; }

/// Block b takes b + 1 microseconds for a pass.
void enqueue(const job& work) {
  for (int block = 0; block < work.blocks; ++block) {
    std::memcpy(work.to + block * work.stride, work.from + block * work.stride, work.bytes);
    work.ticks[block] = std::int64_t{500} * (block + 1) * work.passes;
  }
  if (const char* flip = std::getenv("FLIP")) work.to[(work.blocks - 1) * work.stride + std::stoi(flip)] ^= 1;
}

}  // namespace bench::transfer::hardware
