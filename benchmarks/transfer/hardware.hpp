// What the transfer test asks of the machine, for the vendor that --vendor names. The tests put a faulty one here.
#pragma once

#include "transfer/job.hpp"

namespace bench::transfer::hardware {

/// Throws, saying what to check, if there is none.
int count_devices();

// The rest is about the current device.
bool can_reach(int peer);
int most_ub_bytes();
int most_blocks(int ub_bytes);
double ticks_per_microsecond();

/// Enqueues in the default stream.
void enqueue(const job& work);

}  // namespace bench::transfer::hardware
