// What ballots and `__activemask` return: 64 bits, or under simcc as many as the vendor's warp has.
#pragma once

#include <gpukit/simulator/scheduler.hpp>
#include <gpukit/vendor/native.hpp>
#include <type_traits>

namespace gpukit::detail::simulator {

/// It acts as an integer, but ends the launch if a conversion drops a lane.
class checked_ballot {
 public:
  checked_ballot() = default;
  checked_ballot(lane_mask bits) : bits_(bits) {}

  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  operator Integer() const {
    if (!std::is_same_v<Integer, bool> && sizeof(Integer) < sizeof bits_ && bits_ >> 32 != 0) {
      running_block->fail("a ballot or mask of a ", warpSize, "-lane warp is cut to 32 bits");
    }
    return static_cast<Integer>(bits_);
  }

  lane_mask operator+() const { return bits_; }
  lane_mask operator~() const { return ~bits_; }
  lane_mask operator-() const { return -bits_; }

  // NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUKIT_BALLOT_OPERATOR(op)                                                 \
  template <class Other>                                                           \
  auto operator op(Other other) const {                                            \
    return bits_ op static_cast<lane_mask>(other);                                 \
  }                                                                                \
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0> \
  friend auto operator op(Integer other, checked_ballot ballot) {                  \
    return static_cast<lane_mask>(other) op ballot.bits_;                          \
  }
#define GPUKIT_BALLOT_ARITHMETIC(op) \
  GPUKIT_BALLOT_OPERATOR(op)         \
  checked_ballot& operator op## = (lane_mask other) { return *this = bits_ op other; }
  // NOLINTEND(bugprone-macro-parentheses)

  GPUKIT_BALLOT_OPERATOR(==)
  GPUKIT_BALLOT_OPERATOR(!=)
  GPUKIT_BALLOT_OPERATOR(>)
  GPUKIT_BALLOT_ARITHMETIC(&)
  GPUKIT_BALLOT_ARITHMETIC(|)
  GPUKIT_BALLOT_ARITHMETIC(^)
  GPUKIT_BALLOT_ARITHMETIC(-)
  GPUKIT_BALLOT_ARITHMETIC(<<)
  GPUKIT_BALLOT_ARITHMETIC(>>)

#undef GPUKIT_BALLOT_ARITHMETIC
#undef GPUKIT_BALLOT_OPERATOR

 private:
  lane_mask bits_;
};

#ifdef GPUKIT_SIMCC
using ballot = std::conditional_t<vendor::native::warp_size == 32, unsigned, checked_ballot>;
inline ballot as_ballot(lane_mask bits) { return checked_ballot(bits); }
#else
using ballot = lane_mask;
inline ballot as_ballot(lane_mask bits) { return bits; }
#endif

}  // namespace gpukit::detail::simulator
